package test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe-project/troupe/test/harness"
)

// shellAPI is a terminal whose shell has a home directory of its own.
type shellAPI struct {
	harness.API
	home string
	fish bool
}

// rcFiles give each shell a prompt and a function of the user's own.
var rcFiles = map[string]string{
	".bashrc":                  "PS1='mine> '\nPROMPT_COMMAND='prompts=$((prompts+1))'\ngreet() { echo hello from rc; }\n",
	".bash_profile":            ". ~/.bashrc\n",
	".zshrc":                   "PS1='mine> '\ngreet() { echo hello from rc; }\n",
	".zshenv":                  "skip_global_compinit=1\n",
	".shrc":                    "PS1='mine> '\ngreet() { echo hello from rc; }\n",
	".config/fish/config.fish": "set fish_greeting\nfunction fish_prompt; echo 'mine> '; end\nfunction greet; echo hello from rc; end\n",
	// Without this folder fish reads every manual page, in the background.
	".local/share/fish/generated_completions/none": "",
}

func newShell(t *testing.T, server *harness.Server, name string, options JSON) shellAPI {
	home := openDir(t)
	for file, text := range rcFiles {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(home, file)), 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(home, file), []byte(text), 0o644))
	}
	env := JSON{"HOME": home, "ENV": home + "/.shrc", "TMUX_TMPDIR": home, "XDG_CONFIG_HOME": home + "/.config", "XDG_DATA_HOME": home + "/.local/share"}
	if name == "tmux" {
		env["SHELL"] = "/bin/bash"
	}
	body := JSON{"shell": name, "cwd": home, "env": env}
	for key, value := range options {
		body[key] = value
	}
	sh := shellAPI{API: server.Terminal(t), home: home, fish: name == "fish"}
	sh.Post("/create", body).OK()
	return sh
}

// forEachShell runs a test in every shell, and in one over SSH.
func forEachShell(t *testing.T, test func(t *testing.T, sh shellAPI)) {
	for _, name := range []string{"bash", "zsh", "fish", "sh", "tmux"} {
		t.Run(name, func(t *testing.T) { test(t, newShell(t, harness.Shared(t), name, nil)) })
	}
	t.Run("ssh", func(t *testing.T) { test(t, newShell(t, harness.Shared(t), "bash", startSSHD(t).login())) })
}

// either picks the spelling of a command that the shell understands.
func (sh shellAPI) either(posix, fish string) string {
	if sh.fish {
		return fish
	}
	return posix
}

func (sh shellAPI) run(command string) harness.Reply {
	sh.T.Helper()
	return sh.execute(JSON{"command": command})
}

func (sh shellAPI) execute(body JSON) harness.Reply {
	sh.T.Helper()
	if body["timeout"] == nil {
		body["timeout"] = 80
	}
	return sh.Post("/execute", body).OK()
}

// expect runs a command, and checks its status and all its output.
func (sh shellAPI) expect(command string, status int, output string) {
	sh.T.Helper()
	expectResult(sh.T, sh.run(command), status, output)
}

func expectResult(t testing.TB, result harness.Reply, status int, output string) {
	t.Helper()
	require.Equal(t, "completed", result.Get("status").Str, "%.1000s", result.Body)
	assert.Equal(t, strconv.Itoa(status), result.Get("exit_code").Raw, "%.1000s", result.Body)
	assert.Equal(t, output, result.Get("stdout").Str, "%.200s", result.Get("command").Str)
}

// start runs a command without waiting, and returns its id once it has printed something.
func (sh shellAPI) start(command, printed string) string {
	sh.T.Helper()
	id := sh.execute(JSON{"command": command, "wait": false}).Get("command_id").Str
	sh.awaitOutput(id, printed)
	return id
}

func (sh shellAPI) awaitOutput(id, printed string) {
	sh.T.Helper()
	harness.Eventually(sh.T, "the command prints "+printed, func() bool {
		return strings.Contains(sh.Get("/result/"+id).OK().Get("stdout").Str, printed)
	})
}

