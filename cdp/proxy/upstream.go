package proxy

import (
	"cmp"
	"context"
	"crypto/tls"
	"net"
	"net/url"
	"strconv"
	"strings"

	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/web"
)

var defaultPorts = map[string]string{"http": "80", "https": "443", "socks5": "1080", "socks5h": "1080"}

// upstream is the proxy that the user named.
type upstream struct {
	scheme, address    string
	username, password string
}

// Check refuses settings that Start would, without starting anything.
func Check(settings web.Proxy) error {
	if settings == (web.Proxy{}) {
		return nil
	}
	_, err := parse(settings)
	return err
}

// parse never quotes the URL in an error, since it may hold a password.
func parse(settings web.Proxy) (upstream, error) {
	server := strings.TrimSpace(settings.Server)
	if server == "" {
		return upstream{}, fault.Invalid("proxyServer", "is needed with proxyUsername, proxyPassword or proxyBypass")
	}
	if !strings.Contains(server, "://") {
		server = "http://" + server
	}
	u, err := url.Parse(server)
	if err != nil || u.Hostname() == "" || defaultPorts[u.Scheme] == "" || strings.Trim(u.Path, "/")+u.RawQuery+u.Fragment != "" {
		return upstream{}, fault.Invalid("proxyServer", "must be like http://host:3128, with the scheme http, https, socks5 or socks5h")
	}
	port := cmp.Or(u.Port(), defaultPorts[u.Scheme])
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return upstream{}, fault.Invalid("proxyServer", "must have a port up to 65535")
	}
	passwordInURL, _ := u.User.Password()
	parsed := upstream{
		scheme:   u.Scheme,
		address:  net.JoinHostPort(u.Hostname(), port),
		username: cmp.Or(settings.Username, u.User.Username()),
		password: cmp.Or(settings.Password, passwordInURL),
	}
	if parsed.isSOCKS() && max(len(parsed.username), len(parsed.password)) > 255 {
		return upstream{}, fault.Invalid("proxyUsername", "and proxyPassword may have 255 bytes each for SOCKS5")
	}
	return parsed, nil
}

func (u upstream) isSOCKS() bool { return strings.HasPrefix(u.scheme, "socks") }

func (u upstream) hasCredentials() bool { return u.username != "" || u.password != "" }

func (u upstream) dial(ctx context.Context) (net.Conn, error) {
	dialer := &net.Dialer{Timeout: handshakeTimeout}
	if u.scheme == "https" {
		return (&tls.Dialer{NetDialer: dialer}).DialContext(ctx, "tcp", u.address)
	}
	return dialer.DialContext(ctx, "tcp", u.address)
}

func (u upstream) refused() error {
	if !u.hasCredentials() {
		return fault.ProxyAuth.New("the proxy %s wants a password; restart the browser with proxyUsername and proxyPassword", u.address)
	}
	return fault.ProxyAuth.New("the proxy %s refused the credentials; restart the browser with the right proxyUsername and proxyPassword", u.address)
}

func (u upstream) unusable(cause error) error {
	return fault.Navigation.New("the proxy %s://%s cannot be used (%w); check proxyServer", u.scheme, u.address, cause)
}
