package shell

import (
	"fmt"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"github.com/troupe-project/troupe/pty"
)

// PaneFile is the named pipe into which tmux copies a pane's output.
const PaneFile = "pane"

// Machine is a Host on which tmux can be driven.
type Machine interface {
	Host
	// Sh runs a script as the shell's user, and returns its output.
	Sh(script string) (output string, ok bool)
	// ForegroundOf describes the foreground of the terminal that a process is on.
	ForegroundOf(pid int) Foreground
}

// Tmux is the Host of a terminal that shows a tmux session. Commands run in the
// active pane. Its own output comes through a second terminal, which retains it
// as the first does what tmux draws.
type Tmux struct {
	Machine `json:"-"`
	// Pane is the terminal that runs PaneScript.
	Pane pty.Terminal `json:"-"`
	// Program is the path of tmux.
	Program, Session string
	// Owned says that the session was made for this terminal, and so ends with it.
	Owned bool

	mu    sync.Mutex
	piped string // The pane that is being copied.
	last  pane   // The active pane, as it was last seen.
}

// Args make tmux attach to the session, or else start it.
func (t *Tmux) Args() []string { return []string{"-u", "new-session", "-A", "-s", t.Session} }

// PaneScript prints what comes through the pipe. Until a line is typed it holds
// the pipe open, so that the copying can move from pane to pane.
func (t *Tmux) PaneScript() string {
	pipe := Quote(t.Path(PaneFile))
	return "stty -opost -echo; cat " + pipe + " & read -r line >" + pipe + "; wait\n"
}

func (t *Tmux) run(args ...string) (output string, ok bool) {
	script := "exec " + Quote(t.Program)
	for _, arg := range args {
		script += " " + Quote(arg)
	}
	return t.Sh(script)
}

type pane struct {
	id            string
	pid           int
	column, width int
	inMode, piped bool
}

func (t *Tmux) activePane() (p pane, ok bool) {
	output, _ := t.run("display-message", "-p", "-t", "="+t.Session+":", "#{pane_id} #{pane_pid} #{pane_in_mode} #{pane_pipe} #{cursor_x} #{pane_width}")
	_, err := fmt.Sscan(output, &p.id, &p.pid, &p.inMode, &p.piped, &p.column, &p.width)
	return p, err == nil
}

// Foreground also moves the copying to the active pane, once that is at a prompt.
func (t *Tmux) Foreground() Foreground {
	active, ok := t.activePane()
	if !ok || active.inMode {
		return Foreground{Name: "tmux"}
	}
	front := t.ForegroundOf(active.pid)
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.last = active; front.Name != "" && !front.AtPrompt {
		return front
	}
	if t.piped != active.id || !active.piped {
		t.stopCopying()
		copier := "exec cat >" + strings.NewReplacer("#", "##", "%", "%%").Replace(Quote(t.Path(PaneFile)))
		if _, ok := t.run("pipe-pane", "-t", active.id, copier); !ok {
			return Foreground{Name: "tmux"}
		}
		t.piped = active.id
	}
	return front
}

// rubOut is what a shell prints to remove a loader that was typed at the cursor and entered.
func (t *Tmux) rubOut(loader string) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	rows := (t.last.column+len(loader))/max(1, t.last.width) + 1
	return fmt.Sprintf("\x1b[%dA\x1b[%dG\x1b[J", rows, t.last.column+1)
}

func (t *Tmux) stopCopying() {
	if t.piped != "" {
		_, _ = t.run("pipe-pane", "-t", t.piped)
	}
}

// endPane has Pane end, after the last of its output.
func (t *Tmux) endPane() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.stopCopying()
	_ = t.Pane.Write([]byte("\n"))
}

// exit is how the pane's shell ended, if it said so. tmux's client always exits with 0.
func (t *Tmux) exit() (exit pty.Exit) {
	word, _ := t.Sh("cat " + Quote(t.Path(commandFile)))
	_, err := fmt.Sscanf(word, "# %d", &exit.Code)
	exit.Unknown = err != nil
	return exit
}

func (t *Tmux) Cwd() string {
	if _, local := t.Machine.(*Local); !local {
		return t.Machine.Cwd()
	}
	active, _ := t.activePane()
	return cwdOf(active.pid)
}

// signaller reaches the active pane, since the terminal itself has only tmux's
// client. tmux resumes a stopped shell, so the shell is killed in place of that.
func (t *Tmux) signaller() func(pty.Target, syscall.Signal) {
	active, ok := t.activePane()
	line, _ := t.Sh("cat " + procPath(active.pid, "stat"))
	stat, known := ParseStat(line)
	return func(target pty.Target, signal syscall.Signal) {
		switch {
		case ok && signal == syscall.SIGSTOP:
			t.Sh(KillCommand(syscall.SIGKILL) + strconv.Itoa(active.pid))
		case known && target == pty.Foreground && stat.foregroundPid() > 1:
			t.Sh(KillCommand(signal) + strconv.Itoa(-stat.foregroundPid()))
		}
	}
}

func (t *Tmux) Close() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.Owned {
		_, _ = t.run("kill-session", "-t", "="+t.Session)
	} else {
		t.stopCopying()
	}
	t.Machine.Close()
}
