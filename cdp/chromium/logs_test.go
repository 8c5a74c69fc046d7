package chromium_test

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/web"
)

func lines(t *testing.T, b *browser, page driver.Page) (lines []string) {
	eval[any](t, page, `console.log("end")`)
	expect(t, b, page, func(e driver.Logged) bool { return e.Text == "end" })
	logged, _ := events[driver.Logged](b, page)
	for _, line := range logged[:len(logged)-1] {
		first, _, _ := strings.Cut(line.Text, "\n")
		lines = append(lines, line.Type+": "+first)
	}
	return lines
}

func TestConsoleWithoutStealthHasContentsAndErrorsInOrder(t *testing.T) {
	b := shell.get(t)
	page := b.open(t, `data:text/html,<script>
		const loop = {deep: {er: {list: [1, "two", new Map([[3, 4n]])]}}, get trap() { throw 1 }}; loop.loop = loop;
		console.log("object", loop, null, undefined, NaN);
		console.warn("after", 2);
		throw new TypeError("uncaught")</script><script>Promise.reject(new Error("unhandled"))</script>`)
	expect(t, b, page, func(e driver.Logged) bool { return strings.Contains(e.Text, "unhandled") })
	assert.Equal(t, []string{
		`log: object {deep: {er: {list: [1, "two", Map {3 => 4n}]}}, trap: [Getter], loop: [Circular]} null undefined NaN`,
		"warning: after 2", "pageerror: TypeError: uncaught", "pageerror: Error: unhandled",
	}, lines(t, b, page))
}

func TestConsoleHearsFramesWorkersAndTheBrowserOnceEach(t *testing.T) {
	site := serve(t, map[string]string{
		"/":          `<link rel=icon href="data:,"><iframe src="http://b.localhost:PORT/frame"></iframe><img src="/missing"><script>console.info("page", 1); new Worker("/worker.js")</script>`,
		"/frame":     `<script>console.error("frame")</script>`,
		"/worker.js": `console.warn("worker")`,
	})
	onBoth(t, func(t *testing.T, b *browser) {
		page := b.open(t, site.at("a", "/"))
		require.Eventually(t, func() bool { logged, _ := events[driver.Logged](b, page); return len(logged) >= 4 }, patience, time.Millisecond)
		assert.ElementsMatch(t, []string{
			"info: page 1", "error: frame", "warning: worker",
			"error: Failed to load resource: the server responded with a status of 404 (Not Found)",
		}, lines(t, b, page))
	})
}

func TestNetworkLogAndBodies(t *testing.T) {
	site := serve(t, map[string]string{
		"/": `<link rel=icon href="data:,"><iframe src="http://b.localhost:PORT/frame"></iframe><script>
			fetch("/moved", {method: "POST"}).then(r => r.text()); fetch("http://nowhere.invalid/").catch(() => {}); new Worker("/worker.js")</script>`,
		"/frame":     `<script src="/frame.js"></script>`,
		"/frame.js":  `// in a frame`,
		"/worker.js": `fetch("/from-worker").then(r => r.text())`, "/from-worker": "for a worker", "/data": "é data",
	})
	site.Handle("/moved", http.RedirectHandler("/data", http.StatusSeeOther))
	onBoth(t, func(t *testing.T, b *browser) {
		page := b.open(t, site.at("a", "/"))
		find := func(suffix string) web.Exchange {
			found, _ := expect(t, b, page, func(e driver.Exchanged) bool { return strings.HasSuffix(e.URL, suffix) })
			return found.Exchange
		}
		for suffix, want := range map[string]string{
			"/moved": "POST 303 fetch ", "/data": "GET 200 fetch ", "/frame": "GET 200 document ", "/worker.js": "GET 200 script ",
			"invalid/": "GET 0 fetch net::ERR_NAME_NOT_RESOLVED",
		} {
			e := find(suffix)
			assert.Equal(t, want, fmt.Sprintf("%s %d %s %s", e.Method, e.Status, e.ResourceType, e.Failure))
			assert.WithinDuration(t, time.Now(), e.Started, 5*time.Minute)
		}
		assert.Equal(t, "*", find("/data").ResponseHeaders["Access-Control-Allow-Origin"])
		for suffix, want := range map[string]string{"/data": "é data", "/frame.js": "// in a frame", "/from-worker": "for a worker"} {
			id := find(suffix).RequestID
			assert.EventuallyWithT(t, func(c *assert.CollectT) {
				body, err := page.ResponseBody(within(t), id)
				assert.NoError(c, err)
				assert.Equal(c, want, string(body))
			}, patience, 5*time.Millisecond)
		}
		_, err := page.ResponseBody(within(t), "unknown")
		assert.True(t, fault.NotFound.Is(err), err)
	})
}

func TestDownloadsAreSaved(t *testing.T) {
	content := strings.Repeat(rand.Text(), 10_000)
	site := serve(t, map[string]string{"/": `<a href="/file?popup" target="_blank">x</a>`})
	site.HandleFunc("/file", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Disposition", `attachment; filename="report.bin"`)
		fmt.Fprint(w, content)
	})
	check := func(t *testing.T, b *browser) {
		saved := func(id string) string {
			ended, _ := expect(t, b, nil, func(e driver.DownloadEnded) bool { return e.ID == id })
			file, err := os.ReadFile(ended.Path)
			require.NoError(t, err)
			assert.EqualValues(t, len(file), ended.Size)
			return string(file)
		}
		page := b.open(t, site.at("a", "/"))
		_, err := page.Navigate(within(t), driver.Destination{URL: site.at("a", "/file")}, web.Loaded)
		require.True(t, fault.NavigationIsDownload.Is(err), err)
		started, _ := expect[driver.DownloadStarted](t, b, page, nil)
		assert.Equal(t, driver.DownloadStarted{ID: fault.From(err).Details["downloadId"].(string), URL: site.at("a", "/file"), Filename: "report.bin"}, started)
		assert.True(t, content == saved(started.ID))

		eval[any](t, page, `Object.assign(document.createElement("a"), {href: URL.createObjectURL(new Blob(["made"])), download: "blob.txt"}).click()`)
		started, _ = expect(t, b, page, func(e driver.DownloadStarted) bool { return e.Filename == "blob.txt" })
		assert.Equal(t, "made", saved(started.ID))

		eval[any](t, page, `document.links[0].click()`)
		started, _ = expect(t, b, nil, func(e driver.DownloadStarted) bool { return strings.HasSuffix(e.URL, "?popup") })
		assert.True(t, content == saved(started.ID))
	}
	onBoth(t, func(t *testing.T, b *browser) {
		isolated := b.isolate(t, driver.Settings{DownloadDir: t.TempDir()})
		check(t, isolated)
		require.NoError(t, isolated.Close(within(t)))
		started, _ := events[driver.DownloadStarted](b, nil)
		assert.Empty(t, started, "the profile hears nothing of a neighbour's")
		check(t, b)
	})
}
