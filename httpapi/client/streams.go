package client

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/fasthttp/websocket"

	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/httpapi/api"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/params"
)

// Follow runs an operation that answers with events, and hands each to handle
// until they end. An event named error is returned as an *Error.
func Follow[Request any](ctx context.Context, c *Client, op api.Op[Request, msg.Events], id int, request Request, handle func(name string, data []byte) error) error {
	response, err := c.Send(ctx, op.Operation, id, request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	lines, name := bufio.NewReaderSize(response.Body, 64<<10), ""
	for {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return nil
		}
		field, value, _ := bytes.Cut(bytes.TrimRight(line, "\r\n"), []byte(": "))
		switch {
		case err != nil:
			err = &url.Error{Op: "Get", URL: op.Name, Err: err}
		case string(field) == "event":
			name = string(value)
		case string(field) == "data" && name == "error":
			var failure api.Failure
			_ = json.Unmarshal(value, &failure)
			err = &Error{Code: fault.Code{Name: failure.Code}, Message: failure.Error, Details: failure.Details}
		case string(field) == "data":
			err = handle(name, value)
		}
		if err != nil {
			return err
		}
	}
}

// Dial opens the WebSocket of an operation.
func (c *Client) Dial(ctx context.Context, op *api.Operation, id int, request any, subprotocols ...string) (*websocket.Conn, error) {
	input, err := params.Encode(http.MethodGet, request)
	if err != nil {
		return nil, err
	}
	dialer := websocket.Dialer{Subprotocols: subprotocols, Proxy: http.ProxyFromEnvironment}
	if own, ok := c.http.Transport.(*http.Transport); ok {
		own = own.Clone()
		dialer.NetDialContext, dialer.Proxy, dialer.TLSClientConfig = own.DialContext, own.Proxy, own.TLSClientConfig
		if dialer.TLSClientConfig != nil {
			dialer.TLSClientConfig.NextProtos = nil // A WebSocket needs HTTP/1.1.
		}
	}
	header := http.Header{}
	if c.token != "" {
		header.Set("Authorization", "Bearer "+c.token)
	}
	socket, response, err := dialer.DialContext(ctx, "ws"+strings.TrimPrefix(c.url(op, id, input), "http"), header)
	if err != nil && response != nil {
		return nil, failureOf(response)
	}
	return socket, err
}
