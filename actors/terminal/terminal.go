package terminal

import (
	"context"
	"strconv"
	"time"

	"github.com/troupe-project/troupe/actors/kit"
	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/internal/clip"
	"github.com/troupe-project/troupe/internal/fault"
)

// The list of terminals has so many commands of each, and so much of their text.
const listedCommands, listedText = 10, 4 << 10

// describe asks a terminal for its msg.TerminalSession, which is zero if it has no session.
type describe struct{}

// stagingFolder asks a terminal for that of its shell, once it has adopted the shell.
type stagingFolder struct{}

// phase is what a terminal is doing to its session. Most calls wait until it is steady.
type phase int

const (
	adopting phase = iota
	steady
	opening
	closing
)

// terminal is the actor of one terminal id. It has one session at a time, and
// its commands outlast them.
type terminal struct {
	*shared
	self *kit.Self
	id   int

	phase   phase
	parked  []*kit.Call
	session *session // nil until the first shell; an ended one stays readable
	opening openingState
	program *programState // nil unless a program owns this id

	commands []*command // Oldest first, finished or not.
	queue    []*command
	// active has the shell, or is waiting for its prompt. It may be finished
	// already, if it timed out and runs on.
	active *command
	// creators wait for the shell's prompt; stopReadying is set while that is looked for.
	creators     []*kit.Call
	stopReadying context.CancelFunc

	usedAt       time.Time
	watchingIdle bool
	// answering counts the calls that keep an actor without a session from stopping.
	answering int
	// finishing is set once the server is shutting down.
	finishing bool
}

func newTerminal(common *shared, self *kit.Self, id int) *terminal {
	t := &terminal{shared: common, self: self, id: id, program: common.programAt(id), usedAt: time.Now()}
	common.Cluster.Hold(self.Life(), msg.TerminalKind, id)
	t.adopt()
	return t
}

func (t *terminal) label() msg.ID { return msg.ID(strconv.Itoa(t.id)) }

func (t *terminal) Receive(message any) {
	if call, ok := message.(*kit.Call); ok {
		t.admit(call)
		t.tidy()
	}
}

// admit serves a call, or parks it while the session is changing.
func (t *terminal) admit(call *kit.Call) {
	switch call.Request.(type) {
	case describe, peek, describeProgram, msg.GetResult, msg.StreamCommand, msg.GetCommandHistory:
		if t.phase != adopting {
			t.serve(call)
			return
		}
	case msg.DeleteTerminal, msg.Shutdown:
		if t.phase == opening {
			t.opening.cancel()
		}
	}
	if t.phase != steady {
		t.parked = append(t.parked, call)
		return
	}
	t.usedAt = time.Now()
	t.serve(call)
}

func (t *terminal) serve(call *kit.Call) {
	switch request := call.Request.(type) {
	case msg.Execute:
		t.execute(call, request)
	case msg.GetResult:
		t.withCommand(call, request.CommandRef, func(c *command) { t.report(call, c) })
	case msg.StreamCommand:
		t.withCommand(call, request.CommandRef, func(c *command) { t.stream(call, c) })
	case msg.AbortCommand:
		t.withCommand(call, request.CommandRef, func(c *command) { t.abort(call, c, request.Force) })
	case msg.GetCommandHistory:
		t.history(call, request)
	case msg.CreateTerminal:
		t.create(call, request)
	case msg.WriteTerminal:
		t.write(call, request)
	case msg.ExportTerminal:
		t.export(call, request)
	case msg.DeleteTerminal:
		t.delete(call)
	case msg.Shutdown:
		t.shutDown(call, request)
	case describe:
		t.describe(call)
	case msg.GetLife:
		if s := t.running(call); s != nil {
			call.Reply(msg.Life{Identity: s.CreatedAt.Format(time.RFC3339Nano), Lasts: s.running})
		}
	case describeProgram:
		call.Reply(t.programStatus())
	case stagingFolder:
		call.Reply(t.session.stagingFolder())
	default:
		t.serveScreen(call)
	}
}

// steady ends a change of session, and serves the calls that waited for it.
func (t *terminal) steady() {
	parked := t.parked
	t.phase, t.parked = steady, nil
	for _, call := range parked {
		if call.Ctx.Err() == nil {
			t.admit(call)
		}
	}
	t.advance()
	t.tidy()
}

// existing returns the session, live or ended. Without one it answers the call.
func (t *terminal) existing(call *kit.Call) *session {
	if t.session == nil {
		call.Fail(t.errNotFound())
	}
	return t.session
}

// running returns the session if its shell runs. Otherwise it answers the call.
func (t *terminal) running(call *kit.Call) *session {
	if !t.session.live() {
		call.Fail(t.errNotFound())
		return nil
	}
	return t.session
}

func (t *terminal) errNotFound() error {
	if t.program != nil {
		return t.program.errStopped()
	}
	return fault.TerminalNotFound.New("there is no terminal %d; POST /create or /execute starts it", t.id)
}

// input types into the session. It never blocks.
func (t *terminal) input(p []byte) error {
	switch s := t.session; {
	case s == nil:
		return t.errNotFound()
	case s.live():
		return s.shell.Input(p)
	case t.program != nil:
		return t.program.errStopped()
	default:
		return fault.TerminalEnded.New("the shell of terminal %d has ended; POST /create or /execute starts another", t.id)
	}
}

func (t *terminal) write(call *kit.Call, request msg.WriteTerminal) {
	if request.Enter == nil || *request.Enter {
		request.Input += "\r"
	}
	call.Settle(msg.TerminalDone{Status: "ok", TerminalID: t.label()}, t.input([]byte(request.Input)))
}

func (t *terminal) describe(call *kit.Call) {
	s := t.session
	if s == nil && t.program == nil {
		call.Reply(msg.TerminalSession{})
		return
	}
	described := msg.TerminalSession{TerminalID: t.label(), CommandHistory: t.entries(listedCommands)}
	for i, entry := range described.CommandHistory {
		described.CommandHistory[i].Command = clip.Text(entry.Command, listedText)
	}
	if t.runsProgram() {
		status := t.programStatus()
		described.DaemonProgram, described.ProgramID = true, status.ID
		described.ProgramName, described.ProgramState = status.Name, status.State
	}
	if s == nil {
		call.Reply(described)
		return
	}
	status := s.view.Status()
	described.Cols, described.Rows, described.Clients = status.Cols, status.Rows, status.Viewers
	described.Shell, described.Cwd, described.CreatedAt = s.Shell, s.Dir, s.CreatedAt
	described.User, described.Ephemeral, described.Display = s.Options.User, s.Options.Ephemeral, s.Options.Display
	described.IdleTimeout = s.Options.IdleTimeout
	described.SSHHost, described.SSHUser = s.Options.SSHHost, s.Options.SSHUser
	if described.Running = s.live(); !described.Running {
		described.ExitCode = s.exitCode()
		call.Reply(described)
		return
	}
	described.Pid = s.pid
	call.Go(func(context.Context) (any, error) {
		if cwd := s.shell.Host.Cwd(); cwd != "" {
			described.Cwd = cwd
		}
		return described, nil
	})
}
