package httpapi

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"strings"

	"github.com/valyala/fasthttp"
)

// serveMCP hands the request to Config.MCP, and cancels it when the caller hangs up.
func serveMCP(x *exchange) error {
	body, err := io.ReadAll(x.body)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(x.server.life)
	defer cancel()
	defer watchHangUp(x.http.Conn(), cancel)()
	// Not fasthttpadaptor: the handler keeps headers past the request, whose bytes are then reused.
	request, err := http.NewRequestWithContext(ctx, string(x.http.Method()), "/mcp", bytes.NewReader(body))
	if err != nil {
		return err
	}
	for name, value := range x.http.Request.Header.All() {
		if !strings.EqualFold(string(name), "Authorization") {
			request.Header.Add(string(name), string(value))
		}
	}
	answer := bufferedAnswer{x.http, http.Header{}}
	x.server.config.MCP.ServeHTTP(answer, request)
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
