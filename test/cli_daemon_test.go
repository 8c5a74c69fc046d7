package test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/troupe-project/troupe/test/harness"
)

func daemonPid(c harness.CLI) int {
	recorded, _ := os.ReadFile(filepath.Join(c.Server.Home, "troupe.lock"))
	pid, err := strconv.Atoi(string(recorded))
	require.NoError(c.T, err)
	return pid
}

func daemonSocket(c harness.CLI) string { return filepath.Join(c.Server.Home, "troupe.sock") }

func TestCommandsThatNeedNoBrowserStartNothing(t *testing.T) {
	t.Parallel()
	c := harness.NewCLI(t)
	for _, read := range [][]string{{"get_current_url"}, {"list_pages"}, {"cookies", "--all"}, {"save_state", "s"}, {"tab", "ls"}, {"tab", "close", "x"}, {"status"}, {"click", "x"}, {"-t", "x", "go_to", "localhost"}} {
		c.Browser(read...).Fails(3, "No browser is open")
	}
	require.Equal(t, "No browser is open", c.Browser("close").OK())
	require.Contains(t, c.Browser("help").OK(), "take_screenshot(path='', full_page=false) — ")
	require.Contains(t, c.Browser("scroll", "--help").OK(), "--pixels")
	c.Browser("frobnicate").Fails(1, "unknown command: frobnicate", "troupe browser help")
	c.Browser("goto", "localhost").Fails(1, "Did you mean go_to?")
	c.Terminal("run", "echo hi", "--json").Fails(2, "flags before the command")
	c.Browser("go_to").Fails(2, "go_to: missing a required argument: 'url'", "usage: troupe browser go_to(url")
	c.Browser("wait", "abc").Fails(2, "seconds")
	c.Browser("get_text", "--loud").Fails(2, "unknown flag --loud")
	c.Browser("click", "Sign", "in").Fails(2, "quotes")
	c.Browser("go_to", "htp://example.com").Fails(2, "htp: is not a web address", "Next:")
	c.Browser("go_to", "two words").Fails(2, "not a host name")
	c.Browser("tab", "open", "x", "--needs", "soon").Fails(2, "like 30s")
	c.Browser("--engine", "wtf", "go_to", "localhost").Fails(2, "auto, system, firefox")
	c.Browser("find the price").Fails(5, "troupe auth")
	require.Equal(t, "NOTHING_OPEN", gjson.Get(c.Browser("get_text", "--json").Fails(3).Stderr, "code").Str)
	c.With("TROUPE_DAEMON_PID=1").Browser("go_to", "localhost").Fails(1, "TROUPE_DAEMON_PID")
	require.Empty(t, c.Terminal("ls").OK())
	c.Terminal("screen", "4").Fails(3, "no terminal 4")

	require.Contains(t, c.Run("version").OK(), "troupe ")
	require.Contains(t, c.Run("skill").OK(), "name: troupe")
	require.Contains(t, c.Run("completion", "bash").OK(), "__complete")
	require.Regexp(t, `^get_text\t.*\nget_title\t.*\n:4$`, c.Run("__complete", "browser", "-t", "x", "get_t").OK())
	require.Regexp(t, `^close\t`, c.Run("__complete", "browser", "tab", "c").OK())
	require.Regexp(t, `^--full-page\t`, c.Run("__complete", "browser", "take_screenshot", "--f").OK())
	left, err := os.ReadDir(c.Server.Home)
	require.NoError(t, err)
	require.Empty(t, left)
}

func TestTheServerLivesAsLongAsItsBrowser(t *testing.T) {
	t.Parallel()
	c, site := harness.NewCLI(t), harness.NewSite(t)
	page := site.Page("/", `<title>Home</title>`)

	// Ten first commands race, each for a page of its own.
	var racers sync.WaitGroup
	outcomes := make([]harness.Outcome, 10)
	for i := range outcomes {
		racers.Go(func() { outcomes[i] = c.Browser("--who", fmt.Sprint(i), "go_to", fmt.Sprint(page, "?", i)) })
	}
	racers.Wait()
	for i, outcome := range outcomes {
		require.Contains(t, outcome.OK(), "Navigated to")
		require.Equal(t, fmt.Sprint(page, "?", i), c.With(fmt.Sprint("TROUPE_WHO=", i)).Browser("get_current_url").OK())
	}
	require.Contains(t, c.Browser("status").OK(), "Tabs (10)")
	require.Contains(t, c.Run("status").OK(), "serving on "+daemonSocket(c), "it has no port")

	// The server runs simple commands, before the program's libraries have initialised; also slow ones.
	require.Equal(t, strings.Repeat("é", 300000), c.Browser("--who=1", "eval", "'é'.repeat(300000)").OK())
	require.Equal(t, "Home", runByServer(t, c, "browser", "--who=1", "get_title"))
	require.Equal(t, "1", c.Browser("--who=1", "eval", "window.runs = (window.runs ?? 0) + 1; new Promise((done) => setTimeout(() => done(runs), 1200))").OK())
	c.Browser("--who=1", "eval", "throw new Error('\\x1b[2J')").Fails(1, "\uFFFD[2J")
	c.Browser("--who=1", "take_screenshot", "mine.png").OK()
	require.FileExists(t, filepath.Join(c.Dir, "mine.png"))
	require.Equal(t, "2", c.Given("1 + 1").Browser("--who=1", "eval", "--stdin").OK())
	c.Browser("--who=1", "click", "nothing").Fails(1, "fits no element")
	require.NoError(t, os.WriteFile(filepath.Join(c.Dir, "a #1.html"), []byte("<title>Local</title>"), 0o600))
	require.Contains(t, c.Browser("--who=2", "go_to", "./a #1.html").OK(), `("Local")`)

	pid := daemonPid(c)
	c.With(fmt.Sprint("TROUPE_DAEMON_PID=", pid)).Browser("--engine", "system", "--who=1", "eval", `document.cookie = "login=kept"; document.cookie`).OK()
	c.Browser("--engine", "firefox", "--who=1", "get_text").Fails(6, "troupe browser close")
	require.Equal(t, "Browser closed", c.Browser("close").OK())
	require.NoFileExists(t, daemonSocket(c))

	c.With(fmt.Sprint("TROUPE_DAEMON_PID=", pid)).Browser("go_to", page).Fails(1, "TROUPE_DAEMON_PID")
	c.Browser("go_to", page).OK()
	require.Equal(t, "login=kept", c.Browser("eval", "document.cookie").OK())

	// A browser that crashes comes back, and go_to opens the tab anew.
	require.NoError(t, syscall.Kill(int(gjson.Get(c.Browser("status", "--json").OK(), "pid").Int()), syscall.SIGKILL))
	harness.Eventually(t, "the browser is back", func() bool { return gjson.Get(c.Browser("status", "--json").Stdout, "restarts").Int() == 1 })
	c.Browser("get_text").Fails(1, "go_to")
	c.Browser("go_to", page).OK()
	require.Contains(t, c.Browser("tab", "ls").OK(), "Tabs (1)")
}

