package harness

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

// Patience bounds every wait, generously enough for a loaded machine.
const Patience = 90 * time.Second

// JSON is a request's body.
type JSON = map[string]any

// API calls the routes under one URL, with the token.
type API struct {
	T    testing.TB
	Base string
	// ID is the number of the browser or terminal, if Base names one.
	ID int
	// Firefox makes every request ask for that browser.
	Firefox bool
	ctx     context.Context
}

// API returns the server's root.
func (s *Server) API(t testing.TB) API { return API{T: t, Base: s.URL, ctx: context.Background()} }

// Browser returns the routes of a browser that no other test uses, and stops it when the test ends.
func (s *Server) Browser(t testing.TB) API {
	browser := s.At(t, "browser", NewID(), "")
	t.Cleanup(func() { browser.Get("/stop") })
	return browser
}

// Terminal returns the routes of a terminal that no other test uses, and deletes it when the test ends.
func (s *Server) Terminal(t testing.TB) API {
	terminal := s.At(t, "terminal", NewID(), "/api/v1/terminal")
	t.Cleanup(func() { terminal.Delete("/" + strconv.Itoa(terminal.ID)) })
	return terminal
}

// At returns the routes under a prefix of an address, such as cdp-3.
func (s *Server) At(t testing.TB, kind string, id int, prefix string) API {
	api := s.API(t)
	api.Base, api.ID = s.URL+"/"+kind+"-"+strconv.Itoa(id)+prefix, id
	return api
}

// Until returns an API whose requests hang up when ctx ends.
func (a API) Until(ctx context.Context) API {
	a.ctx = ctx
	return a
}

// Get sends a GET, with query parameters given as name, value, name, value.
func (a API) Get(path string, query ...string) Reply {
	values := url.Values{}
	for i := 0; i < len(query); i += 2 {
		values.Add(query[i], query[i+1])
	}
	if len(values) > 0 {
		path += "?" + values.Encode()
	}
	return a.Do(http.MethodGet, path, nil)
}

// Post sends a POST.
func (a API) Post(path string, body any) Reply { return a.Do(http.MethodPost, path, body) }

// Delete sends a DELETE.
func (a API) Delete(path string) Reply { return a.Do(http.MethodDelete, path, nil) }

// Do sends a request with headers given as name, value, name, value. A body that
// is a string or a reader goes as it is, and any other as JSON. It is safe on any goroutine.
func (a API) Do(method, path string, body any, headers ...string) Reply {
	ctx, cancel := context.WithTimeout(a.ctx, Patience)
	defer cancel()
	reply := Reply{t: a.T, request: method + " " + a.Base + path}
	request, err := http.NewRequestWithContext(ctx, method, a.Base+path, readerOf(body))
	if err != nil {
		panic(err)
	}
	if a.Firefox {
		request.URL.RawQuery = strings.TrimPrefix(request.URL.RawQuery+"&browser=firefox", "&")
	}
	request.Header.Set("Authorization", "Bearer "+Token)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultClient.Do(request)
	if reply.Err = err; err == nil {
		defer response.Body.Close()
		reply.Status, reply.Header = response.StatusCode, response.Header
		reply.Body, reply.Err = io.ReadAll(response.Body)
	}
	return reply
}

func readerOf(body any) io.Reader {
	switch body := body.(type) {
	case nil:
		return nil
	case io.Reader:
		return body
	case string:
		return bytes.NewReader([]byte(body))
	}
	data, err := json.Marshal(body)
	if err != nil {
		panic(err)
	}
	return bytes.NewReader(data)
}

// Reply is the answer to a request.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte
	// Err is set if no answer came.
	Err error

	t       testing.TB
	request string
}

// Get returns the JSON at a gjson path.
func (r Reply) Get(path string) gjson.Result { return gjson.GetBytes(r.Body, path) }

// Text returns the body.
func (r Reply) Text() string { return string(r.Body) }

// OK fails the test unless the status is 200.
func (r Reply) OK() Reply {
	r.t.Helper()
	return r.expect(http.StatusOK)
}

// Fails fails the test unless the answer is this error.
func (r Reply) Fails(status int, code string) Reply {
	r.t.Helper()
	r.expect(status)
	require.Equal(r.t, code, r.Get("code").Str, "%.200s: %.2000s", r.request, r.Body)
	return r
}

// Invalid fails the test unless the answer is a validation error that says this.
func (r Reply) Invalid(words string) Reply {
	r.t.Helper()
	r.Fails(http.StatusBadRequest, "VALIDATION_ERROR")
	require.Contains(r.t, r.Get("error").Str, words, "%.200s", r.request)
	return r
}

func (r Reply) expect(status int) Reply {
	r.t.Helper()
	require.NoError(r.t, r.Err, "%.200s", r.request)
	require.Equal(r.t, status, r.Status, "%.200s: %.2000s", r.request, r.Body)
	return r
}

// Async sends a request in the background.
func Async(send func() Reply) <-chan Reply {
	reply := make(chan Reply, 1)
	go func() { reply <- send() }()
	return reply
}

// Eventually waits until a condition holds.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(Patience); !holds(); time.Sleep(20 * time.Millisecond) {
		require.True(t, time.Now().Before(deadline), "gave up waiting until %s", what)
	}
}
