package test

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe-project/troupe/test/harness"
)

var terminalsOnly = []string{"--services", "terminal"}

// on returns the same terminal on a server that has been started again.
func (sh shellAPI) on(server *harness.Server) shellAPI {
	sh.API = server.At(sh.T, "terminal", sh.ID, "/api/v1/terminal")
	return sh
}

func (sh shellAPI) awaitFile(name string) {
	harness.Eventually(sh.T, name+" exists", func() bool { _, err := os.Stat(filepath.Join(sh.home, name)); return err == nil })
}

func TestShellsAndTheirCommandsOutliveTheServer(t *testing.T) {
	server := harness.Start(t, terminalsOnly...)
	type work struct {
		shellAPI
		before, running, queued string
		open                    func()
	}
	all := map[string]*work{}
	for _, name := range []string{"bash", "zsh", "fish", "sh", "tmux"} {
		w := &work{shellAPI: newShell(t, server, name, nil)}
		w.before = w.run(w.either("kept=yes", "set kept yes") + "; echo before").Get("command_id").Str
		var wait string
		wait, w.open = w.gate()
		w.running = w.start("echo begun; "+wait+"; seq 3000; touch printed; sh -c 'exit 7'", "begun")
		w.queued = w.execute(JSON{"command": "echo $kept $ONCE", "env": JSON{"ONCE": "too"}, "wait": false}).Get("command_id").Str
		all[name] = w
	}
	ended, busy := newShell(t, server, "sh", nil), newShell(t, server, "sh", nil)
	wait, open := ended.gate()
	exiting := ended.start("echo begun; "+wait+"; exit 3", "begun")
	reading := busy.start("echo asking; read line; echo got $line", "asking")

	server.Signal(syscall.SIGKILL)
	open()
	for _, w := range all {
		w.open()
	}
	for _, w := range all {
		w.awaitFile("printed")
	}
	server.Serve(t, terminalsOnly...)
	for name, w := range all {
		sh := w.on(server)
		result := sh.await(w.running)
		assert.Equal(t, "7", result.Get("exit_code").Raw, name)
		assert.True(t, strings.HasSuffix(result.Get("stdout").Str, "\n2999\n3000\n"), name)
		expectResult(t, sh.await(w.queued), 0, "yes too\n")
		assert.Equal(t, 3001, strings.Count(result.Get("stdout").Str, "\n"), name)
		assert.False(t, result.Get("stdout_truncated").Bool(), name)
		expectResult(t, sh.Get("/result/"+w.before).OK(), 0, "before\n")
	}
	expectResult(t, ended.on(server).await(exiting), 3, "begun\n")

	require.Zero(t, server.Signal(syscall.SIGTERM))
	server.Serve(t, terminalsOnly...)
	busy = busy.on(server)
	busy.write("this", true)
	expectResult(t, busy.await(reading), 0, "asking\nthis\ngot this\n")

	shell, keeper := printedPid(t, busy.run("echo $$")), printedPid(t, busy.run("echo $PPID"))
	require.Zero(t, server.Signal(syscall.SIGINT))
	assert.False(t, harness.IsAlive(shell))
	harness.Eventually(t, "the keeper leaves", func() bool { return !harness.IsAlive(keeper) })
}

func TestCommandKeepsItsStatusWhenItsStartIsNoLongerKept(t *testing.T) {
	server := harness.Start(t, terminalsOnly...)
	sh := newShell(t, server, "sh", nil)
	wait, open := sh.gate()
	id := sh.start("echo begun; "+wait+"; head -c 9000000 /dev/zero | tr '\\0' x; echo end; touch printed; (exit 6)", "begun")
	server.Signal(syscall.SIGKILL)
	open()
	sh.awaitFile("printed")
	server.Serve(t, terminalsOnly...)
	sh = sh.on(server)
	harness.Eventually(t, "the command ends", func() bool { return sh.session().Get("command_history.0.exit_code").Raw == "6" })
	result := sh.Get("/result/" + id).OK()
	assert.True(t, result.Get("stdout_truncated").Bool())
	assert.True(t, strings.HasSuffix(result.Get("stdout").Str, "xend\n"))
}

func TestRecordsThatMissedTheDiskComeBackFromTheKeeper(t *testing.T) {
	server := harness.Start(t, terminalsOnly...)
	sh := newShell(t, server, "sh", nil)
	id := sh.run("(exit 4)").Get("command_id").Str
	server.Signal(syscall.SIGTERM)
	require.NoError(t, os.Remove(filepath.Join(server.Home, "troupe.db")))
	server.Serve(t, terminalsOnly...)
	sh.on(server).session()
	server.Signal(syscall.SIGINT)
	server.Serve(t, terminalsOnly...)
	assert.Equal(t, "4", sh.on(server).Get("/result/"+id).OK().Get("exit_code").Raw)
}

func TestSessionsOfADeadKeeperAreReportedAndNewOnesWork(t *testing.T) {
	sh := newShell(t, harness.Start(t, terminalsOnly...), "sh", nil)
	keeper := printedPid(t, sh.run("echo $PPID"))
	id := sh.start("echo begun; read line", "begun")
	require.NoError(t, syscall.Kill(keeper, syscall.SIGKILL))
	result := sh.await(id)
	assert.Equal(t, []string{"ended", "null", "begun\n"}, []string{result.Get("completion").Str, result.Get("exit_code").Raw, result.Get("stdout").Str})
	assert.Contains(t, result.Get("stderr").Str, "keeper")
	assert.False(t, sh.session().Get("running").Bool())
	assert.NotEqual(t, keeper, printedPid(t, sh.run("echo $PPID")))
}

// Unread input keeps Ctrl+C from the program, and would be the shell's next commands.
func TestStuckTerminalDelaysNoOtherAndCanBeAborted(t *testing.T) {
	t.Parallel()
	other := newSh(t)
	for name, options := range map[string]JSON{"local": nil, "ssh": startSSHD(t).login()} {
		stuck := newShell(t, harness.Shared(t), "sh", options)
		for _, lines := range []int{1000, 100_000} {
			id := stuck.start("stty -echo; sh -c 'echo deaf; exec sleep 99'", "deaf")
			stuck.write(strings.Repeat("typed=yes\n", lines), false)
			other.expect("echo fine", 0, "fine\n")
			harness.Eventually(t, "the command is aborted", func() bool {
				return stuck.Post("/execute/"+id+"/abort", nil).Get("status").Str != "running"
			})
			assert.Equal(t, "130", stuck.Get("/result/"+id).Get("exit_code").Raw, name)
			stuck.expect("echo $typed", 0, "\n")
		}
	}
}
