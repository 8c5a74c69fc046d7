// Package shell runs commands in an interactive shell that people may be using
// too, and tells each command's output and status from all else on the terminal.
//
// The first command arms the shell with hooks (init.sh, init.fish) that print
// markers around each command and after each prompt. A command is sent only at a
// prompt. Where markers cannot vouch for one, because somebody has typed or
// another shell has taken over, the Host is asked what is in the foreground.
package shell

import (
	"bytes"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/troupe-project/troupe/pty"
)

const ctrlC = 3

// Job is one command.
type Job struct {
	ID   int64
	Text string
	Dir  string
	Env  map[string]string
	// Output is filled by the session.
	Output *Capture

	// These are guarded by the session.
	started, ended, interrupted bool
	startedAt                   time.Time
}

// Listener hears of a session's output, on the goroutine that called Follow.
type Listener struct {
	// Show gets what watchers should see. Old output has had its queries answered.
	Show func(output []byte, old bool)
	// Started gives the offset at which a job's output begins.
	Started func(id, offset int64)
	Ended   func(id int64, status int)
	// CaughtUp is called once, when all old output has been shown.
	CaughtUp func()
}

// Config describes a session.
type Config struct {
	Terminal pty.Terminal
	Host     Host
	Nonce    string
	Listener
	// Past is set for a terminal that an earlier server has used.
	Past *Past
}

// Past is what is known of an adopted terminal. Its retained output fills in the rest.
type Past struct {
	// End is where the terminal's old output ends, and PaneEnd that of a tmux pane.
	End, PaneEnd int64
	Notes        map[string][]byte
	Jobs         []*Job
	// Inside is the job in the midst of which the retained output begins.
	Inside *Job
}

// Session is a shell on a terminal. Any goroutine may use it.
type Session struct {
	Config
	// tmux, if that is the Host, has other keyboards and answers queries itself, so its input is not all seen here.
	tmux       *Tmux
	echo       echo
	lastOutput atomic.Int64
	inputs     atomic.Int64
	answered   atomic.Bool

	mu      sync.Mutex
	changed chan struct{}
	jobs    map[int64]*Job // Those whose markers may come.
	current *Job
	// unclaimed is the retained output before its first marker. It may be a job's
	// whose start the last server did not live to note.
	unclaimed *Capture
	dialect   dialect
	armed     []string // The images of the shells that have the hooks.
	// prompted says that a prompt was the last marker, and nothing is typed yet.
	prompted bool
	// arming says that the hooks are on their way. A prompt that comes before them is an old one.
	arming bool
	// touched says that somebody has typed since the shell was last armed, and
	// entered that they have sent a line since the last prompt.
	touched, entered bool
	// settled is when the shell should have dealt with what it was last sent.
	settled time.Time
	blocker string
	over    bool
}

// NewSession returns a session that does nothing until Follow is called.
func NewSession(config Config) *Session {
	s := &Session{Config: config, changed: make(chan struct{}), jobs: map[int64]*Job{}}
	s.echo.textOf = s.textOf
	s.tmux, _ = s.Host.(*Tmux)
	if past := s.Past; past != nil {
		for _, job := range past.Jobs {
			s.jobs[job.ID] = job
		}
		if s.current = past.Inside; s.current != nil {
			s.current.started = true
		} else if slices.ContainsFunc(past.Jobs, func(job *Job) bool { return !job.Output.isSealed() }) {
			s.unclaimed = &Capture{}
		}
		s.touched, s.armed = true, splitImages(past.Notes[armedNote])
	}
	return s
}

// update changes the state, and wakes Run.
func (s *Session) update(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	close(s.changed)
	s.changed = make(chan struct{})
}

func (s *Session) textOf(id int64) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if job := s.jobs[id]; job != nil {
		return job.Text
	}
	return ""
}

// Input types on behalf of a person. It never blocks.
func (s *Session) Input(p []byte) error {
	s.inputs.Add(1)
	s.touch(bytes.ContainsAny(p, "\r\n"), slices.Contains(p, ctrlC))
	return s.Terminal.Write(p)
}

// Answer types the reply to a program's query. If the program does not read it,
// it ends up on the shell's next line.
func (s *Session) Answer(p []byte) {
	s.answered.Store(true)
	_ = s.Terminal.Write(p)
}

// Interrupt presses Ctrl+C, if the job still has the shell. Unread input goes
// first: Ctrl+C would not get past it, and the shell would take it for commands.
func (s *Session) Interrupt(job *Job) {
	s.mu.Lock()
	age := time.Since(job.startedAt)
	s.mu.Unlock()
	if time.Sleep(launchTime - age); s.runs(job) {
		s.Terminal.DiscardInput()
	}
	if s.runs(job) {
		s.touch(false, true)
		_ = s.Terminal.Write([]byte{ctrlC})
	}
}

func (s *Session) runs(job *Job) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.current != nil && s.current.ID == job.ID
}

// Kill ends the shell and what it has in the foreground, which first gets
// SIGTERM if it has any grace. It returns once they have been sent SIGKILL.
func (s *Session) Kill(grace time.Duration) {
	signal := s.Terminal.Signal
	if s.tmux != nil {
		signal = s.tmux.signaller()
	}
	// Otherwise the shell would go on to the rest of the command.
	signal(pty.Leader, syscall.SIGSTOP)
	if grace > 0 {
		signal(pty.Foreground, syscall.SIGTERM)
		time.Sleep(grace)
	}
	signal(pty.Foreground, syscall.SIGKILL)
	signal(pty.Leader, syscall.SIGKILL)
}

func (s *Session) touch(entered, interrupted bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.touched, s.entered = true, s.entered || entered
	s.settled = time.Now().Add(inputTime)
	if interrupted && s.current != nil {
		s.current.interrupted = true
	}
}

// Inputs counts the calls of Input.
func (s *Session) Inputs() int64 { return s.inputs.Load() }

// LastOutput is when the terminal last printed anything.
func (s *Session) LastOutput() time.Time { return time.Unix(0, s.lastOutput.Load()) }

// Blocker names the program that was last found in the way of a command, if any.
func (s *Session) Blocker() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.blocker
}
