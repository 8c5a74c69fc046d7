package test

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/shirou/gopsutil/v4/process"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe-project/troupe/test/harness"
)

// signalBrowser signals an instance's browser, and returns the generation that it had.
func signalBrowser(t *testing.T, browser harness.API, signal syscall.Signal) string {
	meta := browser.Get("/metadata?start=false").OK()
	require.NoError(t, syscall.Kill(int(meta.Get("pid").Int()), signal))
	return meta.Get("instanceGeneration").Str
}

func awaitReplacement(t *testing.T, browser harness.API, generation string) {
	harness.Eventually(t, "the browser is replaced", func() bool {
		return browser.Get("/metadata?start=false").Get("instanceGeneration").Str != generation
	})
}

func killBrowser(t *testing.T, browser harness.API) {
	awaitReplacement(t, browser, signalBrowser(t, browser, syscall.SIGKILL))
}

func TestKilledBrowserComesBackFiveTimesAMinute(t *testing.T) {
	harness.OnEachEngine(t, testKilledBrowserComesBackFiveTimesAMinute)
}

func testKilledBrowserComesBackFiveTimesAMinute(t *testing.T, browser harness.API) {
	site := harness.NewSite(t)
	page := site.Page("/page", "<title>Page</title>")
	before := browser.Post("/cookies", JSON{"locale": "nl-NL", "cookies": []JSON{{"name": "login", "value": "1", "url": site.URL}}})
	before.OK()
	tab := open(browser, page)
	never, arrived := site.Stall("/never")
	cut := harness.Async(func() harness.Reply { return browser.Get("/browse", "url", never, "tabId", "1") })
	<-arrived

	killBrowser(t, browser)
	(<-cut).Fails(502, "BROWSER_DISCONNECTED")
	meta := browser.Get("/metadata").OK()
	assert.JSONEq(t, `[1,"nl-NL",[1,2],3]`, meta.Get("[restarts,locale,tabs.#(crashed==true)#.id,tabs.#(isActive==true).id]").Raw)
	assert.Equal(t, page, meta.Get("tabs.1.url").Str)
	assert.Equal(t, []string{"login"}, cookieNames(browser))
	browser.Get("/text", "tabId", tab).Fails(502, "PAGE_CRASHED")
	browser.Post("/tab/close", JSON{"tabId": tab}).OK()

	if browser.Firefox {
		// The budget is the same on any engine, and Firefox is slow to launch.
		return
	}
	for range 5 {
		killBrowser(t, browser)
	}
	assert.False(t, isRunning(browser))
}

func TestEveryCookieThatAPageCanSetSurvivesACrashAndAStop(t *testing.T) {
	site, browser := harness.NewSite(t), harness.Shared(t).Browser(t)
	site.HandleFunc("/odd/", func(w http.ResponseWriter, _ *http.Request) {
		w.Header()["Set-Cookie"] = []string{
			"nameless", "empty=", "spaced name=a b", `quoted="a,b"`, "utf8=é☃", "latin1=\xe9", "large=" + strings.Repeat("\xe9", 4000),
			"__Host-a=1; Secure; Path=/", "__Secure-a=1; Secure; SameSite=None", "part=1; Secure; Partitioned; SameSite=None",
			"wide=1; Domain=localhost", "late=1; Max-Age=999999999999", "path=1; Path=/a b/../é%zz",
		}
		fmt.Fprint(w, "page")
	})
	browser.Get("/browse", "url", site.OtherURL+"/odd/", "profile", "odd").OK()
	browser.Post("/cookies", JSON{"cookies": []JSON{}}).OK()
	set := cookieNames(browser)
	require.Subset(t, set, []string{"", "__Host-a", "part", "utf8"})
	// The protocol has no way to carry bytes that are not UTF-8.
	set = slices.DeleteFunc(set, func(name string) bool { return name == "latin1" || name == "large" })

	killBrowser(t, browser)
	require.True(t, isRunning(browser))
	assert.Subset(t, cookieNames(browser), set)
	browser.Get("/restart").OK()
	assert.Subset(t, cookieNames(browser), set)
}

func TestACrashAppliesStorageStateAgainOnlyWithoutAProfile(t *testing.T) {
	server, site := harness.Start(t, "--chromium", "chromium-headless-shell"), harness.NewSite(t)
	page := site.Page("/page", "")
	state := JSON{
		"cookies": []JSON{{"name": "given", "value": "1", "url": site.URL}},
		"origins": []JSON{{"origin": site.URL, "localStorage": []JSON{{"name": "step", "value": "given"}}}},
	}
	afterCrash := func(profile any, awaitStored func()) string {
		browser := server.Browser(t)
		browser.Post("/browse", JSON{
			"url": page, "storageState": state, "profile": profile, "launchArguments": []string{"--enable-aggressive-domstorage-flushing"},
		}).OK()
		require.Equal(t, `["given=1","given"]`, evaluate(browser, "[document.cookie, localStorage.step]"))
		evaluate(browser, "localStorage.step = 'changed-by-the-page'")
		browser.Delete("/cookies").OK()
		awaitStored()
		killBrowser(t, browser)
		open(browser, page)
		return evaluate(browser, "[document.cookie, localStorage.step]")
	}
	assert.Equal(t, `["","given"]`, afterCrash(nil, func() {}))
	assert.Equal(t, `["","changed-by-the-page"]`, afterCrash("kept", func() {
		harness.Eventually(t, "the browser has written its local storage", func() bool {
			return exec.Command("grep", "-rq", "changed-by-the-page", filepath.Join(server.Home, "profiles")).Run() == nil
		})
	}))
}