func TestAFrozenServerIsClosedByForce(t *testing.T) {
	t.Parallel()
	c := harness.NewCLI(t)
	build, err := exec.LookPath("chromium-headless-shell")
	require.NoError(t, err)
	c.Browser("--engine", build, "open_browser").OK()
	require.Contains(t, c.Browser("--engine", build, "status").OK(), "Profile: default.build-")
	c.Browser("--engine", "system", "go_to", "about:blank").Fails(6, build)

	require.NoError(t, syscall.Kill(daemonPid(c), syscall.SIGSTOP))
	harness.Eventually(t, "it has stopped", func() bool {
		state, _ := exec.Command("ps", "-o", "state=", "-p", strconv.Itoa(daemonPid(c))).Output()
		return strings.HasPrefix(string(state), "T")
	})
	require.Contains(t, c.Browser("close").OK(), "by force")
	require.NoFileExists(t, daemonSocket(c))
	c.Browser("status").Fails(3)
}

func TestAServerThatCannotStartSaysWhy(t *testing.T) {
	t.Parallel()
	c := harness.NewCLI(t)
	c.With("TROUPE_MAX_TABS=none").Browser("go_to", "about:blank").Fails(1, "could not start", "TROUPE_MAX_TABS")

	lacking := c.With("TROUPE_CHROMIUM=/no/such/browser")
	lacking.Browser("go_to", "about:blank").Fails(1, "/no/such/browser", "troupe doctor")
	diagnosis := lacking.Run("doctor")
	require.Equal(t, 1, diagnosis.Code, diagnosis.Stdout)
	require.Regexp(t, `ok +server.*\nFAIL +browser.*\nok +terminal`, diagnosis.Stdout)
	harness.Eventually(t, "the empty server has left", func() bool {
		_, err := os.Stat(daemonSocket(c))
		return err != nil
	})
	require.Regexp(t, `ok +browser .* loads a page`, c.Run("doctor").OK())
}

func TestAWindowOpensOnTheCallersDesktop(t *testing.T) {
	t.Parallel()
	// A terminal's display stands for the desktop, which the command's server knows nothing of.
	desktop := harness.Shared(t).Terminal(t)
	inDesktop := func(command string) string {
		return desktop.Post("/execute", JSON{"command": command, "timeout": 60}).OK().Get("stdout").Str
	}
	env := strings.Fields(inDesktop(`xwininfo -root >/dev/null; echo DISPLAY=$DISPLAY XAUTHORITY=$XAUTHORITY`))
	c := harness.NewCLI(t).With("TROUPE_CHROMIUM=")
	c.Terminal("run", "-t", "1", "true").OK()

	c.With(env...).Browser("go_to", "data:text/html,<title>In plain sight</title>").OK()
	harness.Eventually(t, "the window is there", func() bool { return strings.Contains(inDesktop("xwininfo -root -tree"), "In plain sight") })
	require.Contains(t, c.Browser("--headless", "get_title").Stderr, "--headless has no effect")
	c.Browser("close").OK()
	require.FileExists(t, daemonSocket(c), "a shell is left in it")
}

func TestTheEngineMayBeFirefox(t *testing.T) {
	t.Parallel()
	c := harness.NewCLI(t)
	c.Browser("--engine", "firefox", "go_to", harness.NewSite(t).Page("/", `<button onclick="document.title = navigator.userAgent">Go</button>`)).OK()
	c.Browser("click", "Go").OK()
	require.Contains(t, c.Browser("--engine=firefox", "get_title").OK(), "Firefox")
	c.Browser("--engine", "system", "get_title").Fails(6, "firefox")
}

// runByServer repeats a command until its answer comes before the program's libraries have initialised.
func runByServer(t *testing.T, c harness.CLI, args ...string) (output string) {
	harness.Eventually(t, "an answer comes in time", func() bool {
		quick := c.With("GODEBUG=inittrace=1").Run(args...)
		output = quick.OK()
		return runtime.GOOS != "linux" || !strings.Contains(quick.Stderr, "init regexp")
	})
	return output
}
