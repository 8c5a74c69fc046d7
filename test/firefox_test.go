package test

import (
	"fmt"
	"image/color"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe-project/troupe/test/harness"
)

func TestFirefoxRefusalsStartNothing(t *testing.T) {
	browser := harness.Shared(t).Firefox(t)
	for _, route := range []string{"/browse", "/screenshot", "/pdf"} {
		browser.Get(route, "url", "CHROME://browser/content/browser.xhtml").Invalid("a chrome URL on Chromium")
	}
	for name, value := range map[string]string{
		"chromiumVersion": "136", "extensions": "/tmp", "extensionsDir": "/tmp", "extensionsStoreIds": strings.Repeat("a", 32), "launchArguments": "--marionette",
	} {
		assert.Equal(t, name, browser.Get("/start", name, value).Invalid("Firefox").Get("details.parameter").Str)
	}
	assert.False(t, isRunning(browser))

	missing := harness.Start(t, "--firefox", "/nowhere/firefox").Firefox(t).Get("/start").Fails(500, "BROWSER_LAUNCH_ERROR")
	assert.Contains(t, missing.Get("error").Str, "set --firefox")
}

func TestFirefox(t *testing.T) {
	site, browser := harness.NewSite(t), harness.SharedFirefox(t)
	tab := open(browser, "about:blank")
	run := func(name string, test func(t *testing.T, browser harness.API)) {
		t.Run(name, func(t *testing.T) { test(t, with(t, browser)) })
	}
	show := func(browser harness.API, url string) harness.Reply {
		return browser.Get("/browse", "url", url, "tabId", tab)
	}

	run("has no stealth, no CDP and no chrome URLs", func(t *testing.T, browser harness.API) {
		assert.JSONEq(t, `["bidi","firefox",false,null]`, browser.Get("/start?stealth=true").OK().Get("[engine,browserName,stealth,webSocketDebuggerUrl]").Raw)
		assert.Equal(t, `[null,null]`, browser.Get("/devtools-url").OK().Get("[webSocketDebuggerUrl,devtoolsHttpUrl]").Raw)
		harness.Shared(t).At(t, "cdp", browser.ID, "").Get("/json/version").Fails(501, "NOT_SUPPORTED")
		browser.Firefox = false
		show(browser, "chrome://browser/content/browser.xhtml").Invalid("a chrome URL on Chromium")
	})

	run("pages reach no local file", func(t *testing.T, browser harness.API) {
		file := filepath.Join(t.TempDir(), "private.txt")
		require.NoError(t, os.WriteFile(file, []byte("hush"), 0o600))
		site.Handle("/redirect", http.RedirectHandler("file://"+file, http.StatusFound))
		show(browser, site.URL+"/redirect").Fails(502, "NAVIGATION_ERROR")
		show(browser, site.Page("/frame", `Outside<iframe src="file://`+file+`"></iframe>`)).OK()
		for _, world := range []string{"main", "isolated"} {
			for _, attempt := range []string{"location = %q", "void open(%q)", "fetch(%q).then(r => r.text())"} {
				browser.Post("/eval", JSON{"script": fmt.Sprintf(attempt, "file://"+file), "world": world}).Fails(422, "EVAL_ERROR")
			}
		}
		seen := browser.Get("/snapshot").OK().Text()
		assert.Contains(t, seen, "Outside")
		assert.NotContains(t, seen, "hush")
	})

	run("navigations that load no ordinary page", func(t *testing.T, browser harness.API) {
		site.HandleFunc("/locked", func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("WWW-Authenticate", `Basic realm="site"`)
			http.Error(w, "Locked", http.StatusUnauthorized)
		})
		site.HandleFunc("/empty", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) })
		assert.Equal(t, "401", show(browser, site.URL+"/locked").OK().Get("httpStatus").Raw)
		show(browser, site.URL+"/empty").Fails(502, "NAVIGATION_ERROR")
		stopped := site.Page("/stopped", "<title>Stopped</title><script>stop()</script>")
		assert.Equal(t, "Stopped", show(browser, stopped).OK().Get("title").Str)
		assert.Equal(t, "Stopped", show(browser, site.Page("/hop", `<script>location.replace("/stopped")</script>`)).OK().Get("title").Str)
		assert.Equal(t, stopped+"#part", show(browser, stopped+"#part").OK().Get("url").Str)
		assert.Equal(t, stopped, browser.Post("/back", nil).OK().Get("url").Str)
		show(browser, "data:text/html,<title>Data</title>").OK()
		browser.Post("/forward", nil).Fails(502, "NAVIGATION_ERROR")
	})

	run("a strict content policy stops no script", func(t *testing.T, browser harness.API) {
		show(browser, site.Page("/strict", `<meta http-equiv="Content-Security-Policy" content="default-src 'none'; require-trusted-types-for 'script'"><p>Text`)).OK()
		assert.Equal(t, "2", evaluate(browser, "await Promise.resolve(1 + 1)"))
		assert.Contains(t, browser.Get("/snapshot").OK().Text(), "Text")
	})

	run("a tab that is not in front gets focus events, and two clicks are no double click", func(t *testing.T, browser harness.API) {
		show(browser, site.Page("/focus", `<script>var heard = []</script><input onfocus="heard.push('focus')" onchange="heard.push('change')">
			<button onclick="heard.push(event.detail)">Go</button>`)).OK()
		open(browser, "about:blank")
		click := JSON{"action": "click", "target": css("button")}
		browser.Post("/batch", JSON{"tabId": tab, "timeoutMs": 30000, "steps": []JSON{{"action": "fill", "target": css("input"), "value": "x"}, click, click}}).OK()
		browser.Post("/tab/close", nil).OK()
		assert.Equal(t, `["focus","change",1,1]`, browser.Get("/eval", "script", "heard", "tabId", tab).OK().Get("result").Raw)
	})

	run("a page taller than one picture", func(t *testing.T, browser harness.API) {
		show(browser, site.Page("/tall", `<body style="margin:0"><div style="height:16990px"></div><div style="height:10px;background:red">`)).OK()
		picture, _ := decodeImage(t, browser.Get("/screenshot", "tabId", tab, "fullPage", "true").OK().Body)
		assert.Equal(t, 17000, picture.Bounds().Dy())
		assert.Equal(t, color.RGBA{255, 0, 0, 255}, color.RGBAModel.Convert(picture.At(9, 16995)))
	})

	run("a cookie that only Firefox refuses sets none", func(t *testing.T, browser harness.API) {
		cookie := func(name, value string) JSON { return JSON{"name": name, "value": value, "url": site.URL} }
		browser.Post("/cookies", JSON{"cookies": []JSON{cookie("kept", "old")}}).OK()
		browser.Post("/cookies", JSON{"cookies": []JSON{cookie("kept", "new"), cookie("other", "1"), merged(cookie("insecure", "1"), []JSON{{"sameSite": "None"}})}}).Invalid("none was set")
		assert.Equal(t, `[["kept","old"]]`, browser.Get("/cookies").OK().Get("cookies.#.[name,value]").Raw)
	})

	run("a cookie with a tab can be saved and restored", func(t *testing.T, browser harness.API) {
		browser.Delete("/cookies").OK()
		show(browser, site.Page("/tabbed", "")).OK()
		evaluate(browser, `document.cookie = "tabbed=a\tb"`)
		harness.Eventually(t, "the cookie is stored", func() bool { return len(cookieNames(browser)) == 1 })
		saved := browser.Get("/cookies").OK().Get("cookies")
		browser.Delete("/cookies").OK()
		browser.Post("/cookies", JSON{"cookies": saved.Value()}).OK()
		assert.Equal(t, "a\tb", browser.Get("/cookies").OK().Get("cookies.0.value").Str)
	})

	run("a partitioned cookie that is saved and restored is still one cookie", func(t *testing.T, browser harness.API) {
		browser.Delete("/cookies").OK()
		show(browser, strings.Replace(site.Page("/part", ""), site.URL, site.OtherURL, 1)).OK()
		const set = `document.cookie = "part=%s; Secure; Partitioned; SameSite=None; Path=/"; document.cookie`
		require.Equal(t, `"part=old"`, evaluate(browser, fmt.Sprintf(set, "old")))
		browser.Post("/cookies", JSON{"cookies": browser.Get("/cookies").OK().Get("cookies").Value()}).OK()
		show(browser, site.OtherURL+"/part").OK()
		assert.Equal(t, `"part=new"`, evaluate(browser, fmt.Sprintf(set, "new")))
	})

	run("a download outlives its tab", func(t *testing.T, browser harness.API) {
		half, resume := strings.Repeat("half", 50_000), make(chan struct{})
		site.HandleFunc("/slow.tar.gz", func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Disposition", "attachment")
			fmt.Fprint(w, half)
			select {
			case <-resume:
				fmt.Fprint(w, half)
			case <-r.Context().Done():
			}
		})
		id := browser.Get("/browse", "url", site.URL+"/slow.tar.gz").Fails(422, "NAVIGATION_IS_DOWNLOAD").Get("details.downloadId").Str
		close(resume)
		assert.True(t, half+half == browser.Get("/downloads/"+id).OK().Text(), "the bytes differ")
	})
}
