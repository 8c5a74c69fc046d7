package chromium_test

import (
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/internal/web"
)

func TestLocalFilesAreBlockedUnlessThePageIsAllowed(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(dir+"/page.html", []byte(`<title>private</title><script src="more.js"></script>`), 0o600))
	require.NoError(t, os.WriteFile(dir+"/more.js", []byte(`document.title += " script"`), 0o600))
	file := "file://" + dir + "/page.html"
	onBoth(t, func(t *testing.T, b *browser) {
		for _, page := range []driver.Page{b.open(t, ""), b.isolate(t, driver.Settings{}).first()} {
			for _, url := range []string{file, "FILE://localhost" + dir + "/page.html", "view-source:" + file, "file://" + dir} {
				_, err := page.Navigate(within(t), driver.Destination{URL: url}, web.Loaded)
				assert.ErrorContains(t, err, "ERR_BLOCKED_BY_CLIENT", url)
			}
			arrival, err := page.Navigate(within(t), driver.Destination{URL: file, AllowFile: true}, web.Loaded)
			require.NoError(t, err)
			assert.Equal(t, "private script", arrival.Title)
		}
		require.NoError(t, clientOf(t, b).Call(within(t), "Target.createTarget", map[string]any{"url": file + "?client"}, nil))
		navigated, page := expect(t, b, nil, func(e driver.Navigated) bool { return e.URL == file+"?client" })
		assert.NotEmpty(t, navigated.Failure)
		assert.NotContains(t, eval[string](t, page, "document.title"), "private")
		require.NoError(t, page.Close(within(t)))
	})
}

func TestOnlyAllowedDomainsAreReached(t *testing.T) {
	const attempts = `Promise.all(["in.a", "out"].flatMap(name => [
		fetch("http://" + name + ".localhost:PORT/ok").catch(() => {}),
		new Promise(r => new WebSocket("ws://" + name + ".localhost:PORT/socket").onclose = r),
	]))`
	site := serve(t, map[string]string{
		"/": `<iframe src="http://out.localhost:PORT/ok"></iframe><img src="/leave"><script>
			open("http://out.localhost:PORT/ok"); open("http://out.localhost:PORT/ok", "", "noopener");
			done = Promise.all([` + attempts + `,
				new Promise(r => new Worker("/worker.js").onmessage = r),
				new Promise(r => new SharedWorker("/shared.js").port.onmessage = r),
				navigator.serviceWorker.register("/service.js").then(() => navigator.serviceWorker.ready)])</script>`,
		"/worker.js":  attempts + `.then(() => postMessage(1))`,
		"/shared.js":  `onconnect = e => ` + attempts + `.then(() => e.ports[0].postMessage(1))`,
		"/service.js": `oninstall = e => e.waitUntil(` + attempts + `)`,
		"/ok":         "ok",
	})
	site.Handle("/leave", http.RedirectHandler(site.at("out", "/ok"), http.StatusFound))
	check := func(t *testing.T, b *browser) {
		visit(t, b.first(), site.at("a", "/"))
		eval[any](t, b.first(), "done.then(() => {})")
		_, err := b.first().Navigate(within(t), driver.Destination{URL: site.at("a", "/leave")}, web.Loaded)
		assert.ErrorContains(t, err, "allowDomains")
		asked := slices.Collect(maps.Keys(site.asked()))
		assert.Subset(t, asked, []string{"in.a/ok", "in.a/socket"})
		assert.NotContains(t, strings.Join(asked, " "), "out/")
	}
	rules := web.RequestRules{AllowDomains: []string{"a.localhost"}}
	check(t, full.get(t).isolate(t, driver.Settings{Rules: rules}))
	launch := shellLaunch(t)
	launch.Settings.Rules = rules
	check(t, own(t, launch))
}

func TestBlockedResourcesAndExtraHeaders(t *testing.T) {
	const load = `<img src="/image"><script src="/ads/a.js?v=1"></script><script src="/kept.js"></script>`
	site := serve(t, map[string]string{
		"/": load + `<iframe src="http://b.localhost:PORT/frame"></iframe><script>
			xhr = new XMLHttpRequest; xhr.open("GET", "/xhr"); xhr.send();
			done = Promise.all([new Promise(r => xhr.onloadend = r), fetch("/fetch").catch(() => {}), new Promise(r => new Worker("/worker.js").onmessage = r)])</script>`,
		"/frame": load, "/kept.js": "", "/worker.js": `fetch("/ads/a.js?v=2").catch(() => fetch("/kept.js?worker")).finally(() => postMessage(1))`,
	})
	for name, kinds := range map[string][]string{"few": {"image"}, "xhr": {"image", "xhr"}, "fetch": {"image", "fetch"}} {
		b := shell.get(t).isolate(t, driver.Settings{Rules: web.RequestRules{
			BlockResources: kinds, BlockURLs: []string{"*/ads/*.js?v=*"}, ExtraHeaders: map[string]string{"X-Team": "blue"},
		}})
		visit(t, b.first(), site.at(name, "/"))
		eval[any](t, b.first(), "done.then(() => {})")
		for _, kind := range []string{"xhr", "fetch"} {
			assert.Equal(t, kind != name, site.asked()[name+"/"+kind] != nil, "%s with %v blocked", kind, kinds)
		}
	}
	assert.Contains(t, site.asked(), "b/kept.js")
	for name, r := range site.asked() {
		assert.NotRegexp(t, "image|ads", name)
		assert.Equal(t, "blue", r.Header.Get("X-Team"), name)
	}
}

func TestBlockedURLsHoldForWebSockets(t *testing.T) {
	const attempts = `Promise.all(["out.localhost:PORT/", "a.localhost:PORT/ads/", "a.localhost:PORT/kept/"].map(address =>
		new Promise(r => new WebSocket("ws://" + address + self.constructor.name).onclose = r)))`
	site := serve(t, map[string]string{
		"/":          `<script>done = Promise.all([` + attempts + `, new Promise(r => new Worker("/worker.js").onmessage = r)])</script>`,
		"/worker.js": attempts + `.then(() => postMessage(1))`,
	})
	page := full.get(t).isolate(t, driver.Settings{Rules: web.RequestRules{BlockURLs: []string{"*//out.*", "*/ads/*"}}}).first()
	visit(t, page, site.at("a", "/"))
	assert.True(t, eval[bool](t, page, "done.then(() => navigator.onLine)"))
	asked := slices.Collect(maps.Keys(site.asked()))
	assert.Subset(t, asked, []string{"a/kept/Window", "a/kept/DedicatedWorkerGlobalScope"})
	assert.NotRegexp(t, "out/|/ads/", strings.Join(asked, " "))
}