func (sh shellAPI) await(id string) (result harness.Reply) {
	sh.T.Helper()
	harness.Eventually(sh.T, "the command ends", func() bool {
		result = sh.Get("/result/" + id).OK()
		return result.Get("status").Str != "running" && result.Get("status").Str != "queued"
	})
	return result
}

func (sh shellAPI) write(input string, enter bool) {
	sh.Post("/write", JSON{"input": input, "enter": enter}).OK()
}

func (sh shellAPI) transcript() string { return sh.Get("/raw", "format", "text").OK().Text() }

func (sh shellAPI) awaitTranscript(text string) {
	sh.T.Helper()
	harness.Eventually(sh.T, "the terminal shows "+text, func() bool { return strings.Contains(sh.transcript(), text) })
}

// gate returns a command that waits until open is called.
func (sh shellAPI) gate() (wait string, open func()) {
	path := filepath.Join(sh.home, "gate"+strconv.Itoa(harness.NewID()))
	return "sh -c 'until [ -e " + path + " ]; do sleep 0.02; done'", func() { require.NoError(sh.T, os.WriteFile(path, nil, 0o600)) }
}

func TestCommandsKeepStateAndGiveTheirRealStatus(t *testing.T) {
	forEachShell(t, func(t *testing.T, sh shellAPI) {
		sh.expect("greet", 0, "hello from rc\n")
		sh.expect("echo out; echo err >&2; sh -c 'exit 42'", 42, "out\nerr\n")
		sh.expect(sh.either("echo $?", "echo $status"), 0, "42\n")
		sh.expect("printf unfinished", 0, "unfinished")
		sh.expect(sh.either("cd /usr; plain=1; export SHARED=2; f() { echo f; }", "cd /usr; set plain 1; set -x SHARED 2; function f; echo f; end"), 0, "")
		sh.expect("echo $PWD $plain; printenv SHARED; f", 0, "/usr 1\n2\nf\n")

		if !sh.fish {
			sh.expect("alias cd=false", 0, "")
		}
		value := `a 'b' "c" \ $d` + "\n!"
		expectResult(t, sh.execute(JSON{"command": "printenv ONCE SHARED; pwd", "cwd": "~", "env": JSON{"ONCE": value, "SHARED": "3"}}),
			0, value+"\n3\n"+sh.home+"\n")
		sh.expect("pwd; printenv SHARED; printenv ONCE", 1, sh.home+"\n2\n")

		sh.expect(`printf '\033[31mred\033[0m\n'`, 0, "red\n")
		expectResult(t, sh.execute(JSON{"command": `printf '\033[31mred\033[0m\n'`, "ansi": true}), 0, "\x1b[31mred\x1b[0m\n")

		sh.expect(sh.either("PS1='new> '; unset PROMPT_COMMAND precmd_functions", "function fish_prompt; echo 'new> '; end"), 0, "")
		sh.expect("echo after", 0, "after\n")
	})
}

func TestCommandTextRunsUnchanged(t *testing.T) {
	long := strings.Repeat("0123456789", 10_000)
	forEachShell(t, func(t *testing.T, sh shellAPI) {
		sh.expect("printf %s "+long+" | sha256sum", 0, fmt.Sprintf("%x  -\n", sha256.Sum256([]byte(long))))
		assert.InDelta(t, 4<<10, len(sh.session().Get("command_history.0.command").Str), 16, "the list has only its start")
		sh.expect("echo 1 2 | awk '{\n  print $2\n  print $1\n}'", 0, "2\n1\n")
		sh.expect("# only a comment", 0, "")
		sh.expect("echo \"a!b !! é 世界\" 'x\ty' # and a comment", 0, "a!b !! é 世界 x\ty\n")
		if !sh.fish {
			sh.expect("cat <<'EOF'\n\tindented $HOME \\n\nEOF", 0, "\tindented $HOME \\n\n")
		}
		for _, broken := range []string{`echo "unclosed`, "if true", "no-such-command"} {
			result := sh.run(broken)
			assert.Equal(t, "marker", result.Get("completion").Str, result.Text())
			assert.NotZero(t, result.Get("exit_code").Int(), result.Text())
			assert.NotEmpty(t, result.Get("stdout").Str, result.Text())
		}
		sh.run(`printf '\033[6n'`) // Nothing reads the terminal's answer.
		sh.expect(sh.either("echo $?", "echo $status"), 0, "0\n")
		assert.Contains(t, sh.run(`echo "$PS1"; echo end`).Get("stdout").Str, "\nend\n")
		sh.expect("echo alive", 0, "alive\n")
	})
}

