package test

import (
	"context"
	"fmt"
	"image"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe-project/troupe/cdp/proxy/proxytest"
	"github.com/troupe-project/troupe/test/harness"
)

// createContext starts an instance in a shared process, and returns it with the process's id.
func createContext(t *testing.T, server *harness.Server, options JSON) (browser harness.API, pid int) {
	t.Helper()
	options["isolation"] = "context"
	meta := server.API(t).Post("/api/v1/browsers", options).OK()
	browser = server.At(t, "browser", int(meta.Get("browser_id").Int()), "")
	t.Cleanup(func() { browser.Get("/stop") })
	return browser, int(meta.Get("pid").Int())
}

func awaitCounts(t *testing.T, server *harness.Server, totalAndQueued string) {
	t.Helper()
	harness.Eventually(t, "instances and queue are "+totalAndQueued, func() bool {
		return server.API(t).Get("/metrics").Get("[instances.total,instances.queued]").Raw == totalAndQueued
	})
}

func TestNothingCrossesBetweenContexts(t *testing.T) {
	server, site := harness.Shared(t), harness.NewSite(t)
	var fetches atomic.Int32
	site.HandleFunc("/cached", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Cache-Control", "max-age=3600")
		fmt.Fprint(w, fetches.Add(1))
	})
	page := site.Page("/page", "<title>Page</title>")
	one, pid := createContext(t, server, JSON{"userAgent": "One/1", "locale": "fr-FR", "timezoneId": "Asia/Tokyo"})
	two, samePid := createContext(t, server, JSON{"timezoneId": "America/Lima"})
	proxied, _ := createContext(t, server, JSON{
		"proxyServer": proxytest.Start(t, "http", site.URL), "proxyUsername": proxytest.Username, "proxyPassword": proxytest.Password,
	})
	require.Equal(t, pid, samePid)

	const leaveTraces = `async () => {
		document.cookie = "who=one"; localStorage.who = "one"; await caches.open("one")
		await new Promise(done => { indexedDB.open("one").onsuccess = done })
		navigator.locks.request("one", () => new Promise(() => {})); console.log("one was here")
	}`
	const readTraces = `async () => [document.cookie, localStorage.length, (await caches.keys()).length, (await indexedDB.databases()).length,
		(await navigator.locks.query()).held.length, await (await fetch("/cached")).text(), navigator.userAgent == "One/1",
		navigator.language == "fr-FR", Intl.DateTimeFormat().resolvedOptions().timeZone]`
	open(one, page)
	open(two, page)
	evaluate(one, leaveTraces)
	for range 2 {
		assert.Equal(t, `["who=one",1,1,1,1,"1",true,true,"Asia/Tokyo"]`, evaluate(one, readTraces))
		assert.Equal(t, `["",0,0,0,0,"2",false,false,"America/Lima"]`, evaluate(two, readTraces))
	}
	assert.Empty(t, cookieNames(two))
	assert.NotContains(t, two.Get("/console").OK().Text(), "one was here")
	assert.Equal(t, "[1,2]", two.Get("/tabs").OK().Get("#.id").Raw)
	open(proxied, "http://only-the-proxy-knows.test/page")
	assert.Equal(t, "0", evaluate(proxied, directAddresses))
	two.Get("/browse", "url", "http://only-the-proxy-knows.test/page").Fails(502, "NAVIGATION_ERROR")

	cdpOf(server, one).Get("/json/version").Fails(501, "NOT_SUPPORTED")
	assert.Equal(t, "null", one.Get("/metadata").OK().Get("webSocketDebuggerUrl").Raw)
	server.API(t).Post("/api/v1/browsers", JSON{"isolation": "context", "launchArguments": []string{"--x"}}).Invalid("launchArguments")

	third, _ := createContext(t, server, JSON{})
	two.Get("/stop").OK()
	one.Post("/cookies", JSON{"cookies": []JSON{}}).OK()
	killBrowser(t, one)
	assert.Equal(t, []string{"who"}, cookieNames(one))
	harness.Eventually(t, "its neighbour is back too", func() bool { return third.Get("/metadata").OK().Get("restarts").Int() == 1 })
}

