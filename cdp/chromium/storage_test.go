package chromium_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe-project/troupe/cdp/chromium/chromiumtest"
	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/web"
)

func TestCookiesRoundTripAndAreSetAllOrNone(t *testing.T) {
	b := shell.get(t).isolate(t, driver.Settings{})
	cookies := []web.Cookie{
		{Name: "session", Value: "", Domain: "a.test", Path: "/", Expires: -1, SameSite: "Lax"},
		{Name: "kept", Value: "v", Domain: ".b.test", Path: "/p", Expires: float64(time.Now().Unix() + 1000), HTTPOnly: true, SameSite: "Strict"},
		{Name: "parted", Value: "v", Domain: "c.test", Path: "/", Expires: -1, Secure: true, SameSite: "None", PartitionKey: "https://top.test"},
	}
	require.NoError(t, b.SetCookies(within(t), cookies))
	for _, bad := range []web.Cookie{
		{Name: "__Host-x", Value: "v", Domain: ".a.test", Path: "/p"},
		{Name: "x", Value: "a;b", URL: "http://a.test/"},
		{Name: "x", Value: "v", URL: "http://a.test/", SameSite: "None"},
	} {
		err := b.SetCookies(within(t), []web.Cookie{{Name: "good", Value: "v", URL: "http://a.test/"}, bad})
		assert.True(t, fault.Validation.Is(err), "%+v: %v", bad, err)
	}
	got, err := b.Cookies(within(t))
	require.NoError(t, err)
	assert.ElementsMatch(t, cookies, got)
	require.NoError(t, b.ClearCookies(within(t)))
	got, err = b.Cookies(within(t))
	require.NoError(t, err)
	assert.Empty(t, got)
}

func TestStorageMovesBetweenSessionsOnlyWhenCarried(t *testing.T) {
	site := serve(t, map[string]string{"/": "page"})
	onBoth(t, func(t *testing.T, b *browser) {
		from, to := b.isolate(t, driver.Settings{}), b.isolate(t, driver.Settings{})
		visit(t, from.first(), site.at("a", "/"))
		eval[any](t, from.first(), `localStorage.k = "</script>\0é"; document.cookie = "c=1"`)
		visit(t, from.first(), site.at("b", "/"))
		stored, err := from.LocalStorage(within(t))
		require.NoError(t, err)
		require.Equal(t, []web.OriginStorage{{Origin: site.at("a", ""), LocalStorage: []web.StorageItem{{Name: "k", Value: "</script>\x00é"}}}}, stored)

		visit(t, to.first(), site.at("a", "/"))
		assert.Equal(t, "0", eval[string](t, to.first(), "localStorage.length + document.cookie"))
		stored = append(stored, web.OriginStorage{Origin: site.at("unvisited", ""), LocalStorage: []web.StorageItem{{Name: "key", Value: "v"}}})
		require.NoError(t, to.SetLocalStorage(within(t), stored))
		again, err := to.LocalStorage(within(t))
		require.NoError(t, err)
		assert.Equal(t, stored, again)
		assert.NotContains(t, fmt.Sprint(slices.Collect(maps.Keys(site.asked()))), "unvisited")
		opened, _ := events[driver.PageOpened](to, nil)
		assert.Len(t, opened, 1)

		require.NoError(t, to.Close(within(t)))
		_, err = to.first().Evaluate(within(t), "1", web.MainWorld)
		assert.True(t, fault.BrowserDisconnected.Is(err), err)
		_, err = to.NewPage(within(t))
		assert.True(t, fault.BrowserDisconnected.Is(err), err)
	})
}

func TestAProfileKeepsWhatWasSetJustBeforeClose(t *testing.T) {
	site := serve(t, map[string]string{"/": "page"})
	for _, launch := range []driver.Launch{chromiumtest.Launch(t.TempDir()), shellLaunch(t)} {
		b := own(t, launch)
		visit(t, b.first(), site.at("a", "/"))
		eval[any](t, b.first(), `localStorage.k = "stored"; document.cookie = "c=1; max-age=1000"`)
		b.process.Close(within(t))
		require.NoError(t, b.process.Wait())
		assertNothingLeft(t, launch)

		b = own(t, launch)
		stored, err := b.LocalStorage(within(t))
		require.NoError(t, err)
		assert.Len(t, stored, 1, "an origin of the last run is exported")
		visit(t, b.first(), site.at("a", "/"))
		assert.Equal(t, "stored c=1", eval[string](t, b.first(), `localStorage.k + " " + document.cookie`))
	}
}
