package terminal

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/troupe-project/troupe/actors/kit"
	"github.com/troupe-project/troupe/actors/msg"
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
	// One of these is the host of a local session.
	Local *shell.Local `json:",omitempty"`
	Tmux  *shell.Tmux  `json:",omitempty"`
}

// session is one run of a shell. Only exit and viewers belong to the actor: the
// rest is fixed, and safe to use on any goroutine.
type session struct {
	facts
	pid      int // 0 over SSH
	terminal pty.Terminal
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

// local is nil over SSH.
func (s *session) local() *shell.Local {
	if s.Tmux != nil {
		return s.Tmux.Local
	}
	return s.Local
}

func (s *session) stagingFolder() string {
	if s == nil || s.local() == nil {
		return ""
	}
	return s.local().Folder
}

// keptBy completes a local session.
func (s *session) keptBy(terminal *keeper.Terminal) {
	s.terminal, s.pid = terminal, terminal.Pid
	if s.Tmux != nil {
		s.host = s.Tmux
	} else {
		s.Local.Pid, s.host = terminal.Pid, s.Local
	}
}

// resize changes the size of the screen and of the terminal. It never blocks.
func (s *session) resize(cols, rows int) {
	s.view.Resize(cols, rows)
	s.terminal.Resize(cols, rows)
}

// close ends the shell, and returns once the actor has been told.
func (s *session) close() {
	s.closed.Store(true)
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
		kept.Detach()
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
	exit, err := kit.Guarded(func() (pty.Exit, error) { return s.shell.Follow(), nil })
	if err != nil {
		s.terminal.Close()
		return pty.Exit{Lost: err}
	}
	return exit
}
