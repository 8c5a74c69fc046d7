package chromium_test

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/troupe-project/troupe/cdp/chromium/chromiumtest"
	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/internal/web"
)

// witnessSite has every kind of script report, as its first act, who it is.
func witnessSite(t *testing.T) (s *site, reports func() map[string]map[string]any) {
	const witness = `const seen = {
			agent: navigator.userAgent, language: navigator.language, platform: navigator.userAgentData.platform,
			brands: navigator.userAgentData.brands.map(b => b.brand + " " + b.version).join(),
			locale: Intl.DateTimeFormat().resolvedOptions().locale, zone: Intl.DateTimeFormat().resolvedOptions().timeZone,
		};
		fetch("/report/" + location.search.slice(1) + "?" + encodeURIComponent(JSON.stringify(seen)));`
	s = serve(t, map[string]string{
		"/": `<script src="/witness.js"></script><iframe src="http://b.localhost:PORT/leaf?frame"></iframe><script>
			new Worker("/worker.js?worker"); new SharedWorker("/shared.js?shared"); navigator.serviceWorker.register("/service.js?service");
			open("/leaf?popup"); open("http://c.localhost:PORT/leaf?unrelated", "", "noopener")</script>`,
		"/leaf":       "<script>" + witness + "</script>",
		"/witness.js": witness, "/worker.js": witness, "/shared.js": witness, "/service.js": witness,
	})
	s.HandleFunc("/report/", func(http.ResponseWriter, *http.Request) {})
	return s, func() map[string]map[string]any {
		all := map[string]map[string]any{}
		require.EventuallyWithT(t, func(c *assert.CollectT) {
			for name, r := range s.asked() {
				if _, who, ok := strings.Cut(name, "/report/"); ok {
					for query := range r.URL.Query() {
						all[who], _ = gjson.Parse(query).Value().(map[string]any)
					}
				}
			}
			assert.ElementsMatch(c, []string{"page", "frame", "worker", "shared", "service", "popup", "unrelated"}, slices.Collect(maps.Keys(all)))
		}, patience, 5*time.Millisecond)
		return all
	}
}

var traveller = web.Identity{
	UserAgent:   "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/136.0.0.0 Safari/537.36",
	Locale:      "de-CH",
	TimezoneID:  "Asia/Tokyo",
	Geolocation: &web.Geolocation{Latitude: 35.5, Longitude: 139.5},
}

func TestIdentityHoldsEverywhereFromTheFirstScript(t *testing.T) {
	check := func(t *testing.T, b *browser) {
		site, reports := witnessSite(t)
		visit(t, b.first(), site.at("a", "/?page"))
		for who, seen := range reports() {
			assert.Equal(t, map[string]any{
				"agent": traveller.UserAgent, "language": "de-CH", "locale": "de-CH", "zone": "Asia/Tokyo",
				"platform": "Windows", "brands": "Chromium 136,Google Chrome 136,Not.A/Brand 99",
			}, seen, who)
		}
		for name, r := range site.asked() {
			assert.Equal(t, traveller.UserAgent, r.UserAgent(), name)
			assert.Equal(t, "de-CH,de;q=0.9", r.Header.Get("Accept-Language"), name)
		}
		assert.Equal(t, `"Windows"`, site.asked()["a/"].Header.Get("Sec-CH-UA-Platform"))
		assert.Equal(t, 35.5, eval[float64](t, b.first(), `new Promise((r, f) => navigator.geolocation.getCurrentPosition(p => r(p.coords.latitude), f))`))
		assert.Equal(t, traveller, b.Identity())
	}
	t.Run("isolated", func(t *testing.T) {
		onBoth(t, func(t *testing.T, b *browser) { check(t, b.isolate(t, driver.Settings{Identity: traveller})) })
	})
	t.Run("profile", func(t *testing.T) {
		launch := chromiumtest.Launch(t.TempDir())
		launch.Settings.Identity = traveller
		check(t, own(t, launch))
	})
}

func TestAPopupKeepsItsClockWhenItsOpenerCloses(t *testing.T) {
	b := shell.get(t).isolate(t, driver.Settings{Identity: traveller})
	eval[any](t, b.first(), "void open()")
	_, popup := expect(t, b, nil, func(e driver.PageOpened) bool { return e.Opener != nil })
	require.NoError(t, b.first().Close(within(t)))
	assert.Equal(t, "de-CH Asia/Tokyo", eval[string](t, popup, "const o = Intl.DateTimeFormat().resolvedOptions(); o.locale + ' ' + o.timeZone"))
}

func TestStealthShowsNoSignOfAutomation(t *testing.T) {
	b := full.get(t)
	site, reports := witnessSite(t)
	page := b.open(t, site.at("a", "/?page"))
	for who, seen := range reports() {
		assert.NotContains(t, fmt.Sprint(seen), "Headless", who)
		assert.Equal(t, b.Identity().UserAgent, seen["agent"], who)
		assert.Equal(t, b.Identity().Locale, seen["language"], who)
		assert.Equal(t, b.Identity().TimezoneID, seen["zone"], who)
	}
	for name, r := range site.asked() {
		assert.NotContains(t, fmt.Sprint(r.Header), "Headless", name)
	}
	ask[int](t, page.MainFrame(), "count")
	assert.False(t, eval[bool](t, page, "navigator.webdriver"))
	assert.NotEmpty(t, eval[string](t, page, `navigator.userAgentData.getHighEntropyValues(["uaFullVersion"]).then(v => v.uaFullVersion)`))
	assert.Empty(t, eval[[]string](t, page, `const fresh = document.body.appendChild(document.createElement("iframe")).contentWindow;
		Object.getOwnPropertyNames(window).filter(name => !(name in fresh) && isNaN(name))`))

	wide := b.isolate(t, driver.Settings{Viewport: &web.Viewport{Width: 1000, Height: 700}}).first()
	visit(t, wide, "data:text/html,")
	assert.True(t, eval[bool](t, wide, "outerWidth >= innerWidth && screen.width >= outerWidth"))

	// With Runtime enabled, the browser looks into what is logged.
	const watched = `let touched = false;
		console.debug(Object.create(new Proxy({}, {ownKeys() { touched = true; return [] }})));
		Error.prepareStackTrace = () => { touched = true };
		console.debug(new Error());
		touched`
	assert.False(t, eval[bool](t, page, watched))
	assert.True(t, eval[bool](t, shell.get(t).open(t, ""), watched), "the check can fail")
}
