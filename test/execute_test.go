package test

import (
	"context"
	"encoding/base64"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/troupe-project/troupe/test/harness"
)

func newSh(t *testing.T) shellAPI { return newShell(t, harness.Shared(t), "sh", nil) }

// session is the terminal's entry in the list, if it has one.
func (sh shellAPI) session() gjson.Result {
	return sh.Get("/sessions").OK().Get(`#(terminal_id=="` + strconv.Itoa(sh.ID) + `")`)
}

func TestPollingGivesPartialOutputAndCommandsQueueInOrder(t *testing.T) {
	sh := newSh(t)
	wait, open := sh.gate()
	accepted := sh.execute(JSON{"command": "echo first; " + wait + "; order=1", "wait": false, "id": 7})
	assert.Equal(t, "running", accepted.Get("status").Str)
	assert.False(t, accepted.Get("exit_code").Exists())
	first := accepted.Get("command_id").Str
	sh.awaitOutput(first, "first\n")
	assert.Equal(t, "null", sh.Get("/result/"+first).Get("exit_code").Raw)

	sh.execute(JSON{"command": "order=${order}2", "wait": false})
	dropped := sh.execute(JSON{"command": "order=${order}dropped", "wait": false}).Get("command_id").Str
	assert.Equal(t, "cancelled", sh.Post("/execute/"+dropped+"/abort", nil).OK().Get("status").Str)

	ctx, hangUp := context.WithCancel(t.Context())
	harness.Async(func() harness.Reply { return sh.Until(ctx).Post("/execute", JSON{"command": "order=abandoned"}) })
	status := func() string {
		return sh.Get("/history/" + strconv.Itoa(sh.ID)).Get(`commands.#(command=="order=abandoned").status`).Str
	}
	harness.Eventually(t, "the command is queued", func() bool { return status() == "running" })
	hangUp()
	harness.Eventually(t, "the command is dropped", func() bool { return status() == "cancelled" })

	open()
	sh.expect("echo $order", 0, "12\n")
	unaddressed := harness.Shared(t).API(t).Get("/api/v1/terminal/result/" + first).OK()
	assert.Equal(t, []string{"completed", "7"}, []string{unaddressed.Get("status").Str, unaddressed.Get("id").Str})
}

func TestTimeoutReportsButDoesNotKill(t *testing.T) {
	sh := newSh(t)
	timeOut := func() string {
		for timeout := 0.2; ; timeout *= 2 { // On a busy machine it may not even start.
			result := sh.execute(JSON{"command": "read line; echo late", "timeout": timeout})
			assert.Equal(t, []string{"timed_out", "timeout", "124", "true"},
				[]string{result.Get("status").Str, result.Get("completion").Str, result.Get("exit_code").Raw, result.Get("timed_out").Raw})
			if result.Get("started").Bool() {
				return result.Get("command_id").Str
			}
		}
	}
	id := timeOut()
	sh.Post("/execute/"+id+"/abort", nil).OK()
	sh.expect("echo free", 0, "free\n")
	aborted := sh.Get("/result/" + id)
	assert.Equal(t, "cancelled", aborted.Get("status").Str)
	assert.True(t, aborted.Get("timed_out").Bool())

	id = timeOut()
	assert.Contains(t, sh.execute(JSON{"command": "true", "timeout": 0.05}).Get("stderr").Str, "command "+id)
	sh.write("ans", false)
	sh.Post("/execute/"+id+"/abort", nil).Fails(409, "COMMAND_NOT_ABORTABLE")
	sh.write("wer", true)
	sh.expect("echo $line", 0, "answer\n")
	assert.Empty(t, sh.Get("/result/"+id).Get("stdout").Str)
}

