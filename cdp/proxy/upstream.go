package proxy

import (
	"context"
	"crypto/tls"
	"net"

	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/web"
)

// upstream is the proxy that the user named.
type upstream web.ProxyServer

func (u upstream) hasCredentials() bool { return u.Username != "" || u.Password != "" }

func (u upstream) dial(ctx context.Context) (net.Conn, error) {
	dialer := &net.Dialer{Timeout: handshakeTimeout}
	if u.Scheme == "https" {
		return (&tls.Dialer{NetDialer: dialer}).DialContext(ctx, "tcp", u.Address)
	}
	return dialer.DialContext(ctx, "tcp", u.Address)
}

func (u upstream) refused() error {
	if !u.hasCredentials() {
		return fault.ProxyAuth.New("the proxy %s wants a password; restart the browser with proxyUsername and proxyPassword", u.Address)
	}
	return fault.ProxyAuth.New("the proxy %s refused the credentials; restart the browser with the right proxyUsername and proxyPassword", u.Address)
}

func (u upstream) unusable(cause error) error {
	return fault.Navigation.New("the proxy %s://%s cannot be used (%w); check proxyServer", u.Scheme, u.Address, cause)
}
