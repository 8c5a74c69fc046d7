package chromium_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/internal/web"
)

func TestAServiceWorkerStopsAfterItsPagesAndComesBackTheSame(t *testing.T) {
	site := serve(t, map[string]string{
		"/": `<script>navigator.serviceWorker.register("/resting.js")</script>`,
		"/resting.js": `const seen = navigator.userAgent + Intl.DateTimeFormat().resolvedOptions().timeZone, run = Math.random();
			onfetch = e => e.respondWith(fetch("http://out.localhost:PORT/").then(() => " reached", () => " blocked").then(r => new Response(seen + r + "|" + run)))`,
	})
	b := full.get(t).isolate(t, driver.Settings{Identity: traveller, Rules: web.RequestRules{BlockURLs: []string{"*//out.*"}}})
	page := b.first()
	visit(t, page, site.at("a", "/"))
	eval[any](t, page, "navigator.serviceWorker.ready.then(() => {})")
	answer := func() (seen, run string) {
		visit(t, page, site.at("a", "/answered"))
		seen, run, _ = strings.Cut(eval[string](t, page, "document.body.innerText"), "|")
		return seen, run
	}
	first, firstRun := answer()
	assert.Equal(t, traveller.UserAgent+"Asia/Tokyo blocked", first)

	visit(t, page, "about:blank")
	client := clientOf(t, b)
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		var targets json.RawMessage
		assert.NoError(c, client.Call(within(t), "Target.getTargets", nil, &targets))
		assert.NotContains(c, string(targets), "resting.js")
	}, patience, 20*time.Millisecond)
	second, secondRun := answer()
	assert.Equal(t, first, second)
	assert.NotEqual(t, firstRun, secondRun)
}
