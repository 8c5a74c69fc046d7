package test

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/troupe-project/troupe/test/harness"
)

func cookieNames(browser harness.API, query ...string) []string {
	browser.T.Helper()
	names := []string{}
	for _, name := range browser.Get("/cookies", query...).OK().Get("cookies.#.name").Array() {
		names = append(names, name.Str)
	}
	return names
}

func TestCookiesAndStorageState(t *testing.T) {
	harness.OnEachRunningEngine(t, testCookiesAndStorageState)
}

func testCookiesAndStorageState(t *testing.T, browser harness.API) {
	site := harness.NewSite(t)
	page := site.Page("/page", "")
	site.HandleFunc("/{$}", func(http.ResponseWriter, *http.Request) { t.Error("reading or writing storage reached the site") })

	added := browser.Post("/cookies", JSON{"cookies": []JSON{
		{"name": "here", "value": "1", "url": site.URL},
		{"name": "wide", "value": "", "domain": ".example.com", "path": "/app", "secure": true, "sameSite": "Strict"},
		{"name": "exact", "value": "3", "domain": "example.com", "path": "/", "httpOnly": true, "expires": time.Now().Unix() + 3600},
	}}).OK()
	assert.JSONEq(t, `{"added":3}`, added.Text())
	assert.ElementsMatch(t, []string{"wide", "exact"}, cookieNames(browser, "url", "https://example.com/app/x"))
	assert.Equal(t, []string{"wide"}, cookieNames(browser, "url", "https://www.example.com/app"))
	assert.Equal(t, []string{"exact"}, cookieNames(browser, "url", "http://example.com/app"))
	assert.Empty(t, cookieNames(browser, "url", "https://www.example.com/apple"))

	for want, bad := range map[string]JSON{
		"cookies[1].sameSite": {"name": "b", "value": "2", "url": site.URL, "sameSite": "Sometimes"},
		"cookies[1].value":    {"name": "b", "url": site.URL},
		"cookies[1].url":      {"name": "b", "value": "2", "url": "file:///tmp"},
		"cookies[1].path":     {"name": "b", "value": "2", "domain": "example.com"},
		"cookies[1].name":     {"name": "b;", "value": "2", "url": site.URL},
	} {
		browser.Post("/cookies", JSON{"cookies": []JSON{{"name": "good", "value": "1", "url": site.URL}, bad}}).Invalid(want)
	}
	assert.NotContains(t, cookieNames(browser), "good")

	open(browser, page)
	assert.Equal(t, `"here=1"`, evaluate(browser, "localStorage.setItem('kept', 'välue'), document.cookie"))
	evaluate(browser, `document.cookie = "own=é😀; Secure; Partitioned; Path=/"; document.cookie = "more=日本; Path=/"`)
	harness.Eventually(t, "the page's cookie is stored", func() bool { return slices.Contains(cookieNames(browser), "more") })
	state := browser.Get("/storage-state").OK()

	twin := browser.Twin()
	twin.Post("/browse", JSON{"url": page, "storageState": state.Get("@this").Value()}).OK()
	assert.Equal(t, `[["here=1","more=日本","own=é😀"],"välue"]`, evaluate(twin, "[document.cookie.split('; ').sort(), localStorage.kept]"))

	assert.JSONEq(t, `{"cleared":true}`, browser.Delete("/cookies").OK().Text())
	assert.JSONEq(t, `{"cookies":[]}`, browser.Get("/cookies").OK().Text())
	assert.Len(t, cookieNames(twin), 5)
}

func TestMoreCookiesThanChromiumKeepsAreRefused(t *testing.T) {
	browser := harness.Shared(t).Browser(t)
	cookies := func(count, hosts int) (list []JSON) {
		for n := range count {
			list = append(list, JSON{"name": fmt.Sprint("c", n), "value": "", "url": fmt.Sprintf("http://h%d.test/", n%hosts)})
		}
		return list
	}
	browser.Post("/start", JSON{"storageState": JSON{"cookies": cookies(181, 1)}}).Invalid("h0.test")
	browser.Post("/cookies", JSON{"cookies": cookies(3301, 100)}).Invalid("3300")
	browser.Post("/cookies", JSON{"cookies": cookies(3300, 100)}).OK()
	browser.Post("/cookies", JSON{"cookies": cookies(2, 1)}).Invalid("3301")
	browser.Post("/cookies", JSON{"cookies": cookies(1, 1)}).OK() // It replaces one.
	assert.Equal(t, 3300, len(cookieNames(browser)))

	kept := harness.Shared(t).Browser(t)
	profile := fmt.Sprint("full-", kept.ID)
	kept.Post("/start", JSON{"profile": profile, "storageState": JSON{"cookies": cookies(180, 1)}}).OK()
	kept.Get("/stop").OK()
	kept.Post("/start", JSON{"profile": profile, "storageState": JSON{"cookies": cookies(181, 1)[180:]}}).Invalid("181")
	kept.Post("/start", JSON{"profile": profile}).OK()
	assert.Len(t, cookieNames(kept), 180)
}

