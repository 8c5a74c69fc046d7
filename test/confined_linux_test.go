package test

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe-project/troupe/test/harness"
)

// serveConfined runs a server as PID 1 of a container would, with its own mounts, after a set-up script.
func serveConfined(t *testing.T, setUp string) *harness.Server {
	server := harness.New(t)
	serve := server.Command("serve", "--chromium", "chromium-headless-shell")
	command := exec.Command("sh", append([]string{"-ec", "mount -t proc proc /proc\n" + setUp + "\n" + `exec "$0" "$@"`}, serve.Args...)...)
	command.Env, command.SysProcAttr = serve.Env, harness.NewPidNamespace()
	command.SysProcAttr.Unshareflags = syscall.CLONE_NEWNS
	server.Run(t, command)
	return server
}

func TestServerAsPidOneWithLittleSharedMemory(t *testing.T) {
	server := serveConfined(t, "mount -t tmpfs -o size=64m tmpfs /dev/shm")
	browser, sh := server.Browser(t), newShell(t, server, "sh", nil)
	rounds := 5
	if isLongSoak() {
		rounds = 50
	}
	for round := range rounds {
		browser.Get("/start").OK()
		stopped := harness.Async(func() harness.Reply { return browser.Get("/stop") })
		sh.expect(fmt.Sprintf("(sleep 0.01 &); sh -c 'exit %d'", round), round, "")
		(<-stopped).OK()
	}

	// The picture alone is more than /dev/shm holds.
	open(browser, "data:text/html,<body style='margin:0;height:10000px;background:linear-gradient(red,blue)'>")
	picture, _ := decodeImage(t, browser.Get("/screenshot?fullPage&format=jpeg").OK().Body)
	assert.Equal(t, 10000, picture.Bounds().Dy())
	browser.Get("/stop").OK()
	harness.Eventually(t, "no child is a zombie", func() bool { return len(harness.ZombiesOf(server.Pid())) == 0 })
}

func TestFullDiskIsNamedAndLosesNothing(t *testing.T) {
	server, site := serveConfined(t, `mount -t tmpfs -o size=48m,mode=700 tmpfs "$TROUPE_HOME"`), harness.NewSite(t)
	root, browser, sh := server.API(t), server.Browser(t), newShell(t, server, "sh", nil)
	cookie := func(name string) JSON { return JSON{"cookies": []JSON{{"name": name, "value": "1", "url": site.URL}}} }
	browser.Get("/browse", "url", site.Page("/before", "<title>Before</title>"), "profile", "kept").OK()
	browser.Post("/cookies", cookie("saved")).OK()
	root.Get("/history").OK()

	filler := fmt.Sprintf("/proc/%d/root%s/filler", server.Pid(), server.Home)
	require.ErrorIs(t, os.WriteFile(filler, make([]byte, 48<<20), 0o600), syscall.ENOSPC)
	// Large enough that the store must grow.
	during := site.Page("/during", "<title>During</title>") + "?" + strings.Repeat("x", 8000)
	tab := open(browser, during)
	for range 20 {
		browser.Post("/browse", JSON{"url": during, "tabId": tab}).OK()
	}
	for name, reply := range map[string]harness.Reply{
		"history": root.Get("/history"),
		"cookies": browser.Post("/cookies", cookie("unsaved")),
		"start":   server.Browser(t).Get("/start"),
		"command": sh.Post("/execute", JSON{"command": "true"}),
	} {
		assert.Regexp(t, "(?i)no space left", reply.Text(), name)
		assert.NotEqual(t, "INTERNAL_ERROR", reply.Get("code").Str, name)
	}
	browser.Get("/stop").OK()

	require.NoError(t, os.Remove(filler))
	titles := root.Get("/history").OK().Get("entries.#.title").Raw
	assert.True(t, strings.HasPrefix(titles, `["During",`) && strings.HasSuffix(titles, `,"Before"]`), titles)
	browser.Get("/start?profile=kept").OK()
	assert.Contains(t, cookieNames(browser), "saved")
	sh.expect("echo fine", 0, "fine\n")
}
