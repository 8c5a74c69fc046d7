package ssh

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"path"
	"slices"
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
}

// Terminal is a pty.Terminal on another machine. It ends with the server.
type Terminal struct {
	Host    *Host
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
	session, err := client.NewSession()
	if err != nil {
		return nil, host.errRefused(err)
	}
	stdin, _ := session.StdinPipe() // These fail only after Start.
	stdout, _ := session.StdoutPipe()
	if err = session.RequestPty(shell.Term, launch.Rows, launch.Cols, ssh.TerminalModes{ssh.IUTF8: 1}); err != nil {
		return nil, host.errRefused(err)
	}
	if launch.Shell == "" && launch.Dir == "" && len(launch.Env) == 0 {
		err = session.Shell()
	} else if err = host.Stage("start", []byte(`rm -f "$0"`+"\n"+host.setUp+"exec "+shell.Quote(host.shellPath)+" -l\n")); err == nil {
		err = session.Start("exec sh " + shell.Quote(host.Path("start")))
	}
	if err != nil {
		return nil, host.errRefused(err)
	}
	return &Terminal{Host: host, session: session, output: stdout, input: pty.NewQueue(stdin)}, nil
}

// prepare checks that the shell and the directory exist.
func (h *Host) prepare(launch Launch) error {
	name := `"${SHELL:-sh}"`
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
	h.Shell, h.setUp = path.Base(h.shellPath), "cd -- "+shell.Quote(h.Dir)+" || exit\n"+exports(launch.Env)
	return nil
}

func (t *Terminal) Write(input []byte) error { return t.input.Offer(slices.Clone(input)) }

func (t *Terminal) Resize(cols, rows int) {
	t.input.Do(func() { _ = t.session.WindowChange(rows, cols) })
}

func (t *Terminal) Interrupt() {
	if t.input.Discard() {
		// The terminal's own buffer is full, so Ctrl+C would wait behind it.
		t.Signal(pty.Foreground, syscall.SIGINT)
		return
	}
	t.input.Put([]byte{3})
}

func (t *Terminal) Signal(target pty.Target, signal syscall.Signal) {
	kill := "kill -s " + signalNames[signal]
	if target == pty.Foreground {
		_, _, _ = t.Host.run(`find_foreground && ` + kill + ` -- "-$foreground"`)
	} else if _, ok, _ := t.Host.run(`find_shell && ` + kill + ` "$shell"`); !ok && signal == syscall.SIGKILL {
		t.Close()
	}
}

// Note keeps nothing, since nobody can adopt the terminal.
func (t *Terminal) Note(string, []byte) {}

func (t *Terminal) Follow(receive func(offset int64, output []byte)) pty.Exit {
	defer t.Close()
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

func (t *Terminal) Close() { t.Host.client.Close() }
