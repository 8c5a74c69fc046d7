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
	// requestHeader leads a tool to the HTTP request that called it.
	requestHeader = "Troupe-Request"
)

// Handler serves clients over HTTP. The caller has checked their tokens.
func Handler(options Options) http.Handler {
	// Made on first use, to keep it out of the server's start.
	prepare := sync.OnceValues(func() (*server, http.Handler) {
		s := newServer(options, false)
		return s, sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return s.Server }, &sdk.StreamableHTTPOptions{
			JSONResponse: true, SessionTimeout: clientSilence, MaxRequestBodyBytes: api.MaxJSONBody,
			// The token already keeps out a page that rebinds its name, and a proxy's host name must work.
			DisableLocalhostProtection: true,
		})
	})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s, handler := prepare()
		if r.Header.Get("Mcp-Session-Id") == "" && len(slices.Collect(s.Sessions())) >= maxClients {
			w.Header().Set("Retry-After", "60")
			http.Error(w, "too many MCP sessions are open; end one with DELETE /mcp, or try again later", http.StatusTooManyRequests)
			return
		}
		id := rand.Text()
		r.Header.Set(requestHeader, id)
		s.hangUps.Store(id, r.Context())
		defer s.hangUps.Delete(id)
		handler.ServeHTTP(w, r)
	})
}

// untilHangUp ends a tool's work when its HTTP request ends, which the SDK does
// not: no answer could reach the client any more.
func (s *server) untilHangUp(ctx context.Context, request *sdk.CallToolRequest) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	if s.stdio {
		return ctx, cancel
	}
	if httpCtx, open := s.hangUps.Load(request.Extra.Header.Get(requestHeader)); open {
		context.AfterFunc(httpCtx.(context.Context), cancel)
	} else {
		cancel()
	}
	return ctx, cancel
}
