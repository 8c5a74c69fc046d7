package test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/fasthttp/websocket"
	"github.com/go-rod/rod"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe-project/troupe/test/harness"
)

func TestCDPWithPlaywrightAndPuppeteer(t *testing.T) {
	server, site := harness.Shared(t), harness.NewSite(t)
	browser := server.Browser(t)
	site.Page("/frame", "framed")
	site.Page("/form", `<label>Name <input></label><iframe src="`+site.OtherURL+`/frame"></iframe>
		<button id=choose onclick="chosen = Object.assign(document.createElement('input'), {type: 'file'}); chosen.click()">Choose</button>
		<a id=attachment href=/attachment>Attachment</a> <a id=blob download=blob.txt>Blob</a>
		<script>blob.href = URL.createObjectURL(new Blob(['blob bytes'])); console.log('form loaded')</script>`)
	site.HandleFunc("/attachment", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Disposition", "attachment; filename=attachment.txt")
		io.WriteString(w, "attachment bytes")
	})

	ctx, cancel := context.WithTimeout(t.Context(), 2*harness.Patience)
	defer cancel()
	node := exec.CommandContext(ctx, "node", "testdata/cdp/clients.mjs")
	node.Env = append(os.Environ(), "CDP="+cdpOf(server, browser).Base, "API="+browser.Base, "SITE="+site.URL, "TOKEN="+harness.Token)
	output, err := node.CombinedOutput()
	require.NoError(t, err, "%s", output)
}

