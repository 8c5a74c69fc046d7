package terminal

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/record"
	"github.com/troupe-project/troupe/pty"
	"github.com/troupe-project/troupe/pty/keeper"
	"github.com/troupe-project/troupe/pty/shell"
	"github.com/troupe-project/troupe/pty/view"
)

// facts are what never changes about a session. They are the keeper's note on it.
type facts struct {
	Options   msg.SessionOptions
	Shell     string
	Dir       string
	Nonce     string
	CreatedAt time.Time
	// Program is set if the session runs one in place of a shell.
	Program *Program `json:",omitempty"`
	// These are the host of a local session.
	Local *shell.Local `json:",omitempty"`
	Tmux  *shell.Tmux  `json:",omitempty"`
}

// session is one run of a shell. Only exit and viewers belong to the actor: the
// rest is fixed, and safe to use on any goroutine.
type session struct {
	facts
	pid      int // 0 over SSH
	terminal pty.Terminal
	pane     *keeper.Terminal // That of a local tmux.
	host     shell.Host
	shell    *shell.Session
	view     *view.View

	// life ends when the session is closed or left; release ends it.
	life    context.Context
	release context.CancelFunc
	// running ends with life, or sooner, with the shell.
	running     context.Context
	stopRunning context.CancelFunc
	closed      atomic.Bool
	left        atomic.Bool
	pumped      chan struct{}

	exit    *pty.Exit
	viewers []*Viewer
}

func (s *session) live() bool { return s != nil && s.exit == nil }

// exitCode is nil unless the shell has ended with a known status.
func (s *session) exitCode() *int {
	if s.exit == nil || s.exit.Lost != nil || s.exit.Unknown {
		return nil
	}
	return &s.exit.Code
}

func (s *session) stagingFolder() string {
	if s == nil || s.Local == nil {
		return ""
	}
	return s.Local.Folder
}

// keptBy completes a local session. The keeper holds a tmux pane's output under
// the negative of its terminal's number.
func (s *session) keptBy(client *keeper.Client, terminal *keeper.Terminal, adopted bool) (err error) {
	s.terminal, s.pid = terminal, terminal.Pid
	s.Local.Pid, s.host = terminal.Pid, s.Local
	if s.Tmux == nil {
		return nil
	}
	s.Tmux.Machine, s.host = s.Local, s.Tmux
	if adopted {
		s.pane, err = client.Attach(-terminal.Number)
	}
	if s.pane == nil && err == nil {
		s.pane, err = client.Spawn(-terminal.Number, s.Local.Script(s.Tmux.PaneScript()), nil)
	}
	s.Tmux.Pane = s.pane
	return err
}

// resize changes the size of the screen and of the terminal. It never blocks.
func (s *session) resize(cols, rows int) {
	s.view.Resize(cols, rows)
	s.terminal.Resize(cols, rows)
}

// close ends the shell, and returns once the actor has been told.
func (s *session) close() {
	if s.closed.Store(true); s.pane != nil {
		s.pane.Close()
	}
	s.terminal.Close()
	s.host.Close()
	s.release()
	if s.pumped != nil {
		<-s.pumped
	}
}

// leave lets go of the session. A local shell runs on, for whoever adopts it.
func (s *session) leave() {
	if kept, ok := s.terminal.(*keeper.Terminal); ok {
		s.left.Store(true)
		if kept.Detach(); s.pane != nil {
			s.pane.Detach()
		}
	} else {
		s.close()
	}
}

// pump makes s the terminal's session, and starts the goroutine that reads it.
func (t *terminal) pump(s *session, cols, rows int, past *shell.Past) {
	inActor := func(run func()) {
		t.self.Do(func() {
			if t.session == s && !t.finishing {
				run()
			}
		})
	}
	s.view = view.New(cols, rows, func(answer []byte) { s.shell.Answer(answer) })
	s.shell = shell.NewSession(shell.Config{
		Terminal: s.terminal, Host: s.host, Nonce: s.Nonce, Past: past,
		Listener: shell.Listener{
			Show: func(output []byte, old bool) {
				if old {
					s.view.Replay(output)
				} else {
					s.view.Write(output)
				}
			},
			Started:  func(id, offset int64) { inActor(func() { t.started(record.ID(id), offset) }) },
			Ended:    func(id int64, status int) { inActor(func() { t.ended(record.ID(id), status) }) },
			CaughtUp: func() { inActor(t.caughtUp) },
		},
	})
	s.pumped = make(chan struct{})
	s.running, s.stopRunning = context.WithCancel(s.life)
	t.session = s
	context.AfterFunc(s.life, func() {
		if !s.closed.Load() {
			s.leave()
		}
	})
	go func() {
		defer close(s.pumped)
		exit := s.follow()
		inActor(func() { t.shellEnded(exit) })
		s.view.Close()
	}()
}

// follow keeps a panic over one terminal's output from ending the server.
func (s *session) follow() pty.Exit {
	exit, err := fault.Guarded(func() (pty.Exit, error) { return s.shell.Follow(), nil })
	if err != nil {
		exit = pty.Exit{Lost: err}
	}
	if err != nil || s.Local == nil { // An SSH connection is of no more use.
		s.terminal.Close()
	}
	return exit
}
