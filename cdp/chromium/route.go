package chromium

import (
	"strings"

	"github.com/troupe-project/troupe/cdp/proxy"
)

// includeLoopback ends Chromium's habit of reaching loopback without the proxy.
const includeLoopback = "<-loopback>"

// spellRoute returns a route as Chromium is told it. The server is empty for a direct one.
func spellRoute(route proxy.Route) (server, bypass string) {
	if route.Address == nil {
		return "", ""
	}
	scheme := "http://"
	if route.SOCKS {
		scheme = "socks5://"
	}
	return scheme + route.Address.String(), strings.Join(append([]string{includeLoopback}, route.Bypass...), ",")
}
