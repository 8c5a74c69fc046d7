package chromium

import (
	"net/netip"
	"strings"

	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/cdp/rules"
)

// route is a session's proxy as Chromium is told it. The zero route is direct.
type route struct {
	server string
	bypass string
}

// nowhere is a proxy that no connection reaches: nothing can listen on port 0.
const nowhere = "http://127.0.0.1:0"

// includeLoopback ends Chromium's habit of reaching loopback without the proxy.
const includeLoopback = "<-loopback>"

// routeOf returns the route for a session. Request interception does not see
// WebSockets or preconnects, so allowed domains are also enforced here: they
// alone bypass a proxy that leads nowhere.
func routeOf(settings driver.Settings) route {
	if proxy := settings.Proxy; proxy.Server != "" {
		// Chromium always lets a SOCKS5 proxy resolve names, and knows only that spelling.
		return route{strings.Replace(proxy.Server, "socks5h://", "socks5://", 1), includeLoopback + "," + proxy.Bypass}
	}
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
	return route{nowhere, strings.Join(bypass, ",")}
}
