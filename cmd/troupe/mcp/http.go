package mcp

import (
	"context"
	"crypto/rand"
	"net/http"
	"slices"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/troupe-project/troupe/httpapi/api"
)

const (
	maxClients = 1000
	// clientSilence is how long a client that never says goodbye keeps its tab and its shell.
	clientSilence = time.Hour
	// closePatience bounds the clearing up when the server stops.
	closePatience = 10 * time.Second

	sessionHeader = "Mcp-Session-Id"
	// requestHeader leads a tool to the HTTP request that called it.
	requestHeader = "Troupe-Request"
)

// Handler serves clients over HTTP. The caller has checked their tokens.
type Handler struct {
	server    *server
	transport http.Handler
	// offer adds the tools on first use, to keep that out of the server's start.
	offer sync.Once
	end   context.CancelFunc
}

// exchange is an HTTP request that is being answered. The SDK ends a tool's work
// neither when its request ends, nor when its session does.
type exchange struct {
	session string
	ctx     context.Context
	cancel  context.CancelFunc
}

// NewHandler returns a Handler, which must be closed.
func NewHandler(options Options) *Handler {
	life, end := context.WithCancel(context.Background())
	s := newServer(life, options, false)
	return &Handler{server: s, end: end, transport: sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return s.Server }, &sdk.StreamableHTTPOptions{
		JSONResponse: true, SessionTimeout: clientSilence, MaxRequestBodyBytes: api.MaxJSONBody,
		// The token already keeps out a page of any origin, and a proxy's host name must work.
		DisableLocalhostProtection: true,
	})}
}

func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h.offer.Do(h.server.offerTools)
	s, session := h.server, r.Header.Get(sessionHeader)
	if session == "" && len(slices.Collect(s.Sessions())) >= maxClients {
		w.Header().Set("Retry-After", "60")
		http.Error(w, "too many MCP sessions are open; end one with DELETE /mcp, or try again later", http.StatusTooManyRequests)
		return
	}
	if r.Method == http.MethodDelete {
		for _, open := range s.exchanges.Range {
			if open := open.(exchange); open.session == session {
				open.cancel()
			}
		}
	}
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	id := rand.Text()
	r.Header.Set(requestHeader, id)
	s.exchanges.Store(id, exchange{session, ctx, cancel})
	defer s.exchanges.Delete(id)
	h.transport.ServeHTTP(w, r)
}

// Close ends the sessions. Their shells would otherwise outlive the server, and be nobody's.
func (h *Handler) Close() {
	h.end()
	left := make(chan struct{})
	go func() {
		defer close(left)
		for session := range h.server.Sessions() {
			_ = session.Close()
		}
		h.server.awaitLeaving()
	}()
	select {
	case <-left:
	case <-time.After(closePatience):
	}
}

// cancelWithExchange calls cancel once no answer to the request is wanted.
func (s *server) cancelWithExchange(request *sdk.CallToolRequest, cancel context.CancelFunc) {
	if open, ok := s.exchanges.Load(request.Extra.Header.Get(requestHeader)); ok {
		context.AfterFunc(open.(exchange).ctx, cancel)
	} else {
		cancel()
	}
}
