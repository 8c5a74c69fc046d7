package test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe-project/troupe/test/harness"
)

func isRunning(browser harness.API) bool { return browser.Get("/metadata?start=false").Status == 200 }

func TestRoutesThatNeverStartAnInstance(t *testing.T) {
	browser := harness.Shared(t).Browser(t)
	for _, route := range []string{"/viewport", "/shutdown", "/stop", "/downloads"} {
		missing := browser.Get(route+"?start=true").Fails(404, "NOT_FOUND")
		assert.Equal(t, "no_instance", missing.Get("details.reason").Str)
	}
	browser.Post("/viewport", JSON{"viewport": nil}).Fails(404, "NOT_FOUND")
	for _, route := range []string{"/start", "/restart", "/tabs", "/cookies", "/console", "/text"} {
		browser.Get(route+"?start=false").Fails(404, "NOT_FOUND")
		browser.Get(route+"?instanceGeneration=gen_0").Fails(409, "INSTANCE_CHANGED")
	}
	assert.False(t, isRunning(browser))
}

func TestStartRestartAndStop(t *testing.T) {
	site := harness.NewSite(t)
	browser := harness.Shared(t).Browser(t)

	var starts sync.WaitGroup
	pids := make([]string, 5)
	for at := range pids {
		starts.Go(func() { pids[at] = browser.Get("/start?locale=en-GB&timezoneId=Asia/Tokyo").Get("pid").Raw })
	}
	starts.Wait()
	first := browser.Get("/start?locale=fr-FR").OK()
	for _, pid := range pids {
		assert.Equal(t, first.Get("pid").Raw, pid)
	}
	assert.JSONEq(t, fmt.Sprintf(`["%d","cdp",true,true,"en-GB","default",1920,"default",true,true,0,null]`, browser.ID), first.Get(
		"[browser_id,engine,stealth,headless,locale,fingerprintId,viewport.width,viewportSource,quicDisabled,dnsOverHttpsEnabled,restarts,display]").Raw)
	assert.Equal(t, "partial", browser.Get("/console").OK().Get("capture").Str)

	browser.Get("/start?locale=!").Invalid("locale")
	for _, route := range []string{"/start?stealth=false", "/restart?stealth=false", "/restart?browser=firefox&stealth=false"} {
		browser.Get(route).Fails(409, "INSTANCE_BACKEND_MISMATCH")
	}
	browser.Get("/restart?fingerprintId=unknown").Invalid("fingerprintId")
	generation := first.Get("instanceGeneration").Str
	browser.Get("/tabs", "instanceGeneration", generation).OK()

	open(browser, site.Page("/page", `<script>document.cookie = "a=1"; console.log("line")</script>`))
	never, arrived := site.Stall("/never")
	cut := harness.Async(func() harness.Reply { return browser.Get("/browse", "url", never) })
	<-arrived
	second := browser.Get("/restart?locale=de-DE&noViewport=true").OK()
	(<-cut).Fails(502, "BROWSER_DISCONNECTED")
	assert.JSONEq(t, `["de-DE","Asia/Tokyo",null,1]`, second.Get("[meta.locale,meta.timezoneId,meta.viewport,meta.tabs.#]").Raw)
	assert.False(t, harness.IsAlive(int(first.Get("pid").Int())))
	browser.Get("/tabs", "instanceGeneration", generation).Fails(409, "INSTANCE_CHANGED")
	assert.Empty(t, cookieNames(browser))
	assert.Zero(t, browser.Get("/console").OK().Get("count").Int()+browser.Get("/network").OK().Get("count").Int())
	assert.Equal(t, "1", browser.Get("/history", "browser_id", fmt.Sprint(browser.ID), "domain", "127.0.0.1").OK().Get("entries.#(httpStatus==200)#|#").Raw)

	browser.Post("/viewport", JSON{"viewport": JSON{"width": 300, "height": 200}}).OK()
	browser.Post("/viewport", JSON{"viewport": nil}).OK()
	assert.NotEqual(t, "300", evaluate(browser, "innerWidth"))

	stopped := browser.Get("/stop").OK()
	assert.False(t, harness.IsAlive(int(stopped.Get("meta.pid").Int())))
	assert.False(t, isRunning(browser))

	pid := browser.Get("/restart").OK().Get("meta.pid").Int()
	assert.JSONEq(t, `{"message":"Shutting down"}`, browser.Get("/shutdown").OK().Text())
	harness.Eventually(t, "the instance is gone", func() bool { return !isRunning(browser) })
	assert.False(t, harness.IsAlive(int(pid)))
}

func TestNamedProfile(t *testing.T) { harness.OnEachEngine(t, testNamedProfile) }

func testNamedProfile(t *testing.T, browser harness.API) {
	site := harness.NewSite(t)
	rival := browser.Twin()
	page := site.Page("/page", "")
	const read = "[document.cookie, localStorage.kept]"

	browser.Get("/browse", "url", page, "profile", "work").OK()
	refused := rival.Get("/start?profile=work").Fails(409, "PROFILE_IN_USE")
	assert.Contains(t, refused.Get("error").Str, fmt.Sprint("browser-", browser.ID))

	evaluate(browser, "document.cookie = 'session=1'; localStorage.kept = 'yes'")
	browser.Get("/stop").OK()
	rival.Get("/browse", "url", page, "profile", "work").OK()
	assert.Equal(t, `["session=1","yes"]`, evaluate(rival, read))

	killBrowser(t, rival)
	open(rival, page)
	assert.Equal(t, `["session=1","yes"]`, evaluate(rival, read))
}