func TestCDP(t *testing.T) {
	server, site := harness.Shared(t), harness.NewSite(t)
	browser := server.Browser(t)
	cdp := cdpOf(server, browser)
	hello := site.Page("/hello", "<title>Hello</title><h1 id=greeting>Hello there</h1><input type=file>")
	pageSocket := func(t *testing.T) *cdpClient {
		return dialCDP(t, with(t, cdp).Get("/json/list").OK().Get("0.webSocketDebuggerUrl").Str)
	}

	t.Run("refused requests start nothing", func(t *testing.T) {
		cdp := with(t, cdp)
		for _, path := range []string{"/json%2Fversion", "/json/%2e%2e/x", "/json%5Cversion"} {
			cdp.Get(path).Fails(400, "CDP_BAD_PATH")
		}
		cdp.Do("GET", "/json/version", nil, "Authorization", "").Fails(401, "UNAUTHORIZED")
		cdp.Get("/frontend/wrong/inspector.html").Fails(401, "UNAUTHORIZED")
		cdp.Get("/devtools/browser/any").Invalid("WebSocket")
		cdp.Do("PUT", "/json/new?file:///etc/hostname", nil).Invalid("file")
		cdp.Get("/json/version", "start", "false").Fails(404, "NOT_FOUND")
		with(t, browser).Get("/devtools-url").Fails(404, "NOT_FOUND")
	})

	t.Run("rod starts the instance by connecting", func(t *testing.T) {
		client := rod.New().ControlURL(strings.Replace(cdp.Base, "http", "ws", 1) + "?token=" + harness.Token).NoDefaultDevice().Timeout(harness.Patience)
		require.NoError(t, rod.Try(func() {
			page := client.MustConnect().MustPage(hello)
			assert.Equal(t, "Hello there", page.MustElement("h1").MustText())
			page.MustClose()
			client.MustClose()
		}))
		assert.True(t, with(t, browser).Get("/metadata", "start", "false").OK().Get("stealth").Bool())
	})

	t.Run("discovery gives URLs that work for the caller", func(t *testing.T) {
		cdp := with(t, cdp)
		version := cdp.Get("/json/version/").OK()
		assert.Contains(t, version.Get("Browser").Str, "Chrome/")
		assert.Equal(t, with(t, browser).Get("/devtools-url").OK().Get("webSocketDebuggerUrl").Str, version.Get("webSocketDebuggerUrl").Str)
		assert.True(t, cdp.Get("/json/protocol").OK().Get(`domains.#(domain=="Runtime").commands.#(name=="evaluate")`).Exists())

		origin, _ := url.Parse(server.URL)
		front := httptest.NewTLSServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(origin)
			r.SetXForwarded()
		}})
		defer front.Close()
		response, err := front.Client().Get(fmt.Sprintf("%s/cdp-%d/json/version?token=%s", front.URL, cdp.ID, harness.Token))
		require.NoError(t, err)
		defer response.Body.Close()
		body, _ := io.ReadAll(response.Body)
		advertised := harness.Reply{Body: body}.Get("webSocketDebuggerUrl").Str
		require.Contains(t, advertised, "wss://"+front.Listener.Addr().String())
		dialer := websocket.Dialer{TLSClientConfig: front.Client().Transport.(*http.Transport).TLSClientConfig}
		socket, _, err := dialer.Dial(advertised, nil)
		require.NoError(t, err)
		defer socket.Close()
		assert.Equal(t, version.Get("Browser").Str, (&cdpClient{Conn: socket, t: t}).call("Browser.getVersion", nil).Get("result.product").Str)
	})

	t.Run("a page has an endpoint of its own, which ends with it", func(t *testing.T) {
		cdp := with(t, cdp)
		target := cdp.Do("PUT", "/json/new?"+hello, nil).OK()
		id := target.Get("id").Str
		page := dialCDP(t, target.Get("webSocketDebuggerUrl").Str)
		harness.Eventually(t, "the page has loaded", func() bool {
			return page.call("Runtime.evaluate", JSON{"expression": "document.title"}).Get("result.result.value").Str == "Hello"
		})
		cdp.Get("/json/activate/" + id).OK()
		assert.Equal(t, id, cdp.Get("/json").OK().Get("0.id").Str)
		cdp.Get("/json/close/" + id).OK()
		assert.Equal(t, websocket.CloseError{Code: 1000}, page.ending())
		cdp.Get("/json/close/none").Fails(404, "NOT_FOUND")
		_, response, _ := websocket.DefaultDialer.Dial(strings.Replace(cdp.Base, "http", "ws", 1)+"/devtools/page/none?token="+harness.Token, nil)
		assert.Equal(t, 404, response.StatusCode)
	})

	t.Run("a client cannot use another's session, and survives its own mistakes", func(t *testing.T) {
		first, second := dialCDP(t, cdp.Base), dialCDP(t, cdp.Base+"/devtools/browser/old-guid")
		target := with(t, cdp).Get("/json/list").OK().Get("0.id").Str
		session := first.call("Target.attachToTarget", JSON{"targetId": target, "flatten": true}).Get("result.sessionId").Str
		assert.Equal(t, session, first.callIn(session, "Page.enable", nil).Get("sessionId").Str)
		assert.EqualValues(t, -32001, second.callIn(session, "Page.enable", nil).Get("error.code").Int())
		assert.EqualValues(t, -32601, second.call("No.such", nil).Get("error.code").Int())
		second.WriteMessage(websocket.TextMessage, []byte("{\x00"))
		assert.EqualValues(t, -32700, second.until("error").Get("error.code").Int())
		assert.Equal(t, "{}", second.call("Browser.close", nil).Get("result").Raw)
		assert.Equal(t, websocket.CloseError{Code: 1000}, second.ending())
		assert.True(t, first.call("Browser.getVersion", nil).Get("result").Exists())
	})

	t.Run("local files stay out of reach", func(t *testing.T) {
		browser := with(t, browser)
		open(browser, hello)
		page, secret := pageSocket(t), filepath.Join(server.Home, "token")
		input := page.call("Runtime.evaluate", JSON{"expression": "document.querySelector('input')"}).Get("result.result.objectId").Str
		uploaded := with(t, cdp).Post("/files?name=a.txt", "uploaded").OK().Get("path").Str
		with(t, cdp).Post("/files?name=../a.txt", "").Invalid("name")
		for _, path := range []string{secret, uploaded + "/../../../../token"} {
			assert.Contains(t, page.call("DOM.setFileInputFiles", JSON{"objectId": input, "files": []string{path}}).Get("error.message").Str, "--allow-file-urls")
		}
		self := page.call("Target.getTargetInfo", nil).Get("result.targetInfo.targetId").Str
		nested := page.call("Target.attachToTarget", JSON{"targetId": self}).Get("result.sessionId").Str
		page.WriteJSON(JSON{"id": 0, "method": "Target.sendMessageToTarget", "params": JSON{
			"sessionId": nested, "message": `{"id":7,"method":"Runtime.evaluate","params":{"expression":"6*7"}}`,
		}})
		assert.Contains(t, page.until("params.message").Get("params.message").Str, `"value":42`)
		for method, params := range map[string]JSON{
			"Page.navigate":              {"url": " view-source:FILE://" + secret},
			"Target.createTarget":        {"url": "file://" + secret},
			"Input.dispatchDragEvent":    {"type": "drop", "x": 1, "y": 1, "data": JSON{"files": []string{secret}}},
			"Extensions.loadUnpacked":    {"path": server.Home},
			"Target.sendMessageToTarget": {"sessionId": nested, "message": `{"id":1,"method":"DOM.setFileInputFiles","params":{"files":["` + secret + `"]}}`},
		} {
			assert.Contains(t, page.call(method, params).Get("error.message").Str, "--allow-file-urls", method)
		}

		elsewhere := t.TempDir()
		page.call("Page.setDownloadBehavior", JSON{"behavior": "allow", "downloadPath": elsewhere})
		evaluate(browser, `Object.assign(document.createElement('a'), {href: 'data:,x', download: 'x.txt'}).click()`)
		harness.Eventually(t, "the download is kept", func() bool { return browser.Get("/downloads").Get("downloads.0.state").Str == "completed" })
		assert.NoFileExists(t, filepath.Join(elsewhere, "x.txt"))
	})

	t.Run("big messages pass whole, and one too big fails its sender alone", func(t *testing.T) {
		page, greedy := pageSocket(t), pageSocket(t)
		// One text frame of 100 MiB with a zero mask: the library would mask it byte by byte.
		greedy.NetConn().Write([]byte{0x81, 0xff, 0, 0, 0, 0, 0x06, 0x40, 0, 0, 0, 0, 0, 0})
		greedy.NetConn().Write(make([]byte, 100<<20))
		assert.Equal(t, 1009, greedy.ending().Code)
		page.WriteMessage(websocket.TextMessage,
			[]byte(`{"id":1,"method":"Runtime.evaluate","params":{"expression":"'`+strings.Repeat("x", 2<<20)+`'.repeat(25)"}}`))
		_, reply, err := page.ReadMessage()
		require.NoError(t, err)
		assert.Equal(t, 50<<20, bytes.Count(reply, []byte("x")))
	})

	t.Run("a dialog that a client leaves behind is dismissed", func(t *testing.T) {
		page := pageSocket(t)
		page.call("Page.enable", nil)
		page.WriteJSON(JSON{"id": 9, "method": "Runtime.evaluate", "params": JSON{"expression": "document.title = confirm('?')"}})
		page.until("params.hasBrowserHandler")
		page.Close()
		harness.Eventually(t, "the page runs on", func() bool { return with(t, cdp).Get("/json/list").OK().Get(`#(title=="false")`).Exists() })
	})

	t.Run("a background tab still has the focus after a client has left", func(t *testing.T) {
		browser := with(t, browser)
		tab := open(browser, hello)
		page := pageSocket(t)
		open(browser, hello)
		page.call("Emulation.setFocusEmulationEnabled", JSON{"enabled": true})
		page.call("Emulation.setEmulatedMedia", JSON{"media": "print"})
		page.Close()
		holds := func(script string) func() bool {
			return func() bool { return browser.Get("/eval", "tabId", tab, "script", script).OK().Get("result").Bool() }
		}
		harness.Eventually(t, "the client's overrides are gone", holds("matchMedia('screen').matches"))
		harness.Eventually(t, "the tab has the focus", holds("document.hasFocus()"))
	})

	t.Run("DevTools shows the page, offline", func(t *testing.T) {
		browser := with(t, browser)
		browser.Post("/viewport", JSON{"viewport": JSON{"width": 800, "height": 500}}).OK() // less to draw
		inspected := open(browser, hello)
		link := with(t, cdp).Get("/json/list", "token", harness.Token).OK().Get("0.devtoolsFrontendUrl").Str
		assert.Contains(t, with(t, cdp).Get(strings.TrimPrefix(link, cdp.Base)).OK().Text(), "<title>DevTools</title>")
		tabs := browser.Get("/tabs").Get("#").Int()
		browser.Get("/browse", "url", cdp.Base+"/?token="+harness.Token, "active", "false").OK()
		const filled = `(function text(node) {
			return (node.data ?? '') + [...node.childNodes, node.shadowRoot, node.contentDocument].filter(Boolean).map(text).join('')
		})(document).includes('Hello there')`
		viewer := browser.Get("/tabs").Get("@reverse.0.id").Raw
		harness.Eventually(t, "the Elements panel is filled", func() bool {
			return browser.Get("/eval", "tabId", viewer, "script", filled).OK().Get("result").Bool()
		})
		assert.Equal(t, tabs+1, browser.Get("/tabs").Get("#").Int(), "the page that reads the files is no tab")
		with(t, cdp).Get(strings.TrimPrefix(link, cdp.Base)).OK()
		client := dialCDP(t, cdp.Base)
		reader := client.call("Target.getTargets", nil).Get(`result.targetInfos.#(url%"devtools:*").targetId`).Str
		require.NotEmpty(t, reader)
		session := client.call("Target.attachToTarget", JSON{"targetId": reader, "flatten": true}).Get("result.sessionId").Str
		assert.EqualValues(t, -32001, client.callIn(session, "Runtime.enable", nil).Get("error.code").Int(), "nor is it for clients")
		browser.Post("/tab/close", JSON{"tabId": inspected}).OK()
		with(t, cdp).Get(strings.TrimPrefix(link, cdp.Base)).Fails(404, "NOT_FOUND")
	})

	t.Run("the instance outlives its last page", func(t *testing.T) {
		browser := with(t, browser)
		generation := browser.Get("/metadata").OK().Get("instanceGeneration").Str
		for _, id := range with(t, cdp).Get("/json/list").OK().Get(`#(type=="page")#.id`).Array() {
			with(t, cdp).Get("/json/close/" + id.Str).OK()
		}
		harness.Eventually(t, "no tab is left", func() bool { return browser.Get("/tabs").OK().Get("#").Int() == 0 })
		browser.Get("/browse", "url", hello, "instanceGeneration", generation).OK()
	})

	t.Run("the close frame says what happened, and the URL outlives it", func(t *testing.T) {
		browser := with(t, browser)
		client := dialCDP(t, cdp.Base)
		syscall.Kill(int(browser.Get("/metadata").OK().Get("pid").Int()), syscall.SIGKILL)
		assert.Equal(t, websocket.CloseError{Code: 1011, Text: "browser exited"}, client.ending())

		client = dialCDP(t, cdp.Base)
		browser.Get("/stop").OK()
		assert.Equal(t, websocket.CloseError{Code: 1001, Text: "instance stopped"}, client.ending())

		client = dialCDP(t, cdp.Base)
		browser.Get("/restart", "useRemoteDebuggingPort", "false").OK()
		assert.Equal(t, websocket.CloseError{Code: 1001, Text: "instance restarting"}, client.ending())
		with(t, cdp).Get("/json/version").Fails(501, "NOT_SUPPORTED")
		assert.Equal(t, "null", browser.Get("/devtools-url").OK().Get("webSocketDebuggerUrl").Raw)
	})
}

func TestAnOpenCDPConnectionCountsAsUse(t *testing.T) {
	server := harness.Start(t, "--instance-max-age=300ms", "--cleanup-interval=50ms", "--allow-file-urls")
	running := func(id int) bool {
		return server.API(t).Get("/api/v1/browsers").OK().Get(fmt.Sprintf(`browsers.#(browser_id=="%d")`, id)).Exists()
	}
	held := dialCDP(t, server.URL+"/cdp-1")
	dialCDP(t, server.URL+"/cdp-2").Close()
	harness.Eventually(t, "the instance that was left is stopped", func() bool { return !running(2) })
	assert.True(t, held.call("Target.createTarget", JSON{"url": "file://" + server.Home}).Get("result").Exists(), "the flag lifts the rule on files")

	server.Signal(syscall.SIGTERM)
	assert.Equal(t, websocket.CloseError{Code: 1001, Text: "server shutting down"}, held.ending())
}
