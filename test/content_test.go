package test

import (
	"bytes"
	"compress/zlib"
	"context"
	"encoding/base64"
	"fmt"
	"image"
	"image/color"
	_ "image/jpeg"
	_ "image/png"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe-project/troupe/test/harness"
)

func TestEval(t *testing.T) { harness.OnEachRunningEngine(t, testEval) }

func testEval(t *testing.T, browser harness.API) {
	site := harness.NewSite(t)
	home := site.Page("/home", "<title>Home</title><script>var pageGlobal = 7</script>")
	tab := open(browser, home)

	t.Run("every way to send a script", func(t *testing.T) {
		browser := with(t, browser)
		encoded := base64.StdEncoding.EncodeToString([]byte("document.title"))
		for _, reply := range []harness.Reply{
			browser.Get("/eval", "script", "document.title"),
			browser.Get("/eval", "scriptBase64", encoded),
			browser.Get("/eval", "script", encoded, "scriptBase64", "true"),
			browser.Post("/eval", "document.title"),
			browser.Post("/eval", "{ const name = document.title; name }"),
			browser.Post("/eval", JSON{"script": "async () => document.title"}),
		} {
			assert.JSONEq(t, `{"result":"Home"}`, reply.OK().Text())
		}
		assert.JSONEq(t, `{}`, browser.Post("/eval", "undefined").OK().Text())
		assert.JSONEq(t, `{"result":null}`, browser.Post("/eval", "null").OK().Text())
	})

	t.Run("stealth chooses the default world", func(t *testing.T) {
		browser := with(t, browser)
		// Firefox has no stealth.
		assert.Equal(t, harness.PerEngine(browser, `"undefined"`, `"number"`), evaluate(browser, "typeof pageGlobal"))
		assert.Equal(t, "undefined", browser.Get("/eval", "script", "typeof pageGlobal", "world", "isolated").OK().Get("result").Str)
		assert.Equal(t, "7", browser.Get("/eval", "script", "pageGlobal", "world", "main").OK().Get("result").Raw)
	})

	t.Run("errors", func(t *testing.T) {
		browser := with(t, browser)
		thrown := browser.Post("/eval", "throw new RangeError('too far')").Fails(422, "EVAL_ERROR")
		assert.JSONEq(t, `["Script error: RangeError: too far","RangeError","too far"]`, thrown.Get("[error,details.name,details.message]").Raw)
		rejected := browser.Post("/eval", "Promise.reject(new Error('x'.repeat(5000)))").Fails(422, "EVAL_ERROR")
		assert.Len(t, rejected.Get("details.message").Str, 1000)
		browser.Post("/eval", "1n").Fails(422, "RESULT_NOT_SERIALIZABLE")
		browser.Post("/eval", "(() => { const o = {}; o.o = o; return o })()").Fails(422, "RESULT_NOT_SERIALIZABLE")
		browser.Post("/eval", "new Promise(() => { location.reload() })").Fails(409, "PAGE_NAVIGATED")
		browser.Get("/browse", "url", home, "tabId", tab).OK()
	})

	t.Run("a large script goes in and a large value comes out", func(t *testing.T) {
		text := strings.Repeat("é<\"", 1<<20)
		reply := with(t, browser).Post("/eval", JSON{"script": "`" + text + "`.repeat(2)"}).OK()
		assert.True(t, reply.Get("result").Str == text+text)
	})

	t.Run("a script is stopped at its limit", func(t *testing.T) {
		browser := with(t, browser)
		late := browser.Post("/eval", JSON{"script": "while (true) {}", "timeoutMs": 200}).Fails(504, "TIMEOUT")
		// Firefox can stop a script only by closing its tab.
		assert.JSONEq(t, `["evaluate",true]`, late.Get("details.[phase,"+harness.PerEngine(browser, "terminated", "tabClosed")+"]").Raw)
		assert.Equal(t, !browser.Firefox, browser.Get("/tabs").OK().Get("#(id=="+tab+")").Exists())
		assert.Equal(t, "2", evaluate(browser, "1 + 1"))
	})

	t.Run("a script is stopped when its caller hangs up", func(t *testing.T) {
		browser := with(t, browser)
		open(browser, home)
		running := make(chan struct{})
		site.HandleFunc("/running", func(http.ResponseWriter, *http.Request) { close(running) })
		ctx, hangUp := context.WithCancel(t.Context())
		script := "const x = new XMLHttpRequest(); x.open('GET', '/running', false); x.send(); while (true) {}"
		abandoned := harness.Async(func() harness.Reply { return browser.Until(ctx).Post("/eval", script) })
		<-running
		hangUp()
		<-abandoned
		// Well short of the 30 s after which the script would be stopped anyway.
		harness.Eventually(t, "the page answers", func() bool { return browser.Get("/eval", "script", "1", "timeoutMs", "15000").Status == 200 })
	})
}

func decodeImage(t *testing.T, data []byte) (image.Image, string) {
	t.Helper()
	picture, format, err := image.Decode(bytes.NewReader(data))
	require.NoError(t, err)
	return picture, format
}

