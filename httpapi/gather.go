package httpapi

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/valyala/fasthttp"

	"github.com/troupe-project/troupe/actors/cluster"
	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/httpapi/api"
	"github.com/troupe-project/troupe/httpapi/client"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/record"
)

// missingHeader lists the nodes whose part an answer lacks.
const missingHeader = "Troupe-Missing-Nodes"

// onBehalfOf sends requests as a node, for a caller.
type onBehalfOf struct {
	caller msg.Caller
	next   http.RoundTripper
}

func (o onBehalfOf) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set(callerHeader, o.caller.Base)
	if o.caller.Token != "" {
		query := request.URL.Query()
		query.Set("token", o.caller.Token)
		request.URL.RawQuery = query.Encode()
	}
	return o.next.RoundTrip(request)
}

func (s *Server) clientOf(peer cluster.Peer, caller msg.Caller) *client.Client {
	return client.Through(onBehalfOf{caller, s.config.Peers}, peer.URL, s.config.Token)
}

// peersBy lists the nodes, with those that are preferred first.
func (x *exchange) peersBy(preferred func(cluster.Peer) bool) []cluster.Peer {
	peers := x.server.tree.Cluster().Peers()
	if at := slices.IndexFunc(peers, preferred); at > 0 {
		peers[0], peers[at] = peers[at], peers[0]
	}
	return peers
}

// gather answers with every node's part.
func (x *exchange) gather() error {
	timeout, err := x.timeout()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(msg.WithCaller(x.server.life, x.caller()), timeout)
	defer cancel()
	defer watchHangUp(x.http.Conn(), cancel)()
	answer, err := x.op.Merge(x.request, func(request any) ([]api.Part, error) { return x.askAll(ctx, request) })
	if err != nil {
		return err
	}
	return x.respond(answer)
}

// askAll leaves out the nodes that do not answer and can be spared, and names them.
func (x *exchange) askAll(ctx context.Context, request any) (parts []api.Part, err error) {
	peers := x.peersBy(func(peer cluster.Peer) bool { return peer.Self })
	answers, failures := make([]any, len(peers)), make([]error, len(peers))
	var asking sync.WaitGroup
	for i, peer := range peers {
		asking.Go(func() { answers[i], failures[i] = x.askNode(ctx, peer, request) })
	}
	asking.Wait()
	var missing []string
	var absent error
	for i, failure := range failures {
		switch {
		case failure == nil:
			parts = append(parts, api.Part{Node: peers[i].URL, Answer: answers[i]})
		case fault.From(failure).Code.Status == fasthttp.StatusNotFound:
			absent = failure
		case fault.From(failure).Code.Status == fasthttp.StatusServiceUnavailable && x.canSpare(ctx, peers[i]):
			missing = append(missing, peers[i].URL)
		default:
			return nil, failure
		}
	}
	if missing != nil {
		x.http.Response.Header.Set(missingHeader, strings.Join(missing, ", "))
	}
	if parts == nil {
		return nil, cmp.Or[error](absent, errFencedMeanwhile)
	}
	return parts, nil
}

// canSpare reports whether an answer is true without a node's part. One about an
// id needs that id's node, and a deletion of history needs every node.
func (x *exchange) canSpare(ctx context.Context, peer cluster.Peer) bool {
	if peer.Self || x.input.Path["terminal_id"] == "" {
		return !peer.Self && !x.http.IsDelete()
	}
	owner, _, err := x.server.tree.Cluster().Find(ctx, cluster.SeatOf(msg.TerminalKind, x.id))
	return err == nil && owner.URL != peer.URL
}

func (x *exchange) askNode(ctx context.Context, peer cluster.Peer, request any) (any, error) {
	switch {
	case peer.Self:
		return x.server.tree.Ask(ctx, x.op.Group.Service, x.id, request)
	case peer.Contact == nil:
		return nil, errNodeLost(peer)
	}
	trip, cancel := x.trip(peer)
	defer cancel()
	defer context.AfterFunc(ctx, cancel)()
	answer := reflect.New(x.op.Answer)
	response, err := x.server.clientOf(peer, msg.CallerOf(ctx)).Send(trip, x.op, x.id, request)
	if err == nil {
		defer response.Body.Close()
		err = json.NewDecoder(response.Body).Decode(answer.Interface())
	}
	if err != nil {
		return nil, cmp.Or(ctx.Err(), x.explain(trip, peer, err, x.http.IsDelete()))
	}
	return answer.Elem().Interface(), nil
}

// search offers the request to one node after another, until one has its item.
// A command's id says which node to try first.
func (x *exchange) search() error {
	command, isCommand := x.request.(interface{ Ref() msg.CommandRef })
	var lost error
	peers := x.peersBy(func(peer cluster.Peer) bool {
		return isCommand && record.ID(command.Ref().CommandID).Series() == peer.Series
	})
	err := error(errFencedMeanwhile)
	for _, peer := range peers {
		x.http.SetStatusCode(fasthttp.StatusOK)
		x.http.ResetBody()
		x.http.Response.Header.Set(nodeHeader, peer.URL)
		switch err = x.serveAt(peer); {
		case err == nil && x.http.Response.StatusCode() == fasthttp.StatusNotFound:
		case err == nil:
			return nil
		case fault.From(err).Code.Status == fasthttp.StatusNotFound:
		case neverReached(err):
			lost = err
		default:
			return err
		}
	}
	return cmp.Or(lost, err)
}
