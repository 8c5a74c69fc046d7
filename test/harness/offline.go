package harness

import "strings"

// nowhere is a loopback URL at which nothing listens.
const nowhere = "https://127.0.0.1:1"

// OfflineFlags keep a Chromium from reaching anything but loopback.
var OfflineFlags = []string{
	"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE *.localhost, EXCLUDE 127.0.0.*",
	"--disable-background-networking", "--disable-component-update", "--disable-sync",
}

// offline is the environment that keeps a server and its browsers on loopback.
var offline = []string{
	// WebRTC would announce its hidden addresses by multicast.
	"TROUPE_BROWSER_ARG=" + strings.Join(OfflineFlags, "\n") + "\n--disable-features=WebRtcHideLocalIpsWithMdns",
	"TROUPE_FIREFOX_PREF=network.dns.disabled=true\nnetwork.trr.mode=5\nmedia.peerconnection.ice.obfuscate_host_addresses=false",
	"TROUPE_DNS_OVER_HTTPS_URL=" + nowhere + "/dns-query",
	"TROUPE_CHROME_FOR_TESTING_URL=" + nowhere,
	"TROUPE_WEB_STORE_URL=" + nowhere,
}
