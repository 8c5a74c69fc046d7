package proxy

import (
	"net"
	"net/netip"
	"time"

	"github.com/troupe-project/troupe/cdp/rules"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/web"
)

// Route is a session's proxy as a browser is told it. The zero Route is direct.
type Route struct {
	Address *net.TCPAddr
	SOCKS   bool
	// Bypass lists the hosts that the browser is to reach directly.
	Bypass []string

	forwarder *Forwarder
}

// OpenRoute returns the route for a session, which must be closed. Request interception
// does not see WebSockets or preconnects, so allowed domains are also enforced here.
func OpenRoute(settings web.Proxy, limits web.RequestRules) (Route, error) {
	forwarder, err := Start(settings, limits.AllowDomains...)
	if forwarder == nil {
		return directRoute(rules.New(limits).Domains()), err
	}
	return Route{forwarder.Address, forwarder.SOCKS, forwarder.Bypass, forwarder}, nil
}

// directRoute is the route without a proxy: allowed domains alone bypass one
// that leads nowhere, since nothing can listen on port 0.
func directRoute(domains []string) (route Route) {
	for _, domain := range domains {
		route.Address = &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}
		if address, err := netip.ParseAddr(domain); err == nil && address.Is6() {
			route.Bypass = append(route.Bypass, "["+domain+"]")
		} else {
			route.Bypass = append(route.Bypass, domain, "*."+domain)
		}
	}
	return route
}

// Explain replaces a failed navigation's error with the proxy's own, if it has one.
func (r Route) Explain(err error, began time.Time) error {
	if cause := r.forwarder.FailureSince(began); cause != nil && fault.Navigation.Is(err) {
		return cause
	}
	return err
}

// Close ends the route's connections.
func (r Route) Close() { r.forwarder.Close() }