func TestRestoreTabsLoadsTheirURLsAgain(t *testing.T) {
	site := harness.NewSite(t)
	browser := harness.Shared(t).Browser(t)
	tab := browser.Get("/browse", "url", site.Page("/page", "Restored"), "restoreTabs", "true").OK().Get("tabId").Raw
	killBrowser(t, browser)
	harness.Eventually(t, "the page is back", func() bool { return browser.Get("/text").Text() == "Restored" })
	assert.Equal(t, tab, browser.Get("/tabs").OK().Get("#(isActive==true).id").Raw)
}

func TestStuckOrCrashedTabHarmsNoOther(t *testing.T) {
	harness.OnEachRunningEngine(t, testStuckOrCrashedTabHarmsNoOther)
}

func testStuckOrCrashedTabHarmsNoOther(t *testing.T, browser harness.API) {
	site := harness.NewSite(t)
	healthy := open(browser, site.Page("/healthy", "Healthy"))

	spin, spinning := make(chan struct{}), make(chan struct{})
	site.HandleFunc("/when", func(_ http.ResponseWriter, r *http.Request) {
		select {
		case <-spin:
		case <-r.Context().Done():
		}
	})
	site.HandleFunc("/spinning", func(http.ResponseWriter, *http.Request) { spinning <- struct{}{} })
	site.Page("/spin", `<script>fetch("/when").then(() => {
		const x = new XMLHttpRequest(); x.open("GET", "/spinning", false); x.send(); while (true) {} })</script>`)
	openStuck := func() string {
		tab := open(browser, site.OtherURL+"/spin")
		spin <- struct{}{}
		<-spinning
		return tab
	}
	stuck := openStuck()
	waiting := harness.Async(func() harness.Reply { return browser.Get("/text", "tabId", stuck) })
	assert.Equal(t, "Healthy", browser.Get("/text", "tabId", healthy).OK().Text())
	browser.Get("/metadata").OK()
	assert.Equal(t, "3", browser.Get("/tabs").OK().Get("#").Raw)
	browser.Post("/tab/close", JSON{"tabId": stuck}).OK()
	assert.Contains(t, []string{"BROWSER_DISCONNECTED", "TAB_NOT_FOUND"}, (<-waiting).Get("code").Str)

	crashed := open(browser, site.OtherURL+"/healthy")
	crashPage(browser, crashed)
	harness.Eventually(t, "the tab is marked", func() bool { return browser.Get("/tabs").Get("#(crashed==true).id").Raw == crashed })
	for _, route := range []string{"/eval", "/html", "/text", "/screenshot", "/pdf", "/browse"} {
		browser.Get(route, "tabId", crashed, "script", "1", "url", "about:blank").Fails(502, "PAGE_CRASHED")
	}
	assert.JSONEq(t, `[2,true]`, browser.Post("/viewport", JSON{"viewport": JSON{"width": 500, "height": 400}}).OK().Get("[tabs,converged]").Raw)
	browser.Post("/tab/close", JSON{"tabId": crashed}).OK()
	assert.Equal(t, "Healthy", browser.Get("/text").OK().Text())

	// Other tests want the Firefox.
	if !browser.Firefox {
		openStuck()
		assert.False(t, harness.IsAlive(int(browser.Get("/stop").OK().Get("meta.pid").Int())))
	}
}

// crashPage kills the renderer of a tab.
func crashPage(browser harness.API, tab string) {
	if !browser.Firefox {
		browser.Get("/browse", "url", "chrome://kill", "tabId", tab, "timeoutMs", "5000")
		return
	}
	// Firefox has no such page, and names no renderer, so this one is found by the memory that it takes.
	const ballast = 300 << 20
	browser.Post("/eval", JSON{"tabId": tab, "script": fmt.Sprintf("void (window.ballast = new Uint8Array(%d).fill(1))", ballast)}).OK()
	leader := int(browser.Get("/metadata").OK().Get("pid").Int())
	pids, err := process.Pids()
	require.NoError(browser.T, err)
	for _, pid := range pids {
		if group, _ := syscall.Getpgid(int(pid)); group == leader && int(pid) != leader {
			if memory, err := (&process.Process{Pid: pid}).MemoryInfo(); err == nil && memory.RSS > ballast {
				require.NoError(browser.T, syscall.Kill(int(pid), syscall.SIGKILL))
			}
		}
	}
}

