package firefox

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"go.uber.org/goleak"

	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/cdp/pagestate"
	"github.com/troupe-project/troupe/cdp/proxy/proxytest"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/web"
)

// TestWhatTheAPICannotReach covers what the end-to-end tests, which run on both engines, cannot.
func TestWhatTheAPICannotReach(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<!doctype html><title>Site</title>") }))
	defer site.Close()
	browser, err := Launch(ctx, driver.Launch{
		Executable: "firefox", ProfileDir: t.TempDir(), Headless: true, Preferences: []string{"network.dns.disabled=true"},
		Settings: driver.Settings{Proxy: web.Proxy{Server: proxytest.Start(t, "http", site.URL), Username: proxytest.Username, Password: proxytest.Password}},
	})
	require.NoError(t, err)
	defer browser.Close(ctx)
	opened := make(chan driver.Page, 10)
	observe := func(page driver.Page, event driver.Event) {
		if _, ok := event.(driver.PageOpened); ok {
			opened <- page
		}
	}
	session, err := browser.Attach(ctx, observe)
	require.NoError(t, err)
	first := (<-opened).(*page)

	t.Run("a local file is left at once, unless the page was sent there", func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "private.html")
		require.NoError(t, os.WriteFile(path, []byte("<title>hush</title>"), 0o600))
		_, err := first.Navigate(ctx, driver.Destination{URL: "file://" + path}, web.Loaded)
		require.ErrorIs(t, err, errLocalFile)

		// As when a person types the address, in a tab of their own.
		_, err = session.NewPage(ctx)
		require.NoError(t, err)
		theirs := (<-opened).(*page)
		defer theirs.Close(ctx)
		_ = theirs.call(ctx, "browsingContext.navigate", object{"context": theirs.id, "url": "file://" + path}, nil)
		title, _ := theirs.Evaluate(ctx, "document.title", web.MainWorld)
		assert.NotContains(t, string(title), "hush")
		_, err = theirs.state.Await(ctx, func(s driver.State) bool { return s.URL == pagestate.Blank && s.Document > 0 && !s.Navigating })
		require.NoError(t, err)

		arrival, err := first.Navigate(ctx, driver.Destination{URL: "file://" + path, AllowFile: true}, web.Loaded)
		require.NoError(t, err)
		assert.Equal(t, "hush", arrival.Title)
	})

	t.Run("an HTTP proxy gets its password", func(t *testing.T) {
		arrival, err := first.Navigate(ctx, driver.Destination{URL: "http://only-the-proxy-knows.test/"}, web.Loaded)
		require.NoError(t, err)
		assert.Equal(t, "Site", arrival.Title)
	})

	t.Run("a script that outlives its time in the last page leaves a blank one", func(t *testing.T) {
		brief, cancel := context.WithTimeout(ctx, 100*time.Millisecond)
		defer cancel()
		_, err := first.Evaluate(brief, "while (true) {}", web.MainWorld)
		require.True(t, fault.Timeout.Is(err), err)
		_, err = (<-opened).Evaluate(ctx, "1", web.MainWorld)
		assert.NoError(t, err)
	})
}

func TestMain(m *testing.M) {
	const reaper = "github.com/troupe-project/troupe/internal/child.init.func1."
	goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction(reaper+"1"), goleak.IgnoreAnyFunction(reaper+"2"))
}

func TestALaunchForgetsTheLastOnesPreferences(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, writePreferences(dir, parsePreferences([]string{"proxy.port=8080", "agent=a\t\"b\\t\"", "on=true", "code=007"})))
	given, err := os.ReadFile(filepath.Join(dir, "user.js"))
	require.NoError(t, err)
	assert.Equal(t, []string{
		`user_pref("agent","a\x09\"b\\t\"");`, `user_pref("code","007");`, `user_pref("on",true);`, `user_pref("proxy.port",8080);`, "",
	}, strings.Split(string(given), "\n"))

	const own = "// Saved\nuser_pref(\"proxy\", 1);\n"
	require.NoError(t, os.WriteFile(filepath.Join(dir, "prefs.js"), []byte(own+"user_pref(\"proxy.port\", 8080);\n"), 0o600))
	require.NoError(t, writePreferences(dir, nil))
	saved, err := os.ReadFile(filepath.Join(dir, "prefs.js"))
	require.NoError(t, err)
	assert.Equal(t, own, string(saved))
}

func TestAPrivateCharacterPressesNoKey(t *testing.T) {
	assert.Empty(t, stepsFor([]driver.Input{driver.Key{Phase: driver.Down, Key: namedKeys["Control"]}}))
	assert.Len(t, stepsFor([]driver.Input{driver.Key{Phase: driver.Down, Key: "é"}}), 1)
}

func TestLoggedObjectsShowTheirContents(t *testing.T) {
	line := logged(gjson.Parse(`{"type":"console","method":"warn","text":"Object(2) Object(2) Error: x Map(1)","args":[
		{"type":"string","value":"Object(2)"},
		{"type":"object","value":[["a",{"type":"array","value":[{"type":"number","value":1},{"type":"null"},{"type":"string","value":"s"}]}],["self",{"type":"object"}]]},
		{"type":"error"},
		{"type":"map","value":[["k",{"type":"bigint","value":"2"}]]}]}`))
	assert.Equal(t, "warning", line.Type)
	assert.Equal(t, `Object(2) {a: [1, null, "s"], self: [Circular]} Error: x Map {k => 2n}`, line.Text)
}