func TestQuietCommandsAndIdleTerminals(t *testing.T) {
	t.Parallel()
	server := harness.Start(t, "--services", "terminal", "--command-quiet-timeout", "500ms",
		"--terminal-idle-timeout", "300ms", "--ephemeral-idle-timeout", "300ms", "--ephemeral-result-timeout", "300ms")
	sh := newShell(t, server, "sh", nil)
	wait, open := sh.gate()
	var quiet harness.Reply
	harness.Eventually(t, "the command starts", func() bool {
		quiet = sh.Post("/execute", JSON{"command": wait + "; (exit 5)"}).OK()
		return quiet.Get("started").Bool()
	})
	assert.Equal(t, []string{"running", "output_quiet", "null"}, []string{quiet.Get("status").Str, quiet.Get("completion").Str, quiet.Get("exit_code").Raw})
	expired := sh.Post("/execute", JSON{"command": "touch ran"}).OK()
	assert.Equal(t, "timed_out", expired.Get("status").Str)
	assert.Contains(t, expired.Get("stderr").Str, "command "+quiet.Get("command_id").Str)
	open()
	expectResult(t, sh.await(quiet.Get("command_id").Str), 5, "")
	sh.expect("test -e ran", 1, "")

	root := server.API(t)
	result := root.Post("/api/v1/terminal/execute?ephemeral&shell=sh", JSON{"command": "echo $$", "timeout": 60}).OK()
	assert.GreaterOrEqual(t, result.Get("terminal_id").Int(), int64(40000))
	other := root.Post("/api/v1/terminal/create", JSON{"ephemeral": true, "shell": "sh"}).OK()
	assert.NotEqual(t, result.Get("terminal_id").Str, other.Get("terminal_id").Str)
	root.Post("/api/v1/terminal/create", JSON{"terminal_id": 39999, "idle_timeout": 1, "shell": "sh", "startup_script": "while sleep 0.1; do echo; done"}).OK()
	harness.Eventually(t, "only the live, ordinary terminal is left", func() bool { return sh.Get("/sessions").Get("#").Int() == 1 })
	assert.False(t, harness.IsAlive(printedPid(t, result)))
	sh.run("exit")
	harness.Eventually(t, "the ended terminal goes", func() bool { return sh.Get("/sessions").OK().Get("#").Raw == "0" })
	staged, _ := os.ReadDir(filepath.Join(server.Home, "terminals"))
	assert.Empty(t, staged)
}

func printedPid(t *testing.T, result harness.Reply) int {
	pid, err := strconv.Atoi(strings.TrimSpace(result.Get("stdout").Str))
	require.NoError(t, err, result.Text())
	return pid
}

func TestTimeoutEndsAnEphemeralCommand(t *testing.T) {
	t.Parallel()
	sh := newShell(t, harness.Shared(t), "sh", JSON{"ephemeral": true})
	var result harness.Reply
	for timeout := 0.3; result.Get("stdout").Str == ""; timeout *= 2 {
		result = sh.execute(JSON{"command": "sh -c 'echo $$; exec sleep 99'; touch reached", "timeout": timeout})
	}
	assert.Equal(t, "timed_out", result.Get("status").Str)
	harness.Eventually(t, "the process ends", func() bool { return !harness.IsAlive(printedPid(t, result)) })
	assert.NoFileExists(t, sh.home+"/reached")
}

func TestRawModeGivesExactBytesBesideABusyShell(t *testing.T) {
	for name, options := range map[string]JSON{"local": nil, "ssh": startSSHD(t).login()} {
		t.Run(name, func(t *testing.T) {
			sh := newShell(t, harness.Shared(t), "sh", options)
			sh.start("echo busy; read line", "busy")
			decoded := func(result harness.Reply, field string) string {
				require.Equal(t, gjson.String, result.Get(field).Type, result.Text())
				data, err := base64.StdEncoding.DecodeString(result.Get(field).Str)
				require.NoError(t, err)
				return string(data)
			}
			result := sh.execute(JSON{"mode": "raw", "command": `printf '\000\377\r\n'; test -t 1 || echo "$PWD $ONCE" >&2; exit 9`, "cwd": "/usr", "env": JSON{"ONCE": "x"}})
			assert.Equal(t, []string{"\x00\xff\r\n", "/usr x\n", "9"}, []string{decoded(result, "stdout_b64"), decoded(result, "stderr_b64"), result.Get("exit_code").Raw})

			pid := ""
			for timeout := 0.3; pid == ""; timeout *= 2 {
				result = sh.execute(JSON{"mode": "raw", "command": "printf $$; exec sleep 99", "timeout": timeout})
				assert.Equal(t, "124", result.Get("exit_code").Raw)
				pid = decoded(result, "stdout_b64")
			}
			harness.Eventually(t, "the process ends", func() bool { _, err := os.Stat("/proc/" + pid); return err != nil })
		})
	}
}