// inflated returns a PDF followed by its compressed streams, where Firefox keeps its objects.
func inflated(pdf []byte) []byte {
	all := bytes.NewBuffer(bytes.Clone(pdf))
	for stream := range bytes.SplitSeq(pdf, []byte("stream\n")) {
		if content, err := zlib.NewReader(bytes.NewReader(stream)); err == nil {
			_, _ = all.ReadFrom(content)
		}
	}
	return all.Bytes()
}

func TestContent(t *testing.T) { harness.OnEachRunningEngine(t, testContent) }

func testContent(t *testing.T, browser harness.API) {
	site := harness.NewSite(t)
	// The Firefox is running already.
	browser.Post(harness.PerEngine(browser, "/start", "/viewport"), JSON{"viewport": JSON{"width": 400, "height": 300}}).OK()
	prose := strings.Repeat("A sentence of the article, long enough to count as content. ", 12)
	article := open(browser, site.Page("/article", `<title>Article</title><nav><a href="/menu">Menu</a></nav>
		<article><h1>Heading</h1><p>`+prose+`<p>See <a href="/next">the <b>next</b> page</a>, 1 &lt; 2.<p hidden>Hidden
		<table><tr><th>A<th>B<tr><td>1<td>2</table><div id=host></div></article>
		<script>host.attachShadow({mode: "open"}).innerHTML = "<p>In shadow</p>"</script>`))

	t.Run("HTML and text cannot run in the caller's browser", func(t *testing.T) {
		browser := with(t, browser)
		html := browser.Get("/html").OK()
		assert.True(t, strings.HasPrefix(html.Text(), "<!DOCTYPE html><html><head><title>Article"), html.Text())
		assert.Contains(t, html.Header.Get("Content-Security-Policy"), "sandbox")
		text := browser.Get("/text").OK()
		assert.Equal(t, "text/plain; charset=utf-8", text.Header.Get("Content-Type"))
		assert.Contains(t, text.Text(), "See the next page, 1 < 2.")
		assert.NotContains(t, text.Text(), "Hidden")
	})

	t.Run("Markdown", func(t *testing.T) {
		browser := with(t, browser)
		whole := browser.Get("/text?format=markdown").OK().Text()
		for _, part := range []string{"[Menu](" + site.URL + "/menu)", "# Heading", "[the **next** page](" + site.URL + "/next)", "| 1 | 2 |", "In shadow"} {
			assert.Contains(t, whole, part)
		}
		assert.NotContains(t, whole, "Hidden")
		for _, format := range []string{"markdown", "text"} {
			main := browser.Get("/text", "format", format, "mainContent", "true").OK().Text()
			assert.Contains(t, main, "A sentence of the article")
			assert.NotContains(t, main, "Menu")
		}
	})

	t.Run("screenshots", func(t *testing.T) {
		browser := with(t, browser)
		red := open(browser, site.Page("/red", `<body style="margin:0;background:red;height:900px">`))
		open(browser, site.Page("/blue", `<body style="background:blue">`))

		picture, format := decodeImage(t, browser.Get("/screenshot", "tabId", red).OK().Body)
		assert.Equal(t, "png", format)
		assert.Equal(t, image.Pt(400, 300), picture.Bounds().Size())
		assert.Equal(t, color.RGBA{255, 0, 0, 255}, color.RGBAModel.Convert(picture.At(9, 9)))

		picture, format = decodeImage(t, browser.Get("/screenshot", "url", site.URL+"/red", "fullPage", "true", "format", "jpeg", "quality", "0").OK().Body)
		assert.Equal(t, "jpeg", format)
		assert.Equal(t, 900, picture.Bounds().Dy())

		data, err := base64.StdEncoding.DecodeString(browser.Get("/screenshot?format=base64").OK().Get("data").Str)
		require.NoError(t, err)
		_, format = decodeImage(t, data)
		assert.Equal(t, "png", format)
	})

	t.Run("PDF", func(t *testing.T) {
		browser := with(t, browser)
		pageSize := func(query ...string) string {
			document := browser.Get("/pdf", append(query, "tabId", article)...).OK()
			assert.Equal(t, "application/pdf", document.Header.Get("Content-Type"))
			box := regexp.MustCompile(`/MediaBox \[ ?0 0 (\d+)\S* (\d+)`).FindSubmatch(inflated(document.Body))
			require.NotNil(t, box)
			return fmt.Sprintf("%sx%s", box[1], box[2])
		}
		assert.Equal(t, "612x792", pageSize())
		assert.Equal(t, "1008x612", pageSize("format", "legal", "landscape", "true", "printBackground", "true", "margin", `{"top":"1cm","left":20}`))
		assert.Equal(t, "612x792", pageSize("pageRanges", "1, 3-4"))
		browser.Get("/pdf", "tabId", article, "pageRanges", "50").Invalid("pageRanges")
	})

	t.Run("viewport", func(t *testing.T) {
		browser := with(t, browser)
		assert.JSONEq(t, fmt.Sprintf(`{"viewport":{"width":400,"height":300},"source":%q,"tabs":4,"converged":true}`,
			harness.PerEngine(browser, "options", "runtime")), browser.Get("/viewport").OK().Text())
		changed := browser.Post("/viewport", JSON{"viewport": JSON{"width": 640, "height": 480, "deviceScaleFactor": 2}}).OK()
		assert.JSONEq(t, `["runtime",true]`, changed.Get("[source,converged]").Raw)
		const size = "[innerWidth, innerHeight, devicePixelRatio]"
		assert.Equal(t, "[640,480,2]", browser.Get("/eval", "script", size, "tabId", article).OK().Get("result").Raw)
		open(browser, site.URL+"/blue")
		assert.Equal(t, "[640,480,2]", evaluate(browser, size))
		assert.Equal(t, "640", browser.Get("/metadata").OK().Get("viewport.width").Raw)
		browser.Post("/viewport", JSON{"viewport": nil}).Fails(harness.PerEngine(browser, 409, 501), harness.PerEngine(browser, "REQUIRES_RESTART", "NOT_SUPPORTED"))
	})
}

