package chromium_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe-project/troupe/cdp/chromium"
	"github.com/troupe-project/troupe/cdp/chromium/chromiumtest"
	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/internal/fault"
)

func shellLaunch(t testing.TB) driver.Launch {
	launch := chromiumtest.Launch(t.TempDir())
	launch.Executable = shell.executable
	return launch
}

// assertNothingLeft looks for processes and temporary files of a browser that has ended.
func assertNothingLeft(t *testing.T, launch driver.Launch) {
	t.Helper()
	commands, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, path := range commands {
		command, _ := os.ReadFile(path)
		assert.NotContains(t, string(command), launch.ProfileDir)
	}
	assert.NoDirExists(t, filepath.Join(launch.ProfileDir, "tmp"))
	if socket, err := os.Readlink(filepath.Join(launch.ProfileDir, "SingletonSocket")); err == nil {
		assert.NoDirExists(t, filepath.Dir(socket))
	}
}

func TestAKilledBrowserFailsItsCallsAndLeavesNothing(t *testing.T) {
	launch := chromiumtest.Launch(filepath.Join(t.TempDir(), strings.Repeat("long", 30)))
	b := own(t, launch)
	pending := inBackground(t, b, b.first(), "for (;;);")
	require.NoError(t, syscall.Kill(b.process.Info().Pid, syscall.SIGKILL))
	assert.True(t, fault.BrowserDisconnected.Is(<-pending))
	assert.ErrorContains(t, b.process.Wait(), "code 137")
	assert.True(t, fault.BrowserDisconnected.Is(b.process.Ping(within(t))))
	assertNothingLeft(t, launch)
}

func TestAFrozenBrowserHoldsNobody(t *testing.T) {
	launch := shellLaunch(t)
	b := own(t, launch)
	require.NoError(t, syscall.Kill(b.process.Info().Pid, syscall.SIGSTOP))
	assert.ErrorIs(t, b.process.Ping(briefly(t)), context.DeadlineExceeded)
	_, err := b.NewPage(briefly(t))
	assert.ErrorIs(t, err, context.DeadlineExceeded)
	b.process.Close(briefly(t))
	assert.Error(t, b.process.Wait())
	assertNothingLeft(t, launch)
}

func TestAFailedLaunchSaysWhy(t *testing.T) {
	for script, want := range map[string]string{
		"echo 'libnss3.so: not found' >&2; exit 127": "code 127: libnss3.so: not found",
		"exit 0":               "exited at once",
		"sleep 100 & sleep 99": "deadline exceeded",
	} {
		launch, ctx := chromiumtest.Launch(t.TempDir()), within(t)
		launch.Executable = filepath.Join(t.TempDir(), "browser")
		require.NoError(t, os.WriteFile(launch.Executable, []byte("#!/bin/sh\n"+script), 0o700))
		if strings.HasPrefix(script, "sleep") {
			ctx = briefly(t)
		}
		_, err := chromium.Launch(ctx, launch)
		assert.True(t, fault.BrowserLaunch.Is(err), err)
		assert.ErrorContains(t, err, want)
		assertNothingLeft(t, launch)
	}
}

func TestAnExtensionRuns(t *testing.T) {
	dir, launch := t.TempDir(), chromiumtest.Launch(t.TempDir())
	for name, content := range map[string]string{
		"manifest.json": `{"manifest_version": 3, "name": "x", "version": "1", "background": {"service_worker": "back.js"},
			"content_scripts": [{"matches": ["<all_urls>"], "js": ["content.js"]}]}`,
		"content.js": `chrome.runtime.sendMessage("").then(answer => document.title = answer)`,
		"back.js":    `chrome.runtime.onMessage.addListener((_, __, reply) => reply("extended"))`,
	} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	launch.Extensions = []string{dir}
	page, url := own(t, launch).first(), serve(t, map[string]string{"/": "page"}).at("a", "/")
	// Chromium loads an extension beside its first pages, which may miss it.
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); {
		visit(t, page, url)
		if eval[string](t, page, "new Promise(r => setTimeout(() => r(document.title), 500))") == "extended" {
			return
		}
	}
	t.Fatal("the extension never ran")
}