func TestDeferredCommandWaitsForItsProcess(t *testing.T) {
	sh := newSh(t)
	holder := exec.Command("sleep", "99")
	require.NoError(t, holder.Start())
	defer holder.Wait()
	defer holder.Process.Kill()
	deferred := func(query string) harness.Reply {
		return sh.Post("/execute?defer_pid="+strconv.Itoa(holder.Process.Pid)+query, JSON{"command": "echo $step", "timeout": 60}).OK()
	}
	held := deferred("")
	assert.Equal(t, "queued", held.Get("status").Str)
	assert.Contains(t, sh.await(deferred("&defer_timeout_ms=30").Get("command_id").Str).Get("stderr").Str, "defer_timeout_ms")
	expectResult(t, sh.await(deferred("&defer_start_time_ticks=1").Get("command_id").Str), 0, "\n")
	sh.expect("step=later", 0, "")
	holder.Process.Kill()
	expectResult(t, sh.await(held.Get("command_id").Str), 0, "later\n")
}

func TestOutputStreamsAsEvents(t *testing.T) {
	sh := newSh(t)
	wait, open := sh.gate()
	id := sh.start("echo one; "+wait+"; echo two; (exit 4)", "one")
	streamed := harness.Async(func() harness.Reply { return sh.Get("/stream/" + id) })
	open()
	var text, last string
	for line := range strings.Lines((<-streamed).OK().Text()) {
		if data, ok := strings.CutPrefix(line, "data: "); ok {
			text, last = text+gjson.Get(data, "text").Str, data
		}
	}
	assert.Equal(t, "one\ntwo\n", text)
	assert.Equal(t, "4", gjson.Get(last, "exit_code").Raw)
}

func TestOutputAndHistoryAreBounded(t *testing.T) {
	sh := newSh(t)
	flood := sh.execute(JSON{"command": "head -c 9000000 /dev/zero | tr '\\0' x; printf end", "timeout": 80})
	assert.True(t, flood.Get("stdout_truncated").Bool())
	assert.True(t, flood.Get("stdout").Str == strings.Repeat("x", 8<<20-3)+"end")

	for i := range 101 {
		sh.expect("echo "+strconv.Itoa(i), 0, strconv.Itoa(i)+"\n")
	}
	history := sh.Get("/history/" + strconv.Itoa(sh.ID)).OK()
	assert.Equal(t, []string{"100", "echo 1", "0"}, []string{history.Get("commands.#").Raw, history.Get("commands.0.command").Str, history.Get("commands.0.exit_code").Raw})
	evicted := sh.Get("/result/" + flood.Get("command_id").Str).OK()
	assert.Equal(t, []string{"0", "", "true"}, []string{evicted.Get("exit_code").Raw, evicted.Get("stdout").Str, evicted.Get("stdout_truncated").Raw})
}