func TestFingerprintPrecedenceAndRequestRules(t *testing.T) {
	harness.OnEachEngine(t, testFingerprintPrecedenceAndRequestRules)
}

func testFingerprintPrecedenceAndRequestRules(t *testing.T, browser harness.API) {
	server, site := harness.Shared(t), harness.NewSite(t)
	folder := filepath.Join(server.Home, "fingerprints")
	require.NoError(t, os.MkdirAll(folder, 0o700))
	for name, content := range map[string]string{
		"laptop": "\uFEFF{\"userAgent\": \"Saved/1\", \"locale\": \"fr-FR\",\r\n\"timezoneId\": \"Europe/Paris\", \"viewport\": {\"width\": 800, \"height\": 600}}\r\n",
		"typo":   `{"timezone": "Europe/Paris"}`,
		"flat":   `{"viewport": {"width": 800, "height": 0}}`,
	} {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name+".json"), []byte(content), 0o600))
	}
	browser.Get("/start?fingerprintId=typo").Invalid(`"timezone"`)
	browser.Get("/start?fingerprintId=flat").Invalid("viewport.height")

	var requests sync.Map
	site.HandleFunc("/asset/", func(_ http.ResponseWriter, r *http.Request) { requests.Store(r.URL.Path, r.Header.Get("X-Extra")) })
	page := site.Page("/page", `<img src="/asset/image"><script src="/asset/ads.js"></script><script src="/asset/app.js"></script>
		<script src="`+site.OtherURL+`/asset/foreign.js"></script>`)
	browser.Post("/browse", JSON{
		"url": page, "fingerprintId": "laptop", "locale": "de-DE",
		"userProfile":    JSON{"locale": "it-IT", "timezoneId": "Asia/Tokyo"},
		"geolocation":    JSON{"latitude": 51.5, "longitude": -0.1},
		"blockResources": []string{"image"}, "blockUrls": []string{"*/ads.js"}, "allowDomains": []string{"127.0.0.1"},
		"extraHeaders": JSON{"X-Extra": "sent"},
	}).OK()

	assert.Equal(t, `["Saved/1","de-DE","Asia/Tokyo",800,51.5]`, evaluate(browser, `new Promise(done => navigator.geolocation.getCurrentPosition(at =>
		done([navigator.userAgent, navigator.language, Intl.DateTimeFormat().resolvedOptions().timeZone, innerWidth, at.coords.latitude])))`))
	assert.JSONEq(t, `["Saved/1","de-DE","Asia/Tokyo","fingerprint"]`, browser.Get("/metadata").OK().Get("[userAgentString,locale,timezoneId,viewportSource]").Raw)
	seen := map[any]any{}
	requests.Range(func(path, header any) bool {
		seen[path] = header
		return true
	})
	assert.Equal(t, map[any]any{"/asset/app.js": "sent"}, seen)
	assert.Equal(t, "0", evaluate(browser, directAddresses))
	browser.Get("/browse", "url", site.OtherURL+"/page").Fails(502, "NAVIGATION_ERROR")
}

func TestLimitsAndAutoStartOff(t *testing.T) {
	server := harness.Start(t, "--no-auto-start", "--max-instances", "1", "--max-queue", "1", "--max-tabs", "2")
	browser, next, third := server.Browser(t), server.Browser(t), server.Browser(t)
	queued := func(count int64) {
		harness.Eventually(t, "the queue has its length", func() bool { return server.API(t).Get("/metrics").Get("instances.queued").Int() == count })
	}

	browser.Get("/browse?url=about:blank").Fails(404, "NOT_FOUND")
	browser.Get("/restart").Fails(404, "NOT_FOUND")
	browser.Get("/browse?url=about:blank&start=true").OK()
	browser.Get("/browse?url=about:blank").Fails(429, "TAB_LIMIT")
	assert.JSONEq(t, `[1,1,2,2]`, next.Get("/metrics").OK().Get("[instances.total,instances.active,tabs,maxTabsPerInstance]").Raw)

	ctx, hangUp := context.WithCancel(t.Context())
	abandoned := harness.Async(func() harness.Reply { return third.Until(ctx).Get("/start") })
	queued(1)
	assert.Equal(t, "1", next.Get("/start").Fails(429, "CAPACITY").Header.Get("Retry-After"))
	hangUp()
	<-abandoned
	queued(0)

	waiting := harness.Async(func() harness.Reply { return next.Get("/start") })
	queued(1)
	browser.Get("/stop").OK()
	(<-waiting).OK()
	assert.JSONEq(t, fmt.Sprintf(`[["%d","running"]]`, next.ID), server.API(t).Get("/api/v1/browsers").OK().Get("browsers.#.[browser_id,state]").Raw)
}

func TestIdleInstanceIsStoppedAndABusyOneIsNot(t *testing.T) {
	server, site := harness.Start(t, "--instance-max-age", "1s", "--cleanup-interval", "100ms"), harness.NewSite(t)
	busy, idle := server.Browser(t), server.Browser(t)
	never, arrived := site.Stall("/never")
	ctx, hangUp := context.WithCancel(t.Context())
	defer hangUp()
	harness.Async(func() harness.Reply { return busy.Until(ctx).Get("/browse", "url", never) })
	<-arrived
	idle.Get("/start").OK()

	// Listing is server-wide, so it does not count as use.
	running := func() string { return server.API(t).Get("/api/v1/browsers").Get("browsers.#.browser_id").Raw }
	harness.Eventually(t, "only the busy one is left", func() bool { return running() == fmt.Sprintf(`["%d"]`, busy.ID) })
	hangUp()
	harness.Eventually(t, "none is left", func() bool { return running() == "[]" })
}
