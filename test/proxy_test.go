package test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/troupe-project/troupe/cdp/proxy/proxytest"
	"github.com/troupe-project/troupe/test/harness"
)

// directAddresses is a script that counts the addresses from which WebRTC would send, past any proxy.
const directAddresses = `new Promise(done => {
	let count = 0
	const peer = window.peer = new RTCPeerConnection()
	peer.onicecandidate = ({candidate}) => candidate?.candidate && count++
	peer.onicegatheringstatechange = peer.oniceconnectionstatechange = () => (peer.iceGatheringState == "complete" || peer.iceConnectionState == "failed") && done(count)
	peer.createDataChannel("")
	peer.setLocalDescription()
})`

func TestProxyWithAPassword(t *testing.T) { harness.OnEachEngine(t, testProxyWithAPassword) }

func testProxyWithAPassword(t *testing.T, browser harness.API) {
	server, site := harness.Shared(t), harness.NewSite(t)
	site.Page("/page", "<title>Proxied</title><img src=/image>")
	site.HandleFunc("/image", func(http.ResponseWriter, *http.Request) { t.Error("a blocked image was requested") })
	const page = "http://only-the-proxy-knows.test/page"

	refused := browser.Post("/browse", JSON{
		"url": page, "blockResources": []string{"image"},
		"proxyServer": proxytest.Start(t, "socks5", site.URL), "proxyUsername": proxytest.Username, "proxyPassword": "wrong-s3cret",
	}).Fails(502, "NAVIGATION_PROXY_AUTH_FAILED")
	meta := browser.Get("/restart", "proxyPassword", proxytest.Password).OK()
	assert.Equal(t, "Proxied", browser.Get("/browse", "url", page).OK().Get("title").Str)
	assert.NotContains(t, refused.Text()+meta.Text()+server.Log(), "s3cret")
}
