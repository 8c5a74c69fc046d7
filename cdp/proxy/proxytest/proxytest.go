// Package proxytest runs proxies that want a password, on loopback. Whatever
// host they are asked for, they connect to one site.
package proxytest

import (
	"context"
	"encoding/base64"
	"encoding/pem"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/armon/go-socks5"
	"github.com/stretchr/testify/require"
)

// The credentials that the proxies accept.
const (
	Username = "farm@example"
	Password = "s3cret:/@ pass"
)

// Start returns the URL of an http, https or socks5 proxy in front of siteURL.
func Start(t testing.TB, scheme, siteURL string) string {
	_, site, _ := strings.Cut(siteURL, "://")
	if scheme == "socks5" {
		return startSOCKS(t, site)
	}
	server := httptest.NewUnstartedServer(httpProxy(site))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	t.Cleanup(server.Close)
	if scheme == "https" {
		server.StartTLS()
	} else {
		server.Start()
	}
	return server.URL
}

// CertificateFile is a value for SSL_CERT_FILE that makes the https proxy trusted.
func CertificateFile(t testing.TB) string {
	server := httptest.NewTLSServer(nil)
	defer server.Close()
	path := filepath.Join(t.TempDir(), "proxy.pem")
	require.NoError(t, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600))
	return path
}

func httpProxy(site string) http.HandlerFunc {
	plain := &httputil.ReverseProxy{
		Rewrite:   func(r *httputil.ProxyRequest) { r.Out.URL.Host = site },
		Transport: &http.Transport{DisableKeepAlives: true},
	}
	return func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("Proxy-Authorization") != "Basic "+base64.StdEncoding.EncodeToString([]byte(Username+":"+Password)):
			w.Header().Set("Proxy-Authenticate", `Basic realm="test"`)
			w.WriteHeader(http.StatusProxyAuthRequired)
		case r.Method == http.MethodConnect:
			tunnel(w, site)
		default:
			plain.ServeHTTP(w, r)
		}
	}
}

func tunnel(w http.ResponseWriter, site string) {
	target, err := net.Dial("tcp", site)
	if err != nil {
		w.WriteHeader(http.StatusBadGateway)
		return
	}
	client, buffered, _ := http.NewResponseController(w).Hijack()
	defer client.Close()
	_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
	go func() {
		defer target.Close()
		_, _ = io.Copy(target, buffered.Reader)
	}()
	_, _ = io.Copy(client, target)
}

type noLookup struct{}

func (noLookup) Resolve(ctx context.Context, _ string) (context.Context, net.IP, error) {
	return ctx, net.IPv4(127, 0, 0, 1), nil
}

func startSOCKS(t testing.TB, site string) string {
	server, err := socks5.New(&socks5.Config{
		Credentials: socks5.StaticCredentials{Username: Password},
		Resolver:    noLookup{},
		Logger:      log.New(io.Discard, "", 0),
		Dial:        func(context.Context, string, string) (net.Conn, error) { return net.Dial("tcp", site) },
	})
	require.NoError(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { listener.Close() })
	go func() { _ = server.Serve(listener) }()
	return "socks5://" + listener.Addr().String()
}