func TestStrictModeExitAndBackgroundJobsEndPromptly(t *testing.T) {
	t.Parallel()
	forEachShell(t, func(t *testing.T, sh shellAPI) {
		name := filepath.Base(t.Name())
		if !sh.fish {
			sh.expect(map[bool]string{true: "set -eu", false: "set -euo pipefail"}[name == "sh"]+"; kept=yes", 0, "")
			sh.expect("false; echo not reached", 1, "")
			if name != "sh" { // It has no way to outlive a failure under -e.
				sh.expect("echo $kept; case $- in *e*) echo strict; esac", 0, "yes\nstrict\n")
			}
			sh.expect("echo ok; set +eu", 0, "ok\n")
		}

		if name == "bash" || name == "zsh" {
			sh.expect("set -e; f() { false; echo not reached; }; f; echo nor this", 1, "")
			sh.expect("echo $kept; set +e", 0, "yes\n")
			sh.run("set -x")
			assert.NotContains(t, sh.run("set +x").Get("stdout").Str, "troupe")
		}

		wait, open := sh.gate()
		assert.Equal(t, "0", sh.run(wait+" &").Get("exit_code").Raw)
		open()
		sh.expect("sleep 0.2; sleep 0; echo no notice", 0, "no notice\n")

		result := sh.run(sh.either("echo bye; exit 3", "echo bye; exec sh -c 'exit 3'"))
		assert.Equal(t, "ended", result.Get("completion").Str, result.Text())
		assert.Equal(t, "3", result.Get("exit_code").Raw)
		if name != "tmux" { // It may end before it has read its pane's last words.
			assert.Contains(t, result.Get("stdout").Str, "bye\n")
		}
		sh.expect("greet", 0, "hello from rc\n")
		if name == "tmux" {
			assert.Equal(t, "null", sh.run("exec false").Get("exit_code").Raw, "a status that is not known is not made up")
		}
	})
}

func TestCommandsAreNeverTypedIntoAnotherProgram(t *testing.T) {
	t.Parallel()
	forEachShell(t, func(t *testing.T, sh shellAPI) {
		sh.expect("git init -q repo && cd repo && git -c user.name=t -c user.email=t@localhost commit -q --allow-empty -m \"$(seq 100)\"", 0, "")
		assert.Contains(t, sh.run("git -c core.pager=less log").Get("stdout").Str, "    100\n")

		pager := sh.start("seq 100 | less", "20")
		next := sh.execute(JSON{"command": "echo hi", "wait": false})
		assert.False(t, next.Get("started").Bool())
		sh.write("q", false)
		assert.Equal(t, "0", sh.await(pager).Get("exit_code").Raw)
		expectResult(t, sh.await(next.Get("command_id").Str), 0, "hi\n")

		sh.write("cat >~/typed", true)
		harness.Eventually(t, "cat runs", func() bool { _, err := os.Stat(sh.home + "/typed"); return err == nil })
		blocked := sh.execute(JSON{"command": "echo never", "timeout": 0.3})
		assert.Equal(t, "timed_out", blocked.Get("status").Str)
		assert.False(t, blocked.Get("started").Bool())
		sh.write("\x04", false)
		sh.write("echo half typed", false)
		sh.expect("wc -c <~/typed", 0, "0\n")
	})
}

