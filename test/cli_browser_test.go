package test

import (
	"context"
	"image/png"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/troupe-project/troupe/test/harness"
)

const shopPage = `<title>Shop</title><body style="height: 3000px">
<a href="/pricing">Pricing</a> <a href="/pricing" target="_blank">Open aside</a> <a href="https://other.test/">Other</a> <a href="/notes.txt" download>Notes</a>
<h2 onmouseover="seen.push('hover')">Offers</h2>
<label>Email address <input id="email"></label> <label>Password <input id="password" type="password"></label>
<select aria-label="Size"><option>Small<option value="l">Large</select>
<label><input type="checkbox"> I accept the terms</label> <input type="file" id="file">
<button onclick="seen.push('first')">Delete</button> <button onclick="seen.push('second')">Delete</button>
<button ondblclick="seen.push('double')" oncontextmenu="seen.push('right'); return false">Item</button>
<button onclick="seen.push(confirm('Sure?'))">Ask</button>
<button onclick="setTimeout(() => document.body.append(Object.assign(document.createElement('button'), {textContent: 'Late arrival'})), 200)">Load</button>
<div style="position: fixed; top: 300px; left: 0; width: 50px; height: 50px" onclick="seen.push('place')"></div>
<p><button id="plain">Chosen</button> <button id="general">Wrong</button> <iframe srcdoc="<button>#General</button>"></iframe></p>
<ul><li>one<li>two<br>lines</ul><script>seen = []; console.log("ready")</script>`

// remoteCLI drives a browser of the shared server over TCP, from a home folder without a server.
func remoteCLI(t *testing.T, browser harness.API) (c harness.CLI, run func(...string) harness.Outcome) {
	c = harness.NewCLI(t).With("TROUPE_URL=" + harness.Shared(t).URL)
	return c, func(args ...string) harness.Outcome {
		return c.Browser(append([]string{"--browser-id", strconv.Itoa(browser.ID)}, args...)...)
	}
}

