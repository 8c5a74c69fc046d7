package chromium_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/fasthttp/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/cdp/proxy/proxytest"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/web"
)

func TestIsolatedSessionsHaveTheirOwnProxies(t *testing.T) {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !websocket.IsWebSocketUpgrade(r) {
			io.WriteString(w, "<title>"+r.Host+"</title>")
		} else if socket, err := (&websocket.Upgrader{CheckOrigin: func(*http.Request) bool { return true }}).Upgrade(w, r, nil); err == nil {
			socket.Close()
		}
	}))
	defer site.Close()
	opens := func(host string) string {
		return "new Promise(done => Object.assign(new WebSocket('ws://" + host + "'), {onopen: () => done(true), onerror: () => done(false)}))"
	}

	for _, scheme := range []string{"http", "socks5"} {
		t.Run(scheme, func(t *testing.T) {
			proxy := web.Proxy{Server: proxytest.Start(t, scheme, site.URL), Username: proxytest.Username, Password: proxytest.Password}
			rules := web.RequestRules{AllowDomains: []string{"allowed.test"}, BlockResources: []string{"image"}}
			page := shell.get(t).isolate(t, driver.Settings{Proxy: proxy, Rules: rules}).first()
			assert.Equal(t, "allowed.test", visit(t, page, "http://allowed.test/").Title)
			assert.True(t, eval[bool](t, page, opens("allowed.test")))
			assert.False(t, eval[bool](t, page, opens("other.test")))

			proxy.Password, proxy.Bypass = "wrong-secret", "elsewhere.test, 127.0.0.1"
			page = shell.get(t).isolate(t, driver.Settings{Proxy: proxy}).first()
			for _, url := range []string{"http://allowed.test/", "https://allowed.test/", strings.Replace(site.URL, "127.0.0.1", "localhost", 1)} {
				_, err := page.Navigate(within(t), driver.Destination{URL: url}, web.Loaded)
				require.True(t, fault.ProxyAuth.Is(err), "%s: %v", url, err)
				assert.NotContains(t, err.Error(), "secret")
			}
			assert.Equal(t, http.StatusOK, visit(t, page, site.URL).HTTPStatus, "a bypassed host needs no password")
		})
	}
}
