package chromium_test

import (
	"net"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe-project/troupe/cdp/chromium/chromiumtest"
	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/web"
)

func TestDNSOverHTTPSAndQUICAreUsedAsAsked(t *testing.T) {
	var queries atomic.Int32
	resolver := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Accept") == "application/dns-message" {
			queries.Add(1)
		}
		w.WriteHeader(http.StatusServiceUnavailable)
	}))
	defer resolver.Close()
	udp, err := net.ListenPacket("udp", "127.0.0.1:0")
	require.NoError(t, err)
	defer udp.Close()
	launchWith := func(quic bool, secureDNS string) driver.Page {
		launch := chromiumtest.Launch(t.TempDir())
		launch.QUIC, launch.DNSOverHTTPS = quic, secureDNS
		launch.Arguments = append(launch.Arguments, "--ignore-certificate-errors", "--origin-to-force-quic-on="+udp.LocalAddr().String())
		page := own(t, launch).first()
		visit(t, page, "data:text/html,")
		return page
	}
	destination := driver.Destination{URL: "https://" + udp.LocalAddr().String()}

	_, err = launchWith(false, "").Navigate(within(t), destination, web.Loaded)
	assert.ErrorContains(t, err, "ERR_CONNECTION_REFUSED", "without QUIC, only TCP is tried")

	page := launchWith(true, resolver.URL+"/dns-query")
	require.Eventually(t, func() bool { return queries.Load() > 0 }, patience, 10*time.Millisecond)
	eval[any](t, page, `location = "`+destination.URL+`"`)
	require.NoError(t, udp.SetReadDeadline(time.Now().Add(patience)))
	_, _, err = udp.ReadFrom(make([]byte, 2000))
	assert.NoError(t, err)
}

func TestASettingThatTheBrowserRefusesIsTheCallersError(t *testing.T) {
	settings := driver.Settings{Rules: web.RequestRules{ExtraHeaders: map[string]string{"bad name": "v"}}}
	_, err := shell.get(t).process.Isolate(within(t), settings, func(driver.Page, driver.Event) {})
	assert.True(t, fault.Validation.Is(err), err)
}
