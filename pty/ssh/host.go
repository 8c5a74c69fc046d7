package ssh

import (
	"bufio"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/crypto/ssh"

	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/pty/shell"
)

//go:embed host.sh
var hostScript string

const loginShell = `"${SHELL:-sh}"`

// Host is the far machine, as the shell.Host of one shell.
type Host struct {
	// Shell and Dir are the name of the shell and where it began.
	Shell, Dir string

	client  *ssh.Client
	address string
	folder  string
	// exports give a process the session's environment.
	exports, shellPath string

	mu       sync.Mutex
	stdin    io.Writer
	stdout   *bufio.Reader
	sentinel string
}

func newHost(client *ssh.Client, address string) (*Host, error) {
	h := &Host{client: client, address: address, sentinel: shell.NewNonce()}
	session, err := client.NewSession()
	if err != nil {
		return nil, h.errRefused(err)
	}
	h.stdin, _ = session.StdinPipe() // These fail only after Start.
	stdout, _ := session.StdoutPipe()
	h.stdout = bufio.NewReader(stdout)
	if err := session.Start("exec sh"); err != nil {
		return nil, h.errRefused(err)
	}
	// The first answer takes along whatever the login has printed.
	_, _, _ = h.run(hostScript)
	if h.folder, _, err = h.run(`printf %s "$folder"`); err != nil {
		return nil, h.errRefused(errors.New("it must run sh, and have a writable temporary directory"))
	}
	return h, nil
}

func (h *Host) errRefused(err error) error {
	return fault.TerminalStart.New("%s took the login but gave no shell: %w", h.address, err)
}

func (h *Host) errLost() error {
	return fault.SSHLost.New("the SSH connection to %s was lost; the next command connects anew", h.address)
}

// run has the far sh run a script, and returns its output and whether it succeeded.
func (h *Host) run(script string) (output string, ok bool, err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	_, err = fmt.Fprintf(h.stdin, "{ %s\n} </dev/null 2>/dev/null; printf '\\n%s %%s\\n' $?\n", script, h.sentinel)
	var lines strings.Builder
	for err == nil {
		var line string
		line, err = h.stdout.ReadString('\n')
		if status, done := strings.CutPrefix(line, h.sentinel+" "); done {
			return strings.TrimRight(lines.String(), "\n"), status == "0\n", nil
		}
		lines.WriteString(line)
	}
	return "", false, h.errLost()
}

func (h *Host) Path(name string) string { return path.Join(h.folder, name) }

func (h *Host) Stage(name string, content []byte) error {
	_, ok, err := h.run("printf %s " + shell.Quote(string(content)) + " >" + shell.Quote(h.Path(name)))
	if err == nil && !ok {
		return fault.Storage.New("the command could not be written to %s on %s; free some space there, or reset the terminal", h.folder, h.address)
	}
	return err
}

func (h *Host) Sh(script string) (output string, ok bool) {
	output, ok, _ = h.run("(" + h.exports + script + "\n)")
	return output, ok
}

func (h *Host) Foreground() shell.Foreground {
	return h.foreground("describe_foreground")
}

func (h *Host) ForegroundOf(pid int) shell.Foreground {
	return h.foreground("(shell=" + strconv.Itoa(pid) + "; describe_foreground)")
}

func (h *Host) foreground(script string) shell.Foreground {
	output, _, _ := h.run(script)
	status, rest, _ := strings.Cut(output, "\n")
	arguments, modes, _ := strings.Cut(rest, "\n")
	stat, ok := shell.ParseStat(status)
	switch {
	case status == "":
		return shell.Foreground{}
	case !ok:
		return shell.Leaderless
	}
	return shell.Describe(stat, strings.FieldsFunc(arguments, func(r rune) bool { return r == '\t' }), func() shell.Input {
		switch {
		case modes == "":
			return shell.NotATerminal
		case slices.Contains(strings.Fields(modes), "-icanon"):
			return shell.Editing
		}
		return shell.Canonical
	})
}

// Cwd is unknown: listing terminals must not wait for a link that may be dead.
func (h *Host) Cwd() string { return "" }

// Close has nothing to do, since the far sh tidies up when the connection ends.
func (h *Host) Close() {}

func (h *Host) Exec(ctx context.Context, job *shell.Job, stderr io.Writer) (int, error) {
	name := strconv.FormatInt(job.ID, 10)
	file := shell.Quote(h.Path(name))
	script := "echo $$ >" + file + ".pid\n" + h.setUp() + exports(job.Env)
	if job.Dir != "" {
		script += "cd -- " + shell.QuotePath(job.Dir) + " || exit\n"
	}
	program := shell.Quote(h.shellPath)
	if shell.IsTmux(h.shellPath) {
		program = loginShell
	}
	script += "exec " + program + " " + file + ".text\n"
	defer func() { _, _, _ = h.run("rm -f " + file + " " + file + ".*") }()
	if err := errors.Join(h.Stage(name, []byte(script)), h.Stage(name+".text", []byte(job.Text))); err != nil {
		return 0, err
	}
	session, err := h.client.NewSession()
	if err != nil {
		return 0, h.errRefused(err)
	}
	defer session.Close()
	session.Stdout, session.Stderr = job.Output, stderr
	done := make(chan struct{})
	defer close(done)
	defer context.AfterFunc(ctx, func() {
		if !h.stop("-$(cat "+file+".pid)", done) {
			session.Close()
		}
	})()
	exit := h.exitOf(session.Run("exec sh " + file))
	return exit.Code, exit.Lost
}

// stop signals a process group until done, and reports whether that came in time.
// SIGTERM is repeated only while it finds nobody, since the command may be yet to start.
func (h *Host) stop(group string, done <-chan struct{}) bool {
	deadline := time.After(shell.KillDelay)
	for sent := false; ; {
		if !sent {
			_, sent, _ = h.run(shell.KillCommand(syscall.SIGTERM) + group)
		}
		select {
		case <-done:
			return true
		case <-time.After(shell.KillDelay / 50):
		case <-deadline:
			_, _, _ = h.run(shell.KillCommand(syscall.SIGKILL) + group)
			return false
		}
	}
}

// setUp puts a process in the session's directory and environment.
func (h *Host) setUp() string { return "cd -- " + shell.Quote(h.Dir) + " || exit\n" + h.exports }

func exports(env map[string]string) string {
	if len(env) == 0 {
		return ""
	}
	return "export " + shell.Assignments(env) + "\n"
}