func TestRender(t *testing.T) {
	server, site := harness.Shared(t), harness.NewSite(t)
	render := func(job JSON) harness.Reply { return server.API(t).Post("/api/v1/render", job) }
	page := site.Page("/page", `<h1>Heading</h1><script>document.write(document.cookie || "fresh"); document.cookie = "seen=1"</script>`)

	text := render(JSON{"url": page, "output": "text"}).OK()
	assert.Equal(t, "Heading\nfresh", text.Text())
	assert.Equal(t, "200", text.Header.Get("X-Page-Status"))
	assert.Equal(t, "# Heading\n\nfresh", render(JSON{"url": page, "output": "markdown"}).OK().Text())
	assert.Contains(t, render(JSON{"url": page, "output": "html"}).OK().Text(), "<h1>Heading</h1>")
	assert.True(t, strings.HasPrefix(render(JSON{"url": page, "output": "pdf", "format": "A4"}).OK().Text(), "%PDF"))
	picture, format := decodeImage(t, render(JSON{"url": page, "output": "screenshot", "format": "jpeg", "viewport": JSON{"width": 320, "height": 200}}).OK().Body)
	assert.Equal(t, "jpeg", format)
	assert.Equal(t, image.Pt(320, 200), picture.Bounds().Size())

	site.HandleFunc("/late.js", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `onload = () => document.body.append("loaded")`)
	})
	html := "<!--" + strings.Repeat("x", 3<<20) + "-->`\"\\ \u2028<script src='" + site.URL + "/late.js'></script>"
	assert.Equal(t, "`\"\\ \u2028loaded", render(JSON{"html": html, "output": "text"}).OK().Text())

	render(JSON{"url": "http://unknown.invalid/", "output": "text"}).Fails(502, "NAVIGATION_ERROR")
	render(JSON{"output": "text"}).Invalid("url or html")
	render(JSON{"url": "file:///etc/hostname", "output": "text"}).Invalid("refused")
	render(JSON{"url": page, "output": "pdf", "format": "B5"}).Invalid("format")
	render(JSON{"url": page, "output": "text", "profile": "kept"}).Invalid("profile")
}

func TestThrowawayCDPBrowserEndsWithItsConnection(t *testing.T) {
	server := harness.Shared(t)
	client := dialCDP(t, strings.Replace(server.URL, "http", "ws", 1)+"/cdp?token="+harness.Token+"&userAgent=Throwaway/1")
	client.call("Browser.getVersion", nil)
	pid := server.API(t).Get("/api/v1/browsers").OK().Get(`browsers.#(meta.userAgentString=="Throwaway/1").meta.pid`).Int()
	require.True(t, harness.IsAlive(int(pid)))
	client.call("Browser.close", nil)
	harness.Eventually(t, "the browser is gone", func() bool { return !harness.IsAlive(int(pid)) })
}

func TestSharedProcessesAreReplacedUnderLoadAndNoJobFails(t *testing.T) {
	server := harness.Start(t, "--chromium", "chromium-headless-shell", "--process-max-uses", "12", "--contexts-per-process", "5", "--max-instances", "6")
	site := harness.NewSite(t)
	site.HandleFunc("/job/{n}", func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, "job ", r.PathValue("n")) })
	assert.Empty(t, harness.ProcessesWith("--user-data-dir="+server.Home), "an unused pool costs nothing")
	resident, first := createContext(t, server, JSON{})

	var callers sync.WaitGroup
	for caller := range 12 {
		callers.Go(func() {
			for job := range 4 {
				name := fmt.Sprint(caller, "-", job)
				assert.Equal(t, "job "+name, server.API(t).Post("/api/v1/render", JSON{"url": site.URL + "/job/" + name, "output": "text"}).Text())
			}
		})
	}
	callers.Wait()
	awaitCounts(t, server, "[1,0]")
	assert.Equal(t, "2", evaluate(resident, "1 + 1"))
	resident.Get("/stop").OK()
	harness.Eventually(t, "the drained process has ended", func() bool { return !harness.IsAlive(first) })

	exposed := server.API(t).Get("/metrics/prometheus").OK().Text()
	for _, line := range []string{`troupe_request_duration_seconds_count{operation="render",status="200"} 48`, "troupe_queue_length 0", "troupe_instance_restarts_total 0"} {
		assert.Contains(t, exposed, line+"\n")
	}
}

