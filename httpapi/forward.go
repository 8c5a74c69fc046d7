package httpapi

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/valyala/fasthttp"

	"github.com/troupe-project/troupe/actors/cluster"
	"github.com/troupe-project/troupe/httpapi/api"
	"github.com/troupe-project/troupe/internal/fault"
)

const (
	// callerHeader marks a request that a node has sent, and holds its caller's view
	// of the server's URL. It grants nothing: the request is admitted like any other.
	callerHeader = "Troupe-Forwarded-For"
	// nodeHeader names the node that has answered.
	nodeHeader = "Troupe-Node"
	// maxBuffered is the size up to which a node's answer is read whole before it is passed on.
	maxBuffered = 1 << 20
	// lateAnswer is how long past a request's deadline its node's own account is waited for.
	lateAnswer = 5 * time.Second
)

// hopHeaders are about one connection, and are not passed on.
var hopHeaders = []string{"Connection", "Content-Length", "Date", "Expect", "Host", "Keep-Alive", "Transfer-Encoding", "Upgrade"}

func (x *exchange) fromNode() bool { return len(x.http.Request.Header.Peek(callerHeader)) > 0 }

// trip is the life of a request to another node. It ends when either node is out of the cluster.
func (x *exchange) trip(peer cluster.Peer) (context.Context, context.CancelFunc) {
	ours, end := whileTenured(x.server.life, x.tenure)
	ctx, cancel := whileTenured(ours, peer.Contact)
	return ctx, func() { cancel(); end() }
}

// forward has another node answer the request. It sends it once, whatever happens.
func (x *exchange) forward(peer cluster.Peer) error {
	if peer.Contact == nil {
		return errNodeLost(peer)
	}
	leave, err := x.server.drain.enter(x.op.Group.Service)
	if err != nil {
		return err
	}
	defer leave()
	ctx, cancel := x.trip(peer)
	response, err := x.send(ctx, cancel, peer)
	if err != nil {
		cancel()
		return err
	}
	x.http.SetStatusCode(response.StatusCode)
	for name, values := range response.Header {
		if !slices.Contains(hopHeaders, name) {
			x.http.Response.Header.Set(name, values[0])
		}
	}
	switch {
	case response.StatusCode == http.StatusSwitchingProtocols:
		x.splice(ctx, cancel, response.Body.(io.ReadWriteCloser))
	case response.Body == nil:
		cancel()
	default:
		x.passOn(cancel, response)
	}
	return nil
}

// send returns the node's answer. A small one has been read into the response, and has no Body.
func (x *exchange) send(ctx context.Context, cancel func(), peer cluster.Peer) (*http.Response, error) {
	var connected atomic.Bool
	request, err := x.outgoing(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }}), peer)
	if err != nil {
		return nil, err
	}
	if x.body.finished {
		defer watchHangUp(x.http.Conn(), cancel)()
	}
	late := func() bool { return false }
	if !x.op.Untimed && !x.op.Streams() {
		timeout, err := x.timeout()
		if err != nil {
			return nil, err
		}
		request.Header.Set(api.TimeoutHeader, strconv.FormatInt(min(max(timeout, time.Millisecond), api.MaxTimeout).Milliseconds(), 10))
		timer := time.AfterFunc(timeout+lateAnswer, cancel)
		defer timer.Stop()
		late = func() bool { return !timer.Stop() }
	}
	response, err := x.server.config.Peers.RoundTrip(request)
	if err == nil && response.StatusCode != http.StatusSwitchingProtocols && response.ContentLength >= 0 && response.ContentLength <= maxBuffered {
		body := make([]byte, response.ContentLength)
		_, err = io.ReadFull(response.Body, body)
		response.Body.Close()
		response.Body = nil
		x.http.Response.SetBodyRaw(body)
	}
	if err != nil && late() {
		return nil, fault.Timeout.New("the node at %s did not answer in time, and may yet run the request", peer.URL).With("phase", "forward").With("outcome", "unknown")
	}
	if err != nil {
		return nil, x.explain(ctx, peer, err, connected.Load())
	}
	return response, nil
}

