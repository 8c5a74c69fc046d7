package web

import (
	"cmp"
	"net"
	"net/url"
	"strconv"
	"strings"

	"github.com/troupe-project/troupe/internal/fault"
)

var proxyPorts = map[string]string{"http": "80", "https": "443", "socks5": "1080", "socks5h": "1080"}

// ProxyServer is a Proxy taken apart.
type ProxyServer struct {
	Scheme, Address    string
	Username, Password string
}

// IsSOCKS reports whether the server speaks SOCKS5, rather than HTTP.
func (s ProxyServer) IsSOCKS() bool { return strings.HasPrefix(s.Scheme, "socks") }

// Validate lets credentials come without a server, which a restart may inherit.
func (p Proxy) Validate() error {
	if p.Server == "" {
		return nil
	}
	_, err := p.Parse()
	return err
}

// Parse never quotes the URL in an error, since it may hold a password.
func (p Proxy) Parse() (ProxyServer, error) {
	if p.Server == "" {
		return ProxyServer{}, fault.Invalid("proxyServer", "is needed with proxyUsername, proxyPassword or proxyBypass")
	}
	u, err := url.Parse(strings.TrimSpace(p.Server))
	if err != nil || u.Hostname() == "" || proxyPorts[u.Scheme] == "" || strings.Trim(u.Path, "/")+u.RawQuery+u.Fragment != "" {
		return ProxyServer{}, fault.Invalid("proxyServer", "must be an http, https, socks5 or socks5h URL, like socks5://127.0.0.1:9050")
	}
	port := cmp.Or(u.Port(), proxyPorts[u.Scheme])
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return ProxyServer{}, fault.Invalid("proxyServer", "must have a port up to 65535")
	}
	passwordInURL, _ := u.User.Password()
	server := ProxyServer{
		Scheme:   u.Scheme,
		Address:  net.JoinHostPort(u.Hostname(), port),
		Username: cmp.Or(p.Username, u.User.Username()),
		Password: cmp.Or(p.Password, passwordInURL),
	}
	if server.IsSOCKS() && max(len(server.Username), len(server.Password)) > 255 {
		return ProxyServer{}, fault.Invalid("proxyUsername", "and proxyPassword may have 255 bytes each for SOCKS5")
	}
	return server, nil
}