func TestBrowserFunctions(t *testing.T) {
	t.Parallel()
	browser, site := harness.Shared(t).Browser(t), harness.NewSite(t)
	shop := site.Page("/shop", shopPage)
	site.HandleFunc("/pricing", func(w http.ResponseWriter, _ *http.Request) {
		io.WriteString(w, "<title>Pricing</title>"+strings.Repeat(" ", 2000))
		w.(http.Flusher).Flush()
		time.Sleep(200 * time.Millisecond)
		io.WriteString(w, "Ten coins")
	})
	site.HandleFunc("/notes.txt", func(w http.ResponseWriter, _ *http.Request) { io.WriteString(w, "notes") })
	site.HandleFunc("/archive", func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Disposition", "attachment") })
	c, run := remoteCLI(t, browser)
	value := func(script string) string { return run("eval", script).OK() }

	// A page that the API opened is the command line's too.
	browser.Post("/browse", JSON{"url": shop, "isolation": "context"}).OK()
	require.Equal(t, "Shop", run("get_title").OK())
	require.Equal(t, "Navigated to "+shop+` ("Shop")`, run("go_to", strings.TrimPrefix(shop, "http://")).OK())

	// Reading.
	require.Contains(t, run("get_text").OK(), "Offers")
	require.Equal(t, site.URL+"/pricing\nhttps://other.test/\n"+site.URL+"/notes.txt", run("get_links_from_page").OK())
	require.Equal(t, "https://other.test/", run("get_links_from_page", "--domain_filter", "other.test").OK())
	require.Equal(t, "2", run("count_elements_by_selector", "li").OK())
	require.Equal(t, "two\nlines", run("get_element_text_by_selector", "li", "--index=1").OK())
	require.Equal(t, "one\ntwo lines", run("extract_data", "li").OK())
	require.Contains(t, run("get_console_logs").OK(), "log: ready")
	require.Contains(t, run("snapshot", "--search", "absent").OK(), `No line has the text "absent"`)
	run("get_element_text_by_selector", "li", "--index", "2").Fails(1, "no element matches")

	// Descriptions.
	unclear := run("click", "the delete button").Fails(1, "fits 2 elements", "nothing was done")
	run("click", regexp.MustCompile(`e\d+`).FindAllString(unclear.Stderr, 2)[1]).OK()
	require.Equal(t, `Clicked button "Delete"`, run("click", "first Delete").OK())
	require.Equal(t, `Clicked button "Chosen"`, run("click", "#plain").OK())
	require.Equal(t, `Clicked button "#General"`, run("click", "#general").OK(), "a name comes before a selector")
	run("hover", "Offers").OK()
	run("double_click", "Item").OK()
	run("right_click", "the item button").OK()
	run("mouse_click", "20", "320").OK()
	require.Contains(t, run("click", "Ask", "--dialog", "accept").OK(), `(confirm): "Sure?"`)
	run("click_element_by_selector", "button", "1").OK()
	require.Equal(t, `["second","first","hover","double","right","place",true,"second"]`, value("seen"))
	run("select_option", "the size dropdown", "Large").OK()
	run("check_checkbox", "the terms checkbox").OK()
	require.Equal(t, `["l",true]`, value(`[document.querySelector("select").value, document.querySelector("[type=checkbox]").checked]`))
	run("click", "Load").OK()
	run("wait_for_element", "the late arrival button").OK()
	run("wait_for_text", "Late arrival").OK()
	run("wait_for_text", "Never", "--timeout", "0.1").Fails(1, "did not appear")

	// Typing, and the guard on the focus.
	run("keyboard_press", "Control+a").Fails(1, "not editable", "--allow-non-editable")
	run("keyboard_press", "Backspace", "--allow-non-editable", "true").OK()
	run("fill", "the email field", "-5").OK()
	run("type_text_by_selector", "#email", "你好 a").OK()
	run("keyboard_type", "--", "--b!").OK()
	run("keyboard_press", "Backspace").OK()
	require.Equal(t, "-5你好 a--b", gjson.Get(run("get_focused_element").OK(), "value").Str)
	filled := c.Given("\uFEFFhunter 2\r\n").Browser("--browser-id", strconv.Itoa(browser.ID), "fill_text_by_selector", "#password", "--stdin").OK()
	require.NotContains(t, filled+run("get_focused_element").OK(), "hunter")
	require.Equal(t, "hunter 2", value("password.value"))
	run("scroll").OK()
	harness.Eventually(t, "it has scrolled", func() bool { return value("scrollY") == "600" })

	// Files are the caller's.
	require.NoError(t, os.WriteFile(filepath.Join(c.Dir, "read.js"), []byte("\uFEFFasync ({end}) => await file.files[0].text() + end;\r\n"), 0o600))
	run("upload_file_by_selector", "#file", "read.js").OK()
	require.Contains(t, run("run_page_script", "read.js", `{"end": "!"}`).OK(), "+ end;\r\n!")
	run("run_page_script", "missing.js").Fails(1, "missing.js")
	run("set_viewport", "500", "400").OK()
	saved, ok := strings.CutPrefix(run("take_screenshot", "--full-page").OK(), "Screenshot saved to: ")
	require.True(t, ok && strings.HasPrefix(saved, filepath.Join(c.Dir, ".tmp", "screenshots", "screenshot-")), saved)
	picture, err := os.Open(saved)
	require.NoError(t, err)
	defer picture.Close()
	size, err := png.DecodeConfig(picture)
	require.NoError(t, err)
	require.Greater(t, size.Height, 2999)
	// Reading it waits until the browser has it.
	value(`document.cookie = "cart=secret"; document.cookie`)
	require.Equal(t, "127.0.0.1\t/\tcart=<6 bytes>", run("cookies").OK())
	run("click", "Notes").OK()
	harness.Eventually(t, "the download is listed", func() bool { return strings.HasSuffix(run("list_downloads").OK(), `"notes.txt"`) })
	download := strings.Fields(run("list_downloads").OK())[0]
	run("go_to", site.URL+"/archive").Fails(1, "Next: troupe browser save_download ")
	for start, command := range map[string][]string{"%PDF": {"pdf"}, `{"cookies":[{"name":"cart"`: {"save_state"}, "notes": {"save_download", download}} {
		run(append(command, "out/file")...).OK()
		content, err := os.ReadFile(filepath.Join(c.Dir, "out", "file"))
		require.NoError(t, err)
		require.True(t, strings.HasPrefix(string(content), start), "%.40s", content)
	}
	run("go_to", "file://"+saved).Fails(2, "refused")

	// Pages.
	clicked := run("click", "Pricing").OK()
	require.Regexp(t, "still loading|Ten coins", clicked+run("get_text").OK(), "half a page is never taken for the whole")
	run("go_back").OK()
	run("click", "Open aside").OK()
	harness.Eventually(t, "the new page is listed", func() bool { return strings.Contains(run("list_pages").OK(), "/pricing") })
	run("switch_page", "9").Fails(1, "no page 9")
	run("switch_page", strconv.Itoa(strings.Count(run("list_pages").OK(), "\n"))).OK()
	run("wait_for_text", "Ten coins").OK()
	run("go_to", "127.0.0.1:1").Fails(1, "BrowserNavigationError (NAVIGATION_NETWORK_ERROR)")
	harness.Eventually(t, "the error page is shown", func() bool { return run("get_current_url").Stdout == "http://127.0.0.1:1/\n" })
	require.NotContains(t, run("go_forward").Fails(1, "no page in that direction").Stderr, "NETWORK")
	c.With("TROUPE_TOKEN=wrong").Browser("status").Fails(1, "TROUPE_TOKEN")
}

func TestNamedTabs(t *testing.T) {
	t.Parallel()
	browser, site := harness.Shared(t).Browser(t), harness.NewSite(t)
	page := site.Page("/page", `<title>Page</title>`)
	browser.Post("/start", JSON{"isolation": "context"}).OK()
	_, run := remoteCLI(t, browser)

	require.Equal(t, "scrape", run("tab", "open", "scrape", "--who", "alice", "--for", "scrape pricing", "--needs", "10m").OK())
	run("-t", "scrape", "go_to", page).OK()
	require.Regexp(t, `\[scrape\] \S+/page  who=alice  purpose='scrape pricing'  open \w+\n +last: go_to · .* ago\n.*\(\d+m left\) — leave it alone`, run("tab", "ls").OK())
	for _, command := range [][]string{{"-t", "scrape", "get_text"}, {"tab", "open", "scrape"}, {"tab", "close", "scrape"}, {"-t", "scrape", "go_to", page}} {
		run(append(command, "--who", "bob")...).Fails(4, "alice", "tab open")
	}
	run("-t", "nothing", "get_text").Fails(3, "tab ls")
	run("get_text").Fails(3, "go_to")

	// Over the API, nobody lands on a claimed tab by chance.
	require.Equal(t, "alice", browser.Get("/text").Fails(409, "TAB_CLAIMED").Get("details.claim.who").Str)
	browser.Get("/text", "tabId", browser.Get("/tabs").Get(`#(claim.name=="scrape").id`).String(), "who", "bob").Fails(409, "TAB_CLAIMED")
	browser.Get("/text", "tab", "scrape", "who", "alice").OK()

	// Of callers who race for a name, one gets it.
	var claims []<-chan harness.Reply
	for _, who := range []string{"a", "b", "c"} {
		claims = append(claims, harness.Async(func() harness.Reply { return browser.Post("/tab/open", JSON{"name": "prize", "who": who}) }))
	}
	require.ElementsMatch(t, []int{200, 409, 409}, []int{(<-claims[0]).Status, (<-claims[1]).Status, (<-claims[2]).Status})
	require.Len(t, browser.Get("/tabs").Get("@this").Array(), 2)

	// Calls on one tab queue, reads too, until their own deadline; other tabs run.
	stalled, arrived := site.Stall("/stall")
	_, slow := remoteCLI(t, browser)
	ctx, hangUp := context.WithCancel(t.Context())
	loading := harness.Async(func() harness.Reply { return browser.Until(ctx).Post("/browse", JSON{"tab": "scrape", "url": stalled}) })
	<-arrived
	queued := make(chan harness.Outcome, 1)
	go func() { queued <- slow("-t", "scrape", "get_title") }()
	harness.Eventually(t, "a read runs out of time in the queue, and not on its way there", func() bool {
		return browser.Do("GET", "/text?tab=scrape&inTurn", nil, "Troupe-Timeout-Ms", "50").Fails(504, "TIMEOUT").Get("details.phase").Str == "queue"
	})
	browser.Do("GET", "/tabs", nil, "Troupe-Timeout-Ms", "soon").Invalid("Troupe-Timeout-Ms")
	run("-t", "prize", "go_to", page).OK()
	require.Empty(t, queued)
	hangUp()
	<-loading
	require.Equal(t, "Page", (<-queued).OK())

	// An estimate that has run out frees the tab, and the last tab can be given up too.
	run("tab", "open", "scrape", "--who", "alice", "--needs", "1ms").OK()
	harness.Eventually(t, "the tab is free", func() bool { return strings.Contains(run("tab", "ls").OK(), "free for another agent to close") })
	run("tab", "close", "scrape", "--who", "bob").OK()
	run("-t", "prize", "close").OK()
	require.Equal(t, "Tabs (1):\n  (no name) about:blank", run("tab", "ls").OK())

	for option, value := range map[string]any{"executablePath": "/bin/true", "hostDesktop": JSON{"DISPLAY": ":0"}} {
		browser.Post("/restart", JSON{option: value}).Fails(403, "FORBIDDEN")
		harness.Shared(t).API(t).Post("/api/v1/browsers", JSON{option: value}).Fails(403, "FORBIDDEN")
	}
}