func TestLargeOrHungSharedProcessIsReplaced(t *testing.T) {
	server := harness.Start(t, "--chromium", "chromium-headless-shell", "--process-max-memory", "1", "--hang-timeout", "4s", "--warm-pool", "0")
	left, oversized := createContext(t, server, JSON{"stealth": false})
	left.Get("/stop").OK()
	browser, hung := createContext(t, server, JSON{})
	awaitReplacement(t, browser, signalBrowser(t, browser, syscall.SIGSTOP))
	assert.False(t, harness.IsAlive(hung))
	harness.Eventually(t, "the oversized process has ended", func() bool { return !harness.IsAlive(oversized) })
}

func TestAbandonedJobsDoNotRun(t *testing.T) {
	server, site := harness.Start(t, "--chromium", "chromium-headless-shell", "--max-instances", "1"), harness.NewSite(t)
	never, arrived := site.Stall("/never")
	site.HandleFunc("/abandoned", func(http.ResponseWriter, *http.Request) { t.Error("an abandoned job ran") })
	send := func(ctx context.Context, url string) <-chan harness.Reply {
		return harness.Async(func() harness.Reply {
			return server.API(t).Until(ctx).Post("/api/v1/render", JSON{"url": url, "output": "text"})
		})
	}

	starting, leaveStart := context.WithCancel(t.Context())
	alsoNever, _ := site.Stall("/also-never")
	send(starting, alsoNever)
	awaitCounts(t, server, "[1,0]")
	leaveStart()
	awaitCounts(t, server, "[0,0]")

	loading, leaveLoad := context.WithCancel(t.Context())
	send(loading, never)
	<-arrived
	queued, leaveQueue := context.WithCancel(t.Context())
	for range 7 {
		send(queued, site.URL+"/abandoned")
	}
	wanted := send(t.Context(), site.Page("/wanted", "Wanted"))
	awaitCounts(t, server, "[1,8]")
	leaveQueue()
	awaitCounts(t, server, "[1,1]")
	leaveLoad()
	assert.Equal(t, "Wanted", (<-wanted).OK().Text())
	awaitCounts(t, server, "[0,0]")
}

func TestShortMemoryRefusesNewInstancesAndSparesTheRunning(t *testing.T) {
	server := harness.Start(t, "--chromium", "chromium-headless-shell", "--min-free-memory", "100000000", "--max-queue", "0")
	running := server.Browser(t)
	running.Get("/start").OK()
	assert.Contains(t, server.Browser(t).Get("/start").Fails(429, "CAPACITY").Get("error").Str, "memory")
	assert.Equal(t, "2", evaluate(running, "1 + 1"))
}

func TestSIGTERMLetsRunningRequestsFinish(t *testing.T) {
	server, site := harness.Start(t, "--chromium", "chromium-headless-shell"), harness.NewSite(t)
	arrived, proceed := make(chan struct{}), make(chan struct{})
	site.HandleFunc("/slow", func(w http.ResponseWriter, _ *http.Request) {
		close(arrived)
		<-proceed
		fmt.Fprint(w, "Finished")
	})
	root := server.API(t)
	root.Do("GET", "/ready", nil, "Authorization", "").OK()
	job := harness.Async(func() harness.Reply {
		return root.Post("/api/v1/render", JSON{"url": site.URL + "/slow", "output": "text"})
	})
	<-arrived

	require.NoError(t, syscall.Kill(server.Pid(), syscall.SIGTERM))
	harness.Eventually(t, "the server is not ready", func() bool { return root.Get("/ready").Status == 503 })
	root.Get("/start").Fails(503, "UNAVAILABLE")
	close(proceed)
	assert.Equal(t, "Finished", (<-job).OK().Text())
	assert.Zero(t, server.Wait())
	assert.Empty(t, harness.ProcessesWith("--user-data-dir="+server.Home))
}