func TestRealDocumentationPage(t *testing.T) {
	harness.OnEachRunningEngine(t, testRealDocumentationPage)
}

func testRealDocumentationPage(t *testing.T, browser harness.API) {
	site := harness.NewSite(t)
	site.Handle("/", http.FileServer(http.Dir("/usr/share/doc/python3/html")))
	assert.Contains(t, browser.Get("/browse", "url", site.URL+"/library/json.html").OK().Get("title").Str, "JSON encoder and decoder")
	markdown := browser.Get("/text?format=markdown&mainContent=true").OK().Text()
	assert.Contains(t, markdown, "## Basic Usage")
	assert.Contains(t, markdown, ">>> import json\n")
	assert.NotContains(t, markdown, "Report a Bug")
}

func TestBadParametersAreNamedAndStartNothing(t *testing.T) {
	browser := harness.Shared(t).Browser(t)
	for route, want := range map[string]string{
		"/browse": "Missing required parameter: url",
		"/browse?url=about:blank&timeoutMs=30001":       "timeoutMs must be 1 to 30000",
		"/browse?url=about:blank&waitUntil=networkidle": "waitUntil must be one of",
		"/eval":                                                  "Missing required parameter: script",
		"/eval?script=1&timeoutMs=0":                             "timeoutMs",
		"/eval?scriptBase64=!!":                                  "scriptBase64",
		"/screenshot?format=gif":                                 "format",
		"/screenshot?format=png&format=png":                      "format is given 2 times",
		"/screenshot?quality=101":                                "quality",
		"/screenshot?fullPage=maybe":                             "fullPage",
		"/pdf?format=B5":                                         "format",
		"/pdf?margin=1furlong":                                   "margin",
		"/pdf?margin=9in":                                        "margin leaves no room",
		"/pdf?landscape=2":                                       "landscape",
		"/pdf?printBackground=x":                                 "printBackground",
		"/console?since=yesterday":                               "since",
		"/network?clear=x":                                       "clear",
		"/cookies?url=example.com":                               "url",
		"/start?locale=not_a_locale":                             "locale",
		"/start?timezoneId=Mars/Olympus":                         "timezoneId",
		"/start?geolocation=null":                                "geolocation must be a JSON object",
		`/start?geolocation={"latitude":91,"longitude":0}`:       "geolocation.latitude",
		`/start?noViewport=true&viewport={"width":9,"height":9}`: "noViewport",
		"/start?proxyServer=ftp://localhost":                     "proxyServer",
		"/start?browser=opera":                                   "browser",
		"/start?browser=firefox&useRemoteDebuggingPort=true":     "useRemoteDebuggingPort",
		"/start?profile=../up":                                   "profile",
		"/start?fingerprintId=unknown":                           `fingerprintId "unknown"`,
		"/start?chromiumVersion=newest":                          "chromiumVersion",
		"/start?launchArguments=--remote-debugging-port=0":       "launchArguments",
		"/start?extensions=/nowhere":                             "extensions needs a window",
		"/start?showBrowser=true&extensionsDir=/nowhere":         "extensionsDir",
		"/start?blockResources=pictures":                         "blockResources[0]",
	} {
		browser.Get(route).Invalid(want)
	}
	browser.Post("/browse", `{"url": "about:blank",}`).Invalid("not valid JSON")
	browser.Post("/eval", `{"script": "1"`).Invalid("not valid JSON")
	browser.Post("/browse", `["about:blank"]`).Invalid("must be a JSON object")
	browser.Post("/browse", JSON{"url": "about:blank", "userAgent": strings.Repeat("x", 96<<10)}).Invalid("over the limit")
	browser.Post("/viewport", JSON{}).Invalid("Missing required parameter: viewport")
	browser.Get("/metadata?start=false").Fails(404, "NOT_FOUND")
}
