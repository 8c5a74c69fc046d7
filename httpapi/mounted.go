package httpapi

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"strings"

	"github.com/valyala/fasthttp"

	"github.com/troupe-project/troupe/internal/fault"
)

func serveMCP(x *exchange) error { return x.handOver(x.server.config.MCP) }

func serveCommand(x *exchange) error {
	if !x.caller().Local {
		return fault.Forbidden.New("commands are taken over the server's Unix socket alone; call the API, or set TROUPE_URL")
	}
	return x.handOver(x.server.config.Commands)
}

// handOver lets a handler answer the request, and cancels it when the caller hangs up.
func (x *exchange) handOver(handler http.Handler) error {
	body, err := io.ReadAll(x.body)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(x.server.life)
	defer cancel()
	defer watchHangUp(x.http.Conn(), cancel)()
	// Not fasthttpadaptor: the handler keeps headers past the request, whose bytes are then reused.
	request, err := http.NewRequestWithContext(ctx, string(x.http.Method()), "/", bytes.NewReader(body))
	if err != nil {
		return err
	}
	for name, value := range x.http.Request.Header.All() {
		if !strings.EqualFold(string(name), "Authorization") {
			request.Header.Add(string(name), string(value))
		}
	}
	answer := bufferedAnswer{x.http, http.Header{}}
	handler.ServeHTTP(answer, request)
	for name := range answer.header {
		x.http.Response.Header.Set(name, answer.header.Get(name))
	}
	return nil
}

// bufferedAnswer is an http.ResponseWriter whose answer is sent once its handler has returned.
type bufferedAnswer struct {
	http   *fasthttp.RequestCtx
	header http.Header
}

func (a bufferedAnswer) Header() http.Header         { return a.header }
func (a bufferedAnswer) Write(p []byte) (int, error) { return a.http.Write(p) }
func (a bufferedAnswer) WriteHeader(status int)      { a.http.SetStatusCode(status) }
