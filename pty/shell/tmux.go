package shell

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/troupe-project/troupe/internal/child"
	"github.com/troupe-project/troupe/pty"
)

const (
	paneFile    = "pane"
	tmuxTimeout = 10 * time.Second
)

// Tmux is the Host of a terminal that shows a tmux session. Commands run in the
// active pane, whose own output tmux copies into a named pipe.
type Tmux struct {
	*Local
	Session string
	// Owned says that the session was made for this terminal, and so ends with it.
	Owned bool

	mu    sync.Mutex
	piped string // The pane that is being copied.
	last  pane   // The active pane, as it was last seen.
}

// NewTmux makes local's program attach to the named session, or else start it.
func NewTmux(local *Local, session string) (*Tmux, error) {
	t := &Tmux{Local: local, Session: session}
	_, err := t.run("has-session", "-t", "="+session)
	t.Owned = err != nil
	local.Program.Args = []string{"tmux", "-u", "new-session", "-A", "-s", session}
	if err = local.makeFolder(); err == nil {
		err = syscall.Mkfifo(t.Path(paneFile), 0o600)
	}
	if user := local.Program.User; err == nil && user != nil {
		err = os.Chown(t.Path(paneFile), int(user.Uid), int(user.Gid))
	}
	return t, err
}

func (t *Tmux) run(args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), tmuxTimeout)
	defer cancel()
	cmd := t.command(t.Program.Path, args...)
	cmd.Dir = "/"
	output, err := child.Output(ctx, cmd)
	return string(output), err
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
	front := foregroundOf(active.pid)
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.last = active; front.Name != "" && !front.AtPrompt {
		return front
	}
	if t.piped != active.id || !active.piped {
		t.stopCopying()
		// Opened for reading too, the pipe outlasts a server that goes.
		copier := "exec cat 1<>" + strings.NewReplacer("#", "##", "%", "%%").Replace(Quote(t.Path(paneFile)))
		if _, err := t.run("pipe-pane", "-t", active.id, copier); err != nil {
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

// follow passes on the pane's output until stop is called.
func (t *Tmux) follow(receive func(offset int64, output []byte)) (stop func()) {
	pipe, err := os.OpenFile(t.Path(paneFile), os.O_RDWR, 0)
	if err != nil {
		return func() {}
	}
	var reading sync.WaitGroup
	reading.Go(func() {
		buffer := make([]byte, 16<<10)
		for {
			n, err := pipe.Read(buffer)
			if err != nil {
				pty.Drain(pipe, func(p []byte) { receive(0, p) })
				return
			}
			receive(0, buffer[:n])
		}
	})
	return func() {
		_ = pipe.SetReadDeadline(time.Now())
		reading.Wait()
		pipe.Close()
	}
}

// exit is how the pane's shell ended, if it said so. tmux's client always exits with 0.
func (t *Tmux) exit() (exit pty.Exit) {
	word, _ := os.ReadFile(t.Path(commandFile))
	_, err := fmt.Sscanf(string(word), "# %d", &exit.Code)
	exit.Unknown = err != nil
	return exit
}

func (t *Tmux) Cwd() string {
	active, _ := t.activePane()
	return cwdOf(active.pid)
}

func (t *Tmux) Exec(ctx context.Context, job *Job, stderr io.Writer) (int, error) {
	path, err := findShell("")
	if err != nil {
		return 0, err
	}
	return t.exec(ctx, path, job, stderr)
}

// signaller reaches the active pane, since the terminal itself has only tmux's
// client. tmux resumes a stopped shell, so the shell is killed in place of that.
func (t *Tmux) signaller() func(pty.Target, syscall.Signal) {
	active, ok := t.activePane()
	stat, known := readStat(active.pid)
	return func(target pty.Target, signal syscall.Signal) {
		switch {
		case ok && signal == syscall.SIGSTOP:
			_ = syscall.Kill(active.pid, syscall.SIGKILL)
		case known && target == pty.Foreground && stat.foregroundPid() > 1:
			_ = syscall.Kill(-stat.foregroundPid(), signal)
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
	t.Local.Close()
}
