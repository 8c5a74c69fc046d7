package chromium

import (
	"net/netip"
	"strings"
	"time"

	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/cdp/proxy"
	"github.com/troupe-project/troupe/cdp/rules"
	"github.com/troupe-project/troupe/internal/fault"
)

// route is a session's proxy as Chromium is told it. The zero route is direct.
type route struct {
	server string
	bypass string
	// forwarder stands for the session's proxy, if it has one, and must be closed.
	forwarder *proxy.Forwarder
}

// nowhere is a proxy that no connection reaches: nothing can listen on port 0.
const nowhere = "http://127.0.0.1:0"

// includeLoopback ends Chromium's habit of reaching loopback without the proxy.
const includeLoopback = "<-loopback>"

// openRoute returns the route for a session. Request interception does not see
// WebSockets or preconnects, so allowed domains are also enforced here.
func openRoute(settings driver.Settings) (route, error) {
	forwarder, err := proxy.Start(settings.Proxy, settings.Rules.AllowDomains...)
	if forwarder == nil {
		return directRoute(settings), err
	}
	scheme := "http://"
	if forwarder.SOCKS {
		scheme = "socks5://"
	}
	bypass := append([]string{includeLoopback}, forwarder.Bypass...)
	return route{scheme + forwarder.Address.String(), strings.Join(bypass, ","), forwarder}, nil
}

// explain replaces a failed navigation's error with the proxy's own, if it has one.
func (r route) explain(err error, began time.Time) error {
	if cause := r.forwarder.FailureSince(began); cause != nil && fault.Navigation.Is(err) {
		return cause
	}
	return err
}

// directRoute is the route without a proxy: allowed domains alone bypass one that leads nowhere.
func directRoute(settings driver.Settings) route {
	domains := rules.New(settings.Rules).Domains()
	if len(domains) == 0 {
		return route{}
	}
	bypass := []string{includeLoopback}
	for _, domain := range domains {
		if address, err := netip.ParseAddr(domain); err == nil && address.Is6() {
			bypass = append(bypass, "["+domain+"]")
		} else {
			bypass = append(bypass, domain, "*."+domain)
		}
	}
	return route{server: nowhere, bypass: strings.Join(bypass, ",")}
}
