package firefox

import (
	"strings"

	"github.com/troupe-project/troupe/cdp/proxy"
)

// portOf is never 0, which Firefox reads as no proxy at all. Nothing listens on port 1 either.
func portOf(route proxy.Route) int { return max(1, route.Address.Port) }

// proxyPreferences returns a route as Firefox is told it.
func proxyPreferences(route proxy.Route) object {
	if route.Address == nil {
		return nil
	}
	preferences := object{
		"network.proxy.type":                      1,
		"network.proxy.no_proxies_on":             strings.Join(route.Bypass, ","),
		"network.proxy.allow_hijacking_localhost": true,
		// Otherwise loopback stops counting as a secure context.
		"network.proxy.testing_localhost_is_secure_when_hijacked": true,
		"network.proxy.failover_direct":                           false,
		"network.proxy.socks5_remote_dns":                         true,
		"media.peerconnection.ice.proxy_only":                     true,
	}
	kinds := []string{"http", "ssl"}
	if route.SOCKS {
		kinds = []string{"socks"}
	}
	for _, kind := range kinds {
		preferences["network.proxy."+kind], preferences["network.proxy."+kind+"_port"] = route.Address.IP.String(), portOf(route)
	}
	return preferences
}
