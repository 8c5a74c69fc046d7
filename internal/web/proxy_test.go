package web

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestProxyParse(t *testing.T) {
	for server, want := range map[string]ProxyServer{
		"http://proxy.test:3128":     {"http", "proxy.test:3128", "", ""},
		" HTTPS://proxy.test/ ":      {"https", "proxy.test:443", "", ""},
		"socks5h://me:p%40ss@[::1]/": {"socks5h", "[::1]:1080", "me", "p@ss"},
	} {
		got, err := Proxy{Server: server}.Parse()
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
	for _, server := range []string{"", "a:3128", "ftp://me:secret@a", "http://me:secret%@a", "http://a:99999", "http://me:1/secret@a", "http://"} {
		_, err := Proxy{Server: server, Username: "me"}.Parse()
		require.ErrorContains(t, err, "proxyServer", server)
		assert.NotContains(t, err.Error(), "secret")
	}
}