func TestSessionsAreListedExportedResetAndDeleted(t *testing.T) {
	sh := newShell(t, harness.Shared(t), "sh", JSON{"cols": 100, "rows": 30, "startup_script": "begun=yes"})
	sh.expect("stty size; echo $begun; cd /usr", 0, "30 100\nyes\n")
	id := sh.run(`printf '\033[1m<b>\033[0m\n'`).Get("command_id").Str
	listed := sh.session()
	assert.Equal(t, []string{"sh", "/usr", "3"}, []string{listed.Get("shell").Str, listed.Get("cwd").Str, listed.Get("command_history.#").Raw})

	assert.Contains(t, sh.Get("/raw").OK().Text(), "\x1b[1m<b>\x1b[0m\r\n")
	assert.Contains(t, sh.Get("/raw", "format", "html").OK().Text(), "\n&lt;b&gt;\n")
	harness.Eventually(t, "the prompt is back", func() bool { return sh.Get("/raw", "format", "text", "tail", "2").Text() == "<b>\nmine> " })

	running := sh.start("sh -c 'trap \"\" HUP; echo $$; exec sleep 99'", "\n")
	job := printedPid(t, sh.Get("/result/"+running))
	sh.Post("/execute?reset=true&shell=missing-shell", JSON{"command": "true"}).Invalid("missing-shell")
	assert.True(t, harness.IsAlive(job), "a refused reset ends nothing")
	expectResult(t, sh.Post("/execute?reset=true&shell=sh&cwd_auto_create&cwd="+sh.home+"/new", JSON{"command": "echo $begun$PWD", "timeout": 60}).OK(), 0, sh.home+"/new\n")
	assert.Equal(t, "cancelled", sh.Get("/result/"+running).Get("status").Str)
	harness.Eventually(t, "the job is killed", func() bool { return !harness.IsAlive(job) })
	expectResult(t, sh.Post("/execute?cwd=/usr", JSON{"command": "pwd", "timeout": 60}).OK(), 0, sh.home+"/new\n")

	pid := int(sh.session().Get("pid").Int())
	sh.Delete("/" + strconv.Itoa(sh.ID)).OK()
	assert.False(t, harness.IsAlive(pid))
	assert.False(t, sh.session().Exists())
	sh.Get("/result/"+id).Fails(404, "COMMAND_NOT_FOUND")
	sh.Get("/history/"+strconv.Itoa(sh.ID)).Fails(404, "TERMINAL_NOT_FOUND")
	sh.Delete("/"+strconv.Itoa(sh.ID)).Fails(404, "TERMINAL_NOT_FOUND")
}

func TestShellRunsAsAnotherUserOnlyUnderRoot(t *testing.T) {
	terminal := harness.Shared(t).Terminal(t)
	result := terminal.Post("/execute?user=nobody&shell=sh", JSON{"command": "id -un; echo $USER $TROUPE_HOME", "timeout": 60})
	if os.Geteuid() != 0 {
		result.Invalid("root")
		return
	}
	expectResult(t, result.OK(), 0, "nobody\nnobody\n")
}

func TestBadTerminalRequestsNameTheCauseAndStartNothing(t *testing.T) {
	sh := shellAPI{API: harness.Shared(t).Terminal(t)}
	for query, named := range map[string]string{
		"shell=no-such-shell": "no-such-shell", "cwd=/no/such/dir": "/no/such/dir", "cwd=/etc/passwd": "not a directory",
		"user=no-such-user": "no-such-user", "env=A-B=1": "A-B", "timeout=-1": "timeout", "mode=raw&wait=false": "wait",
		"ssh_user=me": "ssh_host", "ssh_host=a%20b": `"a b"`, "ssh_host=localhost&socks5_host=localhost&socks5_port=0": "socks5_port",
		"ssh_host=localhost&ssh_key=/home/me/.ssh/id_rsa": "ssh_key",
	} {
		sh.Post("/execute?"+query, JSON{"command": "true"}).Invalid(named)
	}
	sh.Post("/execute", JSON{}).Invalid("command")
	sh.Post("/execute", JSON{"command": "a\x00b"}).Invalid("NUL")
	harness.Shared(t).API(t).Post("/api/v1/terminal/execute", JSON{"command": "true"}).Invalid("terminal_id")
	sh.Post("/write", JSON{"input": "x"}).Fails(404, "TERMINAL_NOT_FOUND")
	sh.Post("/state", JSON{"renderer": "dom"}).OK()
	sh.Post("/state", JSON{"reason": strings.Repeat("x", 4096)}).Fails(413, "PAYLOAD_TOO_LARGE")
	assert.False(t, sh.session().Exists())

	sh.Post("/execute?shell=sh", JSON{"command": "true", "cwd": "/no/such/dir", "wait": false}).Invalid("/no/such/dir")
	assert.Contains(t, sh.Post("/create", JSON{"shell": "false", "reset": true}).Fails(500, "TERMINAL_START_FAILED").Text(), "status 1")
	assert.Contains(t, sh.run("true").Get("stderr").Str, "never ran")
}
