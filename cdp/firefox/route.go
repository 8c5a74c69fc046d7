package firefox

import (
	"fmt"
	"strings"

	"github.com/troupe-project/troupe/cdp/proxy"
)

// portOf is never 0, which Firefox reads as no proxy at all. Nothing listens on port 1 either.
func portOf(route proxy.Route) int { return max(1, route.Address.Port) }

// proxyPreferences is the route of the profile's own session.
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
		"media.peerconnection.ice.proxy_only_if_behind_proxy":     true,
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

// contextParams is the route of an isolated session, as parameters of browser.createUserContext.
func contextParams(route proxy.Route) object {
	if route.Address == nil {
		return object{}
	}
	bypass := []string{}
	for _, host := range route.Bypass {
		bypass = append(bypass, strings.TrimPrefix(host, "*"))
	}
	address := fmt.Sprintf("%s:%d", route.Address.IP, portOf(route))
	// Firefox uses httpProxy for every scheme, and would speak TLS to an sslProxy.
	settings := object{"proxyType": "manual", "noProxy": bypass, "httpProxy": address}
	if route.SOCKS {
		settings = object{"proxyType": "manual", "noProxy": bypass, "socksProxy": address, "socksVersion": 5}
	}
	return object{"proxy": settings}
}
