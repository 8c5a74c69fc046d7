package harness

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

// Site is a web site on loopback that a test fills with pages.
type Site struct {
	*http.ServeMux
	URL string
	// OtherURL reaches the same pages as another site.
	OtherURL string
}

// NewSite serves a site until the test ends.
func NewSite(t testing.TB) *Site {
	mux := http.NewServeMux()
	server := httptest.NewServer(mux)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return &Site{ServeMux: mux, URL: server.URL, OtherURL: strings.Replace(server.URL, "127.0.0.1", "localhost", 1)}
}

// Page serves HTML at a path, and returns its URL.
func (s *Site) Page(path, html string) string {
	s.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_, _ = io.WriteString(w, "<!doctype html>"+html)
	})
	return s.URL + path
}

// Stall serves a path that never answers. It returns the URL, and a channel that
// hears of each request as it arrives.
func (s *Site) Stall(path string) (url string, arrived <-chan struct{}) {
	arrivals := make(chan struct{}, 100)
	s.HandleFunc(path, func(_ http.ResponseWriter, r *http.Request) {
		arrivals <- struct{}{}
		<-r.Context().Done()
	})
	return s.URL + path, arrivals
}