func TestLogs(t *testing.T) { harness.OnEachRunningEngine(t, testLogs) }

func testLogs(t *testing.T, browser harness.API) {
	site := harness.NewSite(t)
	browser.Get("/start?stealth=false").OK()
	site.HandleFunc("/data", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("X-Auth-Token", "hush")
		fmt.Fprint(w, `{"n":1}`)
	})
	noisy := open(browser, site.Page("/noisy", `<link rel=icon href="data:,"><script>console.warn("look", {depth: 1}); throw new Error("uncaught")</script>`))
	quiet := open(browser, site.Page("/quiet", `<link rel=icon href="data:,">`))

	t.Run("console", func(t *testing.T) {
		browser := with(t, browser)
		harness.Eventually(t, "both lines are in", func() bool { return browser.Get("/console").Get("count").Int() >= 2 })
		log := browser.Get("/console").OK()
		assert.JSONEq(t, `[["warning","pageerror"],2,0,"available"]`, log.Get("[logs.#.type,count,dropped,capture]").Raw)
		assert.Regexp(t, `^look .*depth.*1`, log.Get("logs.0.text").Str)
		assert.Equal(t, noisy, log.Get("logs.0.tabId").Raw)
		assert.Contains(t, browser.Get("/console?type=pageerror").OK().Get("logs.0.text").Str, "uncaught")
		assert.Zero(t, browser.Get("/console", "tabId", quiet).OK().Get("count").Int())
		assert.Zero(t, browser.Get("/console", "since", "2999-01-01").OK().Get("count").Int())

		evaluate(browser, "for (let i = 0; i < 600; i++) console.log(i)")
		harness.Eventually(t, "every line is in", func() bool { return browser.Get("/console").Get("logs.499.text").Str == "599" })
		assert.JSONEq(t, `[500,102,"100"]`, browser.Get("/console?clear").OK().Get("[count,dropped,logs.0.text]").Raw)
		assert.JSONEq(t, `[[],0]`, browser.Get("/console").OK().Get("[logs,dropped]").Raw)
	})

	t.Run("network, bodies and HAR", func(t *testing.T) {
		browser := with(t, browser)
		evaluate(browser, "fetch('/data', {method: 'POST'}).then(response => response.text())")
		harness.Eventually(t, "the fetch is logged", func() bool { return browser.Get("/network", "tabId", quiet).Get("count").Int() == 2 })
		log := browser.Get("/network", "tabId", quiet).OK()
		assert.JSONEq(t, fmt.Sprintf(`[["GET","%[1]s/quiet",200,"document"],["POST","%[1]s/data",200,"fetch"]]`, site.URL),
			log.Get("logs.#.[method,url,status,resourceType]").Raw)
		assert.Equal(t, `{"n":1}`, browser.Get("/network/"+log.Get("logs.1.id").Raw+"/body").OK().Text())
		browser.Get("/network/9999/body").Fails(404, "NOT_FOUND")

		har := browser.Get("/har", "bodies", "true", "tabId", quiet).OK()
		assert.JSONEq(t, `["1.2","POST",200,"{\"n\":1}"]`,
			har.Get("[log.version,log.entries.1.request.method,log.entries.1.response.status,log.entries.1.response.content.text]").Raw)
		assert.NotContains(t, har.Text(), "hush")
	})
}

func TestDownloads(t *testing.T) { harness.OnEachRunningEngine(t, testDownloads) }

func testDownloads(t *testing.T, browser harness.API) {
	site := harness.NewSite(t)
	content := make([]byte, 3<<20)
	_, _ = rand.Read(content)
	site.HandleFunc("/report", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Disposition", `attachment; filename*=UTF-8''r%C3%A9sum%C3%A9.bin`)
		_, _ = w.Write(content)
	})

	for _, route := range []string{"/browse", "/screenshot", "/pdf"} {
		id := browser.Get(route, "url", site.URL+"/report").Fails(422, "NAVIGATION_IS_DOWNLOAD").Get("details.downloadId").Str
		file := browser.Get("/downloads/" + id).OK()
		assert.True(t, string(content) == file.Text(), "the bytes differ")
		assert.Contains(t, file.Header.Get("Content-Disposition"), "r%C3%A9sum%C3%A9")
		browser.Delete("/downloads/" + id).OK()
		browser.Get("/downloads/"+id).Fails(404, "NOT_FOUND")
	}

	tab := open(browser, site.Page("/blob", `<a id=link download="note.txt">Save</a><script>link.href = URL.createObjectURL(new Blob(["from a blob"]))</script>`))
	evaluate(browser, "document.querySelector('a').click()")
	harness.Eventually(t, "the blob is saved", func() bool { return browser.Get("/downloads").Get("downloads.0.state").Str == "completed" })
	listed := browser.Get("/downloads").OK()
	assert.JSONEq(t, `[["note.txt",11,`+tab+`]]`, listed.Get("downloads.#.[filename,size,tabId]").Raw)
	assert.Equal(t, "from a blob", browser.Get("/downloads/"+listed.Get("downloads.0.id").Str).OK().Text())
}
