// Package client calls a troupe server, with the operations of package api:
//
//	c := client.New("http://127.0.0.1:7700", token)
//	page, err := client.Call(ctx, c, api.Browse, 1, msg.Browse{URL: "https://example.com"})
//
// An error that the server answered is an *Error.
package client

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/httpapi/api"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/params"
)

// Error is a failure that the server answered.
type Error = fault.Fault

// Client is a server to call. It is safe for concurrent use.
type Client struct {
	base  string
	token string
	http  *http.Client
}

// maxIdle is how many connections are kept. With net/http's two, each further caller would dial for every call.
const maxIdle = 64

// idleTimeout is under the server's, so that no request meets a connection that is closing.
const idleTimeout = time.Minute

var sharedTransport = &http.Transport{
	Proxy: http.ProxyFromEnvironment, DialContext: (&net.Dialer{Timeout: 30 * time.Second}).DialContext,
	TLSHandshakeTimeout: 10 * time.Second, MaxIdleConnsPerHost: maxIdle, IdleConnTimeout: idleTimeout,
}

// New returns a client of the server at a URL.
func New(baseURL, token string) *Client {
	return Through(sharedTransport, baseURL, token)
}

// Through is New with a transport of the caller's own.
func Through(transport http.RoundTripper, baseURL, token string) *Client {
	return &Client{base: strings.TrimRight(baseURL, "/"), token: token, http: &http.Client{Transport: transport}}
}

// Local returns a client of the server on a Unix socket, which needs no token.
func Local(socket string) *Client {
	dial := func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", socket)
	}
	return Through(&http.Transport{DialContext: dial, MaxIdleConnsPerHost: maxIdle, IdleConnTimeout: idleTimeout}, "http://localhost", "")
}

// Call runs an operation on browser, terminal or display number id, which
// server-wide operations ignore.
func Call[Request, Answer any](ctx context.Context, c *Client, op api.Op[Request, Answer], id int, request Request) (Answer, error) {
	var answer Answer
	response, err := c.Send(ctx, op.Operation, id, request)
	if err != nil {
		return answer, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return answer, err
	}
	if content, ok := any(&answer).(*msg.Content); ok {
		*content = msg.Content{Type: response.Header.Get("Content-Type"), Bytes: body}
		return answer, nil
	}
	return answer, json.Unmarshal(body, &answer)
}

// Send is Call for an answer that is read as it arrives. The caller closes its body.
func (c *Client) Send(ctx context.Context, op *api.Operation, id int, request any) (*http.Response, error) {
	method, _ := api.SplitRoute(op.Routes[0])
	input, err := params.Encode(method, request)
	if err != nil {
		return nil, err
	}
	body := input.Stream
	if body == nil {
		body = bytes.NewReader(input.Body)
	}
	outgoing, err := http.NewRequestWithContext(ctx, method, c.url(op, id, input), body)
	if err != nil {
		return nil, err
	}
	setTimeout(outgoing)
	if c.token != "" {
		outgoing.Header.Set("Authorization", "Bearer "+c.token)
	}
	response, err := c.http.Do(outgoing)
	if err != nil || response.StatusCode < http.StatusBadRequest {
		return response, err
	}
	defer response.Body.Close()
	return nil, failureOf(response)
}

func (c *Client) url(op *api.Operation, id int, input api.Input) string {
	_, path := api.SplitRoute(op.Routes[0])
	for name, value := range input.Path {
		path = strings.Replace(path, "{"+name+"}", url.PathEscape(value), 1)
	}
	path = op.Group.Prefixes[0] + path
	if kind := op.Group.Kind; kind != "" {
		path = "/" + kind.Label(id) + path
	}
	if len(input.Query) > 0 {
		path += "?" + input.Query.Encode()
	}
	return c.base + path
}

func failureOf(response *http.Response) error {
	var failure api.Failure
	if err := json.NewDecoder(response.Body).Decode(&failure); err != nil || failure.Code == "" {
		return fmt.Errorf("the server answered %s; check that its URL is troupe's", response.Status)
	}
	return &Error{Code: fault.Code{Name: failure.Code, Status: response.StatusCode}, Message: failure.Error, Details: failure.Details}
}