func TestFrozenBrowserIsListedReplacedAndStopped(t *testing.T) {
	browser := harness.Start(t, "--hang-timeout", "4s").Browser(t)
	browser.Get("/start").OK()
	generation := signalBrowser(t, browser, syscall.SIGSTOP)
	for _, route := range []string{"/tabs", "/metadata"} {
		browser.Get(route, "instanceGeneration", generation).OK()
	}
	awaitReplacement(t, browser, generation)
	assert.Equal(t, "2", evaluate(browser, "1 + 1"))

	tab := open(browser, "about:blank")
	signalBrowser(t, browser, syscall.SIGSTOP)
	browser.Post("/tab/close", JSON{"tabId": tab}).OK()
	assert.False(t, browser.Get("/tabs").OK().Get("#(id=="+tab+")").Exists())
	assert.False(t, harness.IsAlive(int(browser.Get("/stop").OK().Get("meta.pid").Int())))
}

// chromiumBehind returns a program that runs a shell script and then Chromium.
func chromiumBehind(t *testing.T, script string) string {
	path := filepath.Join(t.TempDir(), "chromium")
	require.NoError(t, os.WriteFile(path, []byte("#!/bin/sh\n"+script+"\nexec chromium-headless-shell \"$@\"\n"), 0o700))
	return path
}

func TestBrowserThatHangsOnItsFirstLaunch(t *testing.T) {
	server := harness.Start(t, "--launch-timeout", "6s", "--chromium", chromiumBehind(t, `mkdir "$0.ran" 2>/dev/null && exec sleep 600`))
	browser := server.Browser(t)
	assert.Contains(t, browser.Get("/start").Fails(500, "BROWSER_LAUNCH_ERROR").Get("error").Str, "did not come up within 6s")
	browser.Get("/start").OK()
}

func TestLaunchGoesOnPastTheRequestTimeout(t *testing.T) {
	program := chromiumBehind(t, `until [ -e "$0.go" ]; do sleep 0.05; done`)
	server, site := harness.Start(t, "--request-timeout", "1s", "--chromium", program), harness.NewSite(t)
	browser, cancelled := server.Browser(t), server.Browser(t)
	late := browser.Get("/browse", "url", site.Page("/page", "")).Fails(504, "TIMEOUT")
	assert.JSONEq(t, `{"phase":"launch","outcome":"unknown"}`, late.Get("details").Raw)

	cancelled.Get("/start").Fails(504, "TIMEOUT")
	assert.JSONEq(t, `{"message":"Stopped","meta":null}`, cancelled.Get("/stop").OK().Text())

	require.NoError(t, os.WriteFile(program+".go", nil, 0o600))
	harness.Eventually(t, "the instance is up", func() bool { return isRunning(browser) })
	assert.JSONEq(t, `["about:blank"]`, browser.Get("/tabs").OK().Get("#.url").Raw)
	assert.False(t, isRunning(cancelled))
}

func TestMissingOrBrokenBrowserIsNamed(t *testing.T) {
	server := harness.New(t)
	server.Serve(t, "--chromium", "/nowhere/chromium")
	assert.Contains(t, server.Browser(t).Get("/start").Fails(500, "BROWSER_LAUNCH_ERROR").Get("error").Str, "/nowhere/chromium")
	assert.Equal(t, "0", server.API(t).Get("/metrics").OK().Get("instances.total").Raw)

	broken := harness.Start(t, "--chromium", chromiumBehind(t, "echo 'libnss3.so: not found' >&2; exit 127"))
	assert.Contains(t, broken.Browser(t).Get("/start").Fails(500, "BROWSER_LAUNCH_ERROR").Get("error").Str, "libnss3.so")
}

func TestServerLeavesNothingBehindAndKeepsItsHistory(t *testing.T) {
	server, site := harness.New(t), harness.NewSite(t)
	temp, err := os.MkdirTemp("", "troupe-tmp")
	require.NoError(t, err)
	defer os.RemoveAll(temp)
	server.Env = []string{"TMPDIR=" + temp}
	scratch := filepath.Join(server.Home, "scratch")
	browsersGone := func() bool { return len(harness.ProcessesWith("--user-data-dir="+server.Home)) == 0 }
	startTwo := func(title string) {
		server.At(t, "browser", 1, "").Get("/browse", "url", site.Page("/"+title, "<title>"+title+"</title>")).OK()
		server.At(t, "browser", 2, "").Get("/start?profile=kept").OK()
		require.False(t, browsersGone())
	}

	server.Serve(t)
	startTwo("first")
	// What has been read is on disk.
	server.API(t).Get("/history").OK()
	server.Signal(syscall.SIGKILL)
	harness.Eventually(t, "the browsers have gone", browsersGone)

	server.Serve(t)
	harness.Eventually(t, "throwaway profiles are swept", func() bool {
		left, _ := os.ReadDir(scratch)
		return len(left) == 0
	})
	assert.DirExists(t, filepath.Join(server.Home, "profiles", "kept"))
	startTwo("second")
	assert.Zero(t, server.Signal(syscall.SIGTERM))
	assert.True(t, browsersGone())
	assert.NoDirExists(t, scratch)
	left, _ := os.ReadDir(temp)
	assert.Empty(t, left)

	server.Serve(t)
	assert.Equal(t, `["second","first"]`, server.API(t).Get("/history").OK().Get("entries.#.title").Raw)
}
