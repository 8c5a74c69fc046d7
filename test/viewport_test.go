package test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/troupe-project/troupe/test/harness"
)

func TestTabsReturnToTheSizeOfTheirWindow(t *testing.T) {
	server, site := harness.Shared(t), harness.NewSite(t)
	browser := server.Browser(t)
	browser.Get("/start?noViewport=true").OK()
	behind, front := open(browser, site.Page("/behind", "")), open(browser, site.Page("/front", ""))
	sizeOf := func(tab string) string {
		return browser.Get("/eval", "script", "[innerWidth, innerHeight]", "tabId", tab).OK().Get("result").Raw
	}
	window := sizeOf(front)
	// A change that follows another closely is the one that the browser holds back.
	widths := []int{500, 400, 300}

	for range 5 {
		for _, width := range widths {
			browser.Post("/viewport", JSON{"viewport": JSON{"width": width, "height": 200}}).OK()
		}
		require.Equal(t, "[300,200]", sizeOf(behind))
		require.True(t, browser.Post("/viewport", JSON{"viewport": nil}).OK().Get("converged").Bool())
		require.Equal(t, []string{window, window}, []string{sizeOf(behind), sizeOf(front)})
	}

	for range 5 {
		client := dialCDP(t, cdpOf(server, browser).Base)
		target := client.call("Target.getTargets", nil).Get(`result.targetInfos.#(url%"*/behind").targetId`).Str
		session := client.call("Target.attachToTarget", JSON{"targetId": target, "flatten": true}).Get("result.sessionId").Str
		for _, width := range widths {
			client.callIn(session, "Emulation.setDeviceMetricsOverride", JSON{"width": width, "height": 200, "deviceScaleFactor": 1, "mobile": false})
		}
		require.Equal(t, "[300,200]", sizeOf(behind))
		client.Close()
		harness.Eventually(t, "the client's size has gone with it", func() bool { return sizeOf(behind) == window })
	}
}
