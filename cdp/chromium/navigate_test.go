package chromium_test

import (
	"context"
	"fmt"
	"net/http"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/web"
)

func TestNavigationReportsWhereItEnded(t *testing.T) {
	site := serve(t, map[string]string{
		"/home":   `<title>Home</title>`,
		"/bounce": `<script>location.replace("/home")</script><img src="/hang">`,
		"/bare":   `no title`,
	})
	site.HandleFunc("/hang", hang)
	site.Handle("/moved", http.RedirectHandler(site.at("b", "/home"), http.StatusFound))
	site.HandleFunc("/status/{code}", func(w http.ResponseWriter, r *http.Request) {
		code, _ := strconv.Atoi(r.PathValue("code"))
		w.Header().Set("WWW-Authenticate", "Basic")
		w.WriteHeader(code)
	})
	onBoth(t, func(t *testing.T, b *browser) {
		page := b.open(t, "")
		assert.Equal(t, driver.Arrival{URL: site.at("b", "/home"), Title: "Home", HTTPStatus: 200}, visit(t, page, site.at("a", "/moved")))
		assert.Equal(t, driver.Arrival{URL: site.at("b", "/home#x"), Title: "Home"}, visit(t, page, site.at("b", "/home#x")))
		navigated, _ := events[driver.Navigated](b, page)
		assert.Equal(t, []driver.Navigated{
			{URL: site.at("b", "/home"), RequestedURL: site.at("a", "/moved"), HTTPStatus: 200, ByDriver: true},
			{URL: site.at("b", "/home#x"), RequestedURL: site.at("b", "/home#x"), ByDriver: true},
		}, navigated)
		assert.Equal(t, site.at("b", "/home#x"), visit(t, page, site.at("b", "/home#x")).URL)

		assert.Equal(t, site.at("a", "/home"), visit(t, page, site.at("a", "/bounce")).URL)
		expect(t, b, page, func(n driver.Navigated) bool { return n.URL == site.at("a", "/home") && !n.ByDriver })
		assert.Empty(t, visit(t, page, site.at("a", "/bare")).Title)
		for _, code := range []int{401, 404, 500} {
			url := site.at("a", fmt.Sprint("/status/", code))
			arrival := visit(t, page, url)
			assert.Equal(t, []any{url, code}, []any{arrival.URL, arrival.HTTPStatus})
		}
		assert.Equal(t, driver.Arrival{URL: "data:text/html,<title>D</title>", Title: "D"}, visit(t, page, "data:text/html,<title>D</title>"))
		assert.Equal(t, driver.Arrival{URL: "about:blank"}, visit(t, page, "about:blank"))
		assert.Equal(t, driver.Arrival{URL: "about:blank"}, visit(t, b.open(t, ""), "about:blank"))
	})
}

func TestAFailedNavigationSaysWhyAndLeavesThePageUsable(t *testing.T) {
	site := serve(t, map[string]string{"/": `<title>Home</title>`, "/slow": `<img src="/hang">`})
	site.HandleFunc("/hang", hang)
	site.HandleFunc("/empty", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) })
	onBoth(t, func(t *testing.T, b *browser) {
		page := b.open(t, "")
		for url, reason := range map[string]string{"http://nowhere.invalid/": "ERR_NAME_NOT_RESOLVED", site.at("a", "/empty"): "ERR_ABORTED"} {
			_, err := page.Navigate(within(t), driver.Destination{URL: url}, web.Loaded)
			assert.True(t, fault.Navigation.Is(err), err)
			assert.ErrorContains(t, err, reason)
		}
		failed, _ := expect[driver.Navigated](t, b, page, nil)
		assert.Equal(t, "net::ERR_NAME_NOT_RESOLVED", failed.Failure)
		assert.Equal(t, "http://nowhere.invalid/", failed.URL)

		for _, path := range []string{"/hang", "/slow"} {
			_, err := page.Navigate(briefly(t), driver.Destination{URL: site.at("a", path)}, web.Loaded)
			assert.ErrorIs(t, err, context.DeadlineExceeded)
			awaitState(t, page, func(s driver.State) bool { return !s.Navigating })
		}
		_, err := page.Navigate(within(t), driver.Destination{URL: site.at("a", "/slow")}, web.DOMContentLoaded)
		require.NoError(t, err)
		state, _ := page.State()
		assert.Equal(t, web.DOMContentLoaded, state.Load)
		assert.Equal(t, "Home", visit(t, page, site.at("a", "/")).Title)
	})
}

func awaitState(t *testing.T, page driver.Page, done func(driver.State) bool) {
	t.Helper()
	for state, changed := page.State(); !done(state); state, changed = page.State() {
		select {
		case <-changed:
		case <-time.After(patience):
			require.FailNow(t, "the state stays", "%+v", state)
		}
	}
}

func TestBackForwardAndReload(t *testing.T) {
	site := serve(t, map[string]string{"/1": `<title>One</title>`, "/2": `<title>Two</title>`})
	onBoth(t, func(t *testing.T, b *browser) {
		page := b.open(t, site.at("a", "/1"))
		visit(t, page, site.at("b", "/2"))
		eval[any](t, page, `history.pushState(null, "", "?pushed")`)
		step := func(steps int) string {
			arrival, err := page.Navigate(within(t), driver.Destination{Steps: steps}, web.Loaded)
			require.NoError(t, err)
			return arrival.Title + " " + arrival.URL
		}
		assert.Equal(t, "Two "+site.at("b", "/2"), step(-1))
		assert.Equal(t, "One "+site.at("a", "/1"), step(-1))
		assert.Equal(t, "Two "+site.at("b", "/2?pushed"), step(2))
		eval[any](t, page, "window.mark = 1")
		assert.Equal(t, "Two "+site.at("b", "/2?pushed"), step(0))
		assert.Nil(t, eval[any](t, page, "window.mark"))
		_, err := page.Navigate(within(t), driver.Destination{Steps: 1}, web.Loaded)
		assert.True(t, fault.Navigation.Is(err), err)
	})
}

func TestATitleSetLaterIsHeard(t *testing.T) {
	onBoth(t, func(t *testing.T, b *browser) {
		page := b.open(t, "data:text/html,<title>Old</title>")
		for _, title := range []string{"New", "", "Newer"} {
			eval[any](t, page, `setTimeout(() => document.title = "`+title+`")`)
			awaitState(t, page, func(s driver.State) bool { return s.Title == title })
		}
		expect(t, b, page, func(e driver.Titled) bool { return e.Title == "Newer" })
	})
}

func TestANavigationThatLeadsNowhereEnds(t *testing.T) {
	site := serve(t, map[string]string{"/": `<img src="/hang">`})
	site.HandleFunc("/hang", hang)
	site.HandleFunc("/empty", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) })
	onBoth(t, func(t *testing.T, b *browser) {
		page := b.open(t, "")
		_, err := page.Navigate(within(t), driver.Destination{URL: site.at("a", "/")}, web.DOMContentLoaded)
		require.NoError(t, err)
		for _, script := range []string{
			`location = "/empty"`, `location = "#part"`, `location = "javascript:void 0"`, `location = "nosuchscheme:x"`, `location = "file:///"`,
			`location = "/hang"; stop()`, `navigation.onnavigate = e => e.intercept(); location = "/routed"`,
			`navigation.onnavigate = e => e.preventDefault(); location = "/prevented"`,
			`const form = document.body.appendChild(document.createElement("form")); form.action = "/prevented"; form.submit()`,
		} {
			eval[any](t, page, script)
			awaitState(t, page, func(s driver.State) bool { return !s.Navigating })
		}
	})
}
