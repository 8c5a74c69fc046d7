package ssh

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"path"
	"slices"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/crypto/ssh"

	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/pty"
	"github.com/troupe-project/troupe/pty/shell"
)

// Launch describes a remote shell as a caller asks for it.
type Launch struct {
	Shell, Dir string
	MakeDir    bool
	Env        map[string]string
	Cols, Rows int
	// Name is that of the session to show, if Shell is tmux.
	Name string
}

// Terminal is a pty.Terminal on another machine. It ends with the server.
type Terminal struct {
	Host *Host
	// Tmux is set if that is what the terminal shows. Its session outlives the connection.
	Tmux    *shell.Tmux
	session *ssh.Session
	output  io.Reader
	input   *pty.Queue

	mu  sync.Mutex
	log pty.Log
}

func start(client *ssh.Client, address string, launch Launch) (*Terminal, error) {
	host, err := newHost(client, address)
	if err == nil {
		err = host.prepare(launch)
	}
	if err != nil {
		return nil, err
	}
	switch {
	case shell.IsTmux(host.shellPath):
		return host.startTmux(launch)
	case launch.Shell == "" && launch.Dir == "" && len(launch.Env) == 0:
		return host.openTerminal(launch, "")
	default:
		return host.openTerminal(launch, host.setUp()+"exec "+shell.Quote(host.shellPath)+" -l\n")
	}
}

func (h *Host) startTmux(launch Launch) (terminal *Terminal, err error) {
	tmux := &shell.Tmux{Machine: h, Program: h.shellPath, Session: launch.Name}
	if _, ok := h.Sh("mkfifo " + shell.Quote(h.Path(shell.PaneFile))); !ok {
		return nil, h.errRefused(errors.New("tmux needs mkfifo there"))
	}
	if tmux.Pane, err = h.openTerminal(launch, tmux.PaneScript()); err != nil {
		return nil, err
	}
	terminal, err = h.openTerminal(launch, h.setUp()+"exec "+shell.Quote(h.shellPath)+" "+strings.Join(tmux.Args(), " ")+"\n")
	if err == nil {
		terminal.Tmux = tmux
	}
	return terminal, err
}

// openTerminal runs a script on a new terminal, or without one the login shell.
func (h *Host) openTerminal(launch Launch, script string) (*Terminal, error) {
	session, err := h.client.NewSession()
	if err != nil {
		return nil, h.errRefused(err)
	}
	stdin, _ := session.StdinPipe() // These fail only after Start.
	stdout, _ := session.StdoutPipe()
	if err = session.RequestPty(shell.Term, launch.Rows, launch.Cols, ssh.TerminalModes{ssh.IUTF8: 1}); err != nil {
		return nil, h.errRefused(err)
	}
	if name := shell.NewNonce(); script == "" {
		err = session.Shell()
	} else if err = h.Stage(name, []byte(`rm -f "$0"`+"\n"+script)); err == nil {
		err = session.Start("exec sh " + shell.Quote(h.Path(name)))
	}
	if err != nil {
		return nil, h.errRefused(err)
	}
	return &Terminal{Host: h, session: session, output: stdout, input: pty.NewQueue(stdin)}, nil
}

// prepare checks that the shell and the directory exist.
func (h *Host) prepare(launch Launch) error {
	name := loginShell
	if launch.Shell != "" {
		name = shell.Quote(launch.Shell)
	}
	var ok bool
	var err error
	if h.shellPath, ok, err = h.run("command -v " + name); err != nil {
		return err
	} else if !ok {
		return fault.Invalid("shell", "%q is not installed on %s; install it, or ask for another", launch.Shell, h.address)
	}
	dir := shell.QuotePath(cmp.Or(launch.Dir, "."))
	if launch.MakeDir {
		_, _, _ = h.run("(umask 022; mkdir -p -- " + dir + ")")
	}
	if h.Dir, ok, err = h.run("(cd -- " + dir + " && pwd)"); err != nil {
		return err
	} else if !ok {
		return fault.Invalid("cwd", "%q is not a directory on %s; make it first", launch.Dir, h.address)
	}
	h.Shell, h.exports = path.Base(h.shellPath), exports(launch.Env)
	return nil
}

func (t *Terminal) Write(input []byte) error { return t.input.Offer(slices.Clone(input)) }

func (t *Terminal) Resize(cols, rows int) {
	t.input.Do(func() { _ = t.session.WindowChange(rows, cols) })
}

// DiscardInput has the far side read off what waits there: up to the megabytes of SSH's window.
func (t *Terminal) DiscardInput() {
	t.input.Discard()
	_, _, _ = t.Host.run("discard_input")
}

func (t *Terminal) Signal(target pty.Target, signal syscall.Signal) {
	kill := shell.KillCommand(signal)
	if target == pty.Foreground {
		_, _, _ = t.Host.run(`find_foreground && ` + kill + `"-$foreground"`)
	} else if _, ok, _ := t.Host.run(`find_shell && ` + kill + `"$shell"`); !ok && signal == syscall.SIGKILL {
		t.Close()
	}
}

// Note keeps nothing, since nobody can adopt the terminal.
func (t *Terminal) Note(string, []byte) {}

func (t *Terminal) Follow(receive func(offset int64, output []byte)) pty.Exit {
	buffer := make([]byte, 32<<10)
	for {
		n, err := t.output.Read(buffer)
		t.mu.Lock()
		offset := t.log.End()
		t.log.Append(buffer[:n])
		t.mu.Unlock()
		if err != nil {
			return t.Host.exitOf(t.session.Wait())
		}
		receive(offset, buffer[:n])
	}
}

func (h *Host) exitOf(err error) pty.Exit {
	if exit, ok := errors.AsType[*ssh.ExitError](err); ok {
		return pty.Exit{Code: exit.ExitStatus()}
	}
	if err != nil {
		return pty.Exit{Lost: h.errLost()}
	}
	return pty.Exit{}
}

func (t *Terminal) Retained() ([]byte, error) {
	t.mu.Lock()
	pieces := t.log.Since(0)
	t.mu.Unlock()
	return bytes.Join(pieces, nil), nil
}

// Close ends the connection, which stays open after the shell has ended.
func (t *Terminal) Close() { t.Host.client.Close() }
