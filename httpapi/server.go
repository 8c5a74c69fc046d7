// Package httpapi is the edge: it turns HTTP requests into messages for the
// actors, and their answers into responses. It holds no state of theirs.
package httpapi

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/valyala/fasthttp"

	"github.com/troupe-project/troupe/actors"
	"github.com/troupe-project/troupe/internal/fault"
)

// Config is the edge's settings.
type Config struct {
	Token string
	// PublicURL replaces the caller's own view of the server in URLs that are handed out.
	PublicURL string
	// RequestTimeout bounds each request that has no deadline of its own.
	RequestTimeout time.Duration
	// MCP and Commands answer the operations that are made of other ones, for callers who have been admitted.
	MCP, Commands http.Handler
	// Peers reaches the other nodes of a cluster.
	Peers http.RoundTripper
}

const (
	maxHead = 16 << 10
	// maxKeptAnswer bounds the buffer that a connection keeps for its next answer.
	maxKeptAnswer = 1 << 20
	// stallTimeout is how long a caller may leave a request half sent.
	stallTimeout = 30 * time.Second
	idleTimeout  = 5 * time.Minute
)

// Server serves the API on any number of listeners.
type Server struct {
	config Config
	tree   *actors.Tree
	routes routes
	http   *fasthttp.Server
	// life ends at shutdown, and with it every request and stream.
	life context.Context
	end  context.CancelFunc
	// sockets counts the open WebSockets, which fasthttp forgets.
	sockets   sync.WaitGroup
	drain     drain
	latencies *prometheus.HistogramVec
}

// New returns an edge in front of the tree.
func New(config Config, tree *actors.Tree) *Server {
	s := &Server{config: config, tree: tree, latencies: newLatencies()}
	s.life, s.end = context.WithCancel(context.Background())
	s.routes = newRoutes(s.operations())
	fasthttp.SetBodySizePoolLimit(-1, maxKeptAnswer)
	s.http = &fasthttp.Server{
		Handler:        s.handle,
		ErrorHandler:   handleUnreadable,
		ConnState:      liftSendingLimit,
		Logger:         slog.NewLogLogger(slog.Default().Handler(), slog.LevelDebug),
		ReadBufferSize: maxHead,
		ReadTimeout:    stallTimeout,
		IdleTimeout:    idleTimeout,
		// Bodies are read only once the caller is admitted, each to its operation's limit.
		StreamRequestBody:            true,
		DisablePreParseMultipartForm: true,
		// Without this, errors would quote the request, token and all.
		SecureErrorLogMessage: true,
		NoDefaultServerHeader: true,
		NoDefaultContentType:  true,
		CloseOnShutdown:       true,
		// Otherwise closing a WebSocket does nothing, and its reader's buffer is reused under it.
		KeepHijackedConns: true,
	}
	return s
}

// Serve answers requests from the listener until Shutdown.
func (s *Server) Serve(listener net.Listener) error { return s.http.Serve(listener) }

// Shutdown closes the listeners, cancels what is still running, and waits for
// the last answers to be sent, or for ctx.
func (s *Server) Shutdown(ctx context.Context) error {
	s.end()
	if err := s.http.ShutdownWithContext(ctx); err != nil {
		return err
	}
	return s.awaitSockets(ctx)
}

// handleUnreadable answers a request whose head could not be read.
func handleUnreadable(ctx *fasthttp.RequestCtx, err error) {
	if _, ok := errors.AsType[*fasthttp.ErrSmallBuffer](err); ok {
		ctx.SetStatusCode(fasthttp.StatusRequestHeaderFieldsTooLarge)
		return
	}
	if timeout, ok := errors.AsType[net.Error](err); ok && timeout.Timeout() {
		writeFault(ctx, errStalled)
		return
	}
	writeFault(ctx, fault.Validation.New("this is not a valid HTTP request; escape spaces and control characters in its URL"))
}

var errStalled = fault.RequestTimeout.New("the request stopped arriving for %s; send it again", stallTimeout)