func (x *exchange) outgoing(ctx context.Context, peer cluster.Peer) (*http.Request, error) {
	// net/http repeats a GET on a broken connection, unless it has a body that cannot be read twice.
	body, length := io.NopCloser(bytes.NewReader(x.input.Body)), int64(len(x.input.Body))
	if !x.body.finished {
		x.body.limit = x.op.BodyLimit()
		body, length = io.NopCloser(x.body), max(x.body.length, -1)
	}
	request, err := http.NewRequestWithContext(ctx, string(x.http.Method()), peer.URL, body)
	if err != nil {
		return nil, err
	}
	request.ContentLength, request.Host = length, string(x.http.Request.Header.Host())
	request.URL = &url.URL{
		Scheme: request.URL.Scheme, Host: request.URL.Host,
		Opaque: string(x.http.URI().PathOriginal()), RawQuery: string(x.http.URI().QueryString()),
	}
	for name, value := range x.http.Request.Header.All() {
		if name := string(name); !slices.Contains(hopHeaders, name) || (x.op.Socket && (name == "Connection" || name == "Upgrade")) {
			request.Header.Add(name, string(value))
		}
	}
	request.Header.Set(callerHeader, x.caller().Base)
	// A caller on the Unix socket has no token. Any other keeps its own, which may be a share's.
	if x.caller().Local && x.admit() == nil {
		request.Header.Set("Authorization", "Bearer "+x.server.config.Token)
	}
	return request, nil
}

func errNodeLost(peer cluster.Peer) *fault.Fault {
	return fault.NodeLost.New("the node at %s, which has this, does not answer; try again: unless it comes back, its ids can soon be started anew", peer.URL).
		With("node", peer.URL).With("outcome", "not-started").With(fault.RetryAfter, 1)
}

// explain says why a request to a node has no answer, and whether it may have run.
func (x *exchange) explain(ctx context.Context, peer cluster.Peer, err error, maybeSent bool) error {
	if own, ok := errors.AsType[*fault.Fault](err); ok {
		return own
	}
	switch {
	case x.server.life.Err() != nil:
		return fault.ErrShuttingDown.With("outcome", "unknown")
	case x.fenced():
		return errFencedMeanwhile
	case ctx.Err() != nil && peer.Contact.Err() == nil:
		return ctx.Err()
	}
	x.server.tree.Cluster().Shun(peer)
	cause := "its lease has run out"
	if ctx.Err() == nil {
		cause = withoutURL(err).Error()
	}
	if !maybeSent {
		return errNodeLost(peer).With("cause", cause)
	}
	return fault.NodeLost.New("the node at %s stopped answering, and may have run the request; check before you repeat it", peer.URL).
		With("node", peer.URL).With("cause", cause).With("outcome", "unknown")
}

// withoutURL drops the URL that net/http's client puts in its errors, which can hold a token.
func withoutURL(err error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		return wrapped.Err
	}
	return err
}

// neverReached reports whether a request failed before any of it was sent to its node.
func neverReached(err error) bool {
	return fault.NodeLost.Is(err) && fault.From(err).Details["outcome"] == "not-started"
}

// passOn streams an answer. If the node's breaks off, so does the caller's.
func (x *exchange) passOn(cancel func(), response *http.Response) {
	if response.ContentLength < 0 {
		x.http.Response.ImmediateHeaderFlush = true
		x.http.SetConnectionClose()
		watchHangUp(x.http.Conn(), cancel)
	}
	x.http.SetBodyStream(passedBody{response.Body, x.http.Conn(), cancel}, int(response.ContentLength))
}

type passedBody struct {
	from   io.ReadCloser
	to     net.Conn
	cancel func()
}

// Read gives the caller a limited time to take what it returns.
func (b passedBody) Read(p []byte) (int, error) {
	n, err := b.from.Read(p)
	_ = b.to.SetWriteDeadline(time.Now().Add(stallTimeout))
	return n, err
}

func (b passedBody) Close() error {
	defer b.cancel()
	_ = b.to.SetWriteDeadline(time.Time{})
	return b.from.Close()
}

// splice joins the caller's WebSocket to the node's, byte for byte.
func (x *exchange) splice(ctx context.Context, cancel func(), node io.ReadWriteCloser) {
	header := &x.http.Response.Header
	header.Set(fasthttp.HeaderUpgrade, "websocket")
	header.Set(fasthttp.HeaderConnection, "Upgrade")
	handshake := header.AppendBytes(nil)
	x.http.HijackSetNoResponse(true)
	x.http.Hijack(func(caller net.Conn) {
		defer cancel()
		context.AfterFunc(ctx, func() {
			node.Close()
			_ = caller.SetDeadline(time.Now())
		})
		defer caller.Close()
		_, _ = caller.Write(handshake)
		heard := make(chan struct{})
		go func() {
			defer close(heard)
			_, _ = io.Copy(node, caller)
			// The node may still be sending its last frames.
			if half, ok := node.(interface{ CloseWrite() error }); !ok || half.CloseWrite() != nil {
				node.Close()
			}
		}()
		_, _ = io.Copy(caller, node)
		// Closing on unread data would reset the connection, and lose the close frame.
		_ = caller.SetReadDeadline(time.Now().Add(goodbyeTimeout))
		<-heard
	})
}
