package test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe-project/troupe/test/harness"
)

// open loads a URL in a new tab, and returns the tab's id.
func open(browser harness.API, url string) string {
	browser.T.Helper()
	return browser.Get("/browse", "url", url).OK().Get("tabId").Raw
}

// evaluate returns a script's value in the active tab, as JSON.
func evaluate(browser harness.API, script string) string {
	browser.T.Helper()
	return browser.Post("/eval", JSON{"script": script}).OK().Get("result").Raw
}

// with returns the same routes, for a subtest.
func with(t *testing.T, api harness.API) harness.API {
	api.T = t
	return api
}

func TestBrowse(t *testing.T) { harness.OnEachEngine(t, testBrowse) }

func testBrowse(t *testing.T, browser harness.API) {
	server, site := harness.Shared(t), harness.NewSite(t)
	first, second := site.Page("/first", "<title>First</title>"), site.Page("/second", "<title>Second</title>")

	t.Run("starts the instance and opens a tab", func(t *testing.T) {
		browser := with(t, browser)
		page := browser.Post("/api/v1/browser/browse", JSON{"url": first}).OK()
		assert.JSONEq(t, fmt.Sprintf(`[2, %q, %q, "First", 200, true, false]`, first, first),
			page.Get("[tabId,url,requestedUrl,title,httpStatus,created,reused]").Raw)
		assert.JSONEq(t, fmt.Sprintf(`{"id":2,"url":%q,"title":"First","isActive":true}`, first), browser.Get("/tabs").OK().Get("1").Raw)
	})

	t.Run("reuses a named tab, and moves through its history", func(t *testing.T) {
		browser := with(t, browser)
		page := browser.Get("/browse", "url", second, "tabId", "2").OK()
		assert.Equal(t, `[2,false,true]`, page.Get("[tabId,created,reused]").Raw)
		assert.Equal(t, "First", browser.Post("/back", nil).OK().Get("title").Str)
		assert.Equal(t, "Second", browser.Post("/forward", nil).OK().Get("title").Str)
		evaluate(browser, "document.title = 'Changed'")
		assert.Equal(t, "Second", browser.Post("/reload", nil).OK().Get("title").Str)
	})

	t.Run("onlyIfNotExists matches any spelling", func(t *testing.T) {
		browser := with(t, browser)
		spelled := strings.Replace(second, "http://", "HTTP://", 1)
		assert.Equal(t, `[2,true]`, browser.Get("/browse", "url", spelled, "onlyIfNotExists", "").OK().Get("[tabId,reused]").Raw)
		assert.Equal(t, "2", browser.Get("/browse", "url", second+"?a=1", "onlyIfNotExists", "1", "ignoreGetParameters", "true").OK().Get("tabId").Raw)
		other := browser.Get("/browse", "url", second+"?a=1", "onlyIfNotExists", "true", "active", "false").OK()
		assert.True(t, other.Get("created").Bool())
		assert.Equal(t, "2", browser.Get("/tabs").OK().Get("#(isActive==true).id").Raw)
	})

	t.Run("secrets in URLs are shown nowhere", func(t *testing.T) {
		browser := with(t, browser)
		site.Page("/landing", `<script>console.log("at " + location.href)</script>`)
		site.Handle("/login", http.RedirectHandler("/landing?code=hush1&page=2#access_token=hush2", http.StatusFound))
		page := browser.Get("/browse", "url", strings.Replace(site.URL, "//", "//user:hush3@", 1)+"/login?state=hush4").OK()
		assert.Equal(t, site.URL+"/landing?code=REDACTED&page=2#access_token=REDACTED", page.Get("url").Str)
		assert.Equal(t, site.URL+"/login?state=REDACTED", page.Get("requestedUrl").Str)
		assert.NotContains(t, page.Text(), "hush")
		for _, route := range []string{"/tabs", "/metadata", "/network", "/console", "/har", fmt.Sprint("/history?browser_id=", browser.ID)} {
			harness.Eventually(t, route+" has the URL", func() bool { return strings.Contains(browser.Get(route).OK().Text(), "code=REDACTED") })
			assert.NotContains(t, browser.Get(route).OK().Text(), "hush", route)
		}
	})

	t.Run("a site's 404 is a page, and a refused connection an error that leaves no tab", func(t *testing.T) {
		browser := with(t, browser)
		assert.Equal(t, "404", browser.Get("/browse", "url", site.URL+"/missing").OK().Get("httpStatus").Raw)
		before := browser.Get("/tabs").OK().Text()
		browser.Get("/browse", "url", "http://127.0.0.1:2/").Fails(502, "NAVIGATION_ERROR")
		browser.Get("/screenshot", "url", "http://unknown.invalid/", "tabId", "1").Fails(502, "NAVIGATION_ERROR")
		browser.Get("/browse", "url", "about:blank", "tabId", "1", "active", "false").OK()
		assert.Equal(t, before, browser.Get("/tabs").OK().Text())
	})

	t.Run("waitUntil and timeoutMs", func(t *testing.T) {
		browser := with(t, browser)
		site.Stall("/never.png")
		slow := site.Page("/slow", `<title>Slow</title><img src="/never.png">`)
		assert.Equal(t, "Slow", browser.Get("/browse", "url", slow, "waitUntil", "domcontentloaded").OK().Get("title").Str)
		assert.Equal(t, slow, browser.Get("/browse", "url", slow, "waitUntil", "commit").OK().Get("url").Str)
		late := browser.Get("/browse", "url", slow, "timeoutMs", "300").Fails(504, "TIMEOUT")
		assert.Equal(t, "navigation", late.Get("details.phase").Str)
	})

	t.Run("a tab has one controller", func(t *testing.T) {
		browser := with(t, browser)
		never, arrived := site.Stall("/never")
		tab := open(browser, first)
		timeouts := func() int { return strings.Count(server.Log(), fmt.Sprintf("id=%d status=504", browser.ID)) }
		harness.Eventually(t, "the earlier timeout is logged", func() bool { return timeouts() == 1 })
		ctx, hangUp := context.WithCancel(t.Context())
		stuck := harness.Async(func() harness.Reply { return browser.Until(ctx).Get("/browse", "url", never, "tabId", tab) })
		<-arrived
		busy := browser.Get("/browse", "url", second, "tabId", tab).Fails(409, "TAB_BUSY")
		assert.Equal(t, "browse", busy.Get("details.operation").Str)
		queued := harness.Async(func() harness.Reply { return browser.Get("/browse", "url", second, "tabId", tab, "queue", "true") })
		open(browser, first)

		hangUp()
		require.Error(t, (<-stuck).Err)
		assert.Equal(t, "Second", (<-queued).OK().Get("title").Str)
		assert.Equal(t, 1, timeouts(), "the hang-up must free the gate, not the navigation's deadline")
	})

	t.Run("a dialog during load is dismissed and reported", func(t *testing.T) {
		page := with(t, browser).Get("/browse", "url", site.Page("/alert", `<script>alert("Hello")</script><title>After</title>`)).OK()
		assert.Equal(t, "After", page.Get("title").Str)
		assert.JSONEq(t, `[{"type":"alert","message":"Hello"}]`, page.Get("dialogs").Raw)
	})

	t.Run("unknown and malformed tabs", func(t *testing.T) {
		browser := with(t, browser)
		for _, route := range []string{"/html", "/text", "/screenshot", "/pdf", "/console", "/network", "/eval?script=1", "/browse?url=about:blank"} {
			route += map[bool]string{true: "&", false: "?"}[strings.Contains(route, "?")]
			missing := browser.Get(route+"tabId=99999").Fails(404, "TAB_NOT_FOUND")
			assert.Equal(t, "1", missing.Get("details.tabs.0.id").Raw)
			browser.Get(route + "tabId=abc").Invalid("tabId")
		}
		browser.Post("/tab/close", JSON{"tabId": 99999}).Fails(404, "TAB_NOT_FOUND")
		browser.Post("/tab/close", JSON{"tabId": 1.5}).Invalid("tabId")
	})

	t.Run("tabs close, but not the last, and ids are not reused", func(t *testing.T) {
		browser := with(t, browser)
		ids := browser.Get("/tabs").OK().Get("#.id").Array()
		for at, id := range ids[1:] {
			closed := browser.Post("/tab/close", JSON{"tabId": id.Raw}).OK()
			assert.JSONEq(t, fmt.Sprintf(`{"closed":%s,"remaining":%d}`, id.Raw, len(ids)-at-1), closed.Text())
		}
		browser.Post("/tab/close", nil).Invalid("last open tab")
		assert.Equal(t, fmt.Sprint(ids[len(ids)-1].Int()+1), open(browser, first))
	})

	t.Run("a popup is a tab, with its first load in history", func(t *testing.T) {
		browser := with(t, browser)
		evaluate(browser, fmt.Sprintf("void window.open(%q)", site.Page("/popup", "<title>Popup</title>")))
		harness.Eventually(t, "the popup is listed", func() bool { return browser.Get("/tabs").Get(`#(title=="Popup")`).Exists() })
		harness.Eventually(t, "its visit is recorded", func() bool {
			visits := browser.Get("/history", "browser_id", fmt.Sprint(browser.ID), "limit", "2").OK()
			return visits.Get("entries.#.[title,source,httpStatus]").Raw == `[["Popup","page",200],["First","api",200]]`
		})
		harness.Eventually(t, "its request is logged", func() bool { return strings.Contains(browser.Get("/network").OK().Text(), "/popup") })
	})
}

func TestRefusedURLStartsNothing(t *testing.T) {
	browser := harness.Shared(t).Browser(t)
	for _, route := range []string{"/browse", "/screenshot", "/pdf"} {
		for _, url := range []string{
			"file:///etc/hostname", " FILE:/etc/hostname", "fi\tle:///etc/hostname", "view-source:http://localhost/",
			"javascript:1", "blob:http://localhost/1", "about:reader?url=file:///etc/hostname", "ftp://localhost/",
		} {
			browser.Get(route, "url", url, "tabId", "99999").Invalid("file and other local schemes are refused")
		}
		for _, url := range []string{"/etc/hostname", "example.com", ""} {
			browser.Get(route, "url", url).Invalid("url must be an absolute URL")
		}
		browser.Post(route, JSON{"url": 5}).Invalid("url must be a string")
	}
	browser.Get("/metadata?start=false").Fails(404, "NOT_FOUND")
}