func TestAbortInterruptsTheWholeCommand(t *testing.T) {
	t.Parallel()
	forEachShell(t, func(t *testing.T, sh shellAPI) {
		sh.expect(sh.either("kept=yes", "set kept yes"), 0, "")
		id := sh.execute(JSON{"command": "sh -c 'echo going; exec sleep 99'; echo not reached", "env": JSON{"ONCE": "1"}, "wait": false}).Get("command_id").Str
		sh.awaitOutput(id, "going")
		sh.Post("/execute/"+id+"/abort", nil).OK()
		result := sh.await(id)
		assert.Equal(t, "cancelled", result.Get("status").Str)
		assert.Equal(t, "130", result.Get("exit_code").Raw)
		assert.Regexp(t, `^going\n(\^C)?\n?$`, result.Get("stdout").Str)
		sh.Post("/execute/"+id+"/abort", nil).Fails(409, "COMMAND_NOT_ABORTABLE")
		sh.expect("echo $kept; printenv ONCE", 1, "yes\n")

		id = sh.start(`sh -c 'trap "" INT; echo stubborn; exec sleep 99'; touch reached`, "stubborn")
		sh.Post("/execute/"+id+"/abort", JSON{"force": true}).OK()
		assert.Equal(t, "cancelled", sh.await(id).Get("status").Str)
		sh.expect(`echo "new$kept"; test -e reached`, 1, "new\n")
	})
}

// A resize can have the prompt drawn again just as a command is on its way. A
// second loader would run the command twice, or be its input.
func TestCommandIsSentOnceWhateverThePromptDoes(t *testing.T) {
	sh := newShell(t, harness.Shared(t), "zsh", nil)
	sh.expect(`preexec() { print -nP $PS1; sleep 0.1 }`, 0, "")
	sh.expect(`unfunction preexec; read -t 0.2 line; echo "[$line]"`, 0, "[]\n")

	sh.expect("unset __troupe", 0, "")
	sh.expect("echo mended", 0, "mended\n")
}

func TestCommandsFollowAChangeOfShell(t *testing.T) {
	t.Parallel()
	for name, options := range map[string]JSON{"local": nil, "ssh": startSSHD(t).login()} {
		t.Run(name, func(t *testing.T) {
			sh := newShell(t, harness.Shared(t), "bash", options)
			sh.expect("export XDG_CONFIG_HOME=$PWD/config XDG_DATA_HOME=$PWD/data; mkdir -p data/fish/generated_completions", 0, "")
			sh.expect("exec zsh", 0, "")
			sh.expect("echo ${ZSH_VERSION:+zsh}", 0, "zsh\n")
			sh.write("fish", true)
			sh.expect("set -q FISH_VERSION; and echo fish", 0, "fish\n")
			sh.write("exit", true)
			sh.expect("echo ${ZSH_VERSION:+zsh}", 0, "zsh\n")
		})
	}
}

func TestWatchersSeeTheCommandAndNotItsLoader(t *testing.T) {
	for _, name := range []string{"bash", "zsh", "fish", "sh"} {
		t.Run(name, func(t *testing.T) {
			sh := newShell(t, harness.Shared(t), name, nil)
			sh.expect("echo one", 0, "one\n")
			sh.expect("echo two", 0, "two\n")
			assert.NotContains(t, sh.transcript(), "troupe")
			assert.Regexp(t, `(?s)mine> .*echo one\none\n.*mine> .*echo two\ntwo\n`, sh.transcript())
		})
	}
	t.Run("tmux", func(t *testing.T) {
		sh := newShell(t, harness.Shared(t), "tmux", nil)
		sh.expect("echo one", 0, "one\n")
		sh.expect("echo two", 0, "two\n")
		awaitOnScreen(sh.API, "^mine> echo one\none\nmine> echo two\ntwo\n")
	})
}
