package terminal

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/troupe-project/troupe/actors/kit"
	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/pty/screen"
	"github.com/troupe-project/troupe/pty/view"
)

const maxViewers = 256

// Join asks for a *Viewer.
type Join struct {
	msg.WatchTerminal
	// Window is how much the viewer can show, or zero if it does not say.
	Window view.Size
	// The viewer leaves when Lease ends.
	Lease context.Context
	// Guest says that the viewer came by a share: it starts no shell, and if read-only has no say in the size.
	Guest bool
}

// Viewer is a place at a session. Output and input go around the actor; its
// methods are safe on any goroutine.
type Viewer struct {
	*view.Viewer
	TerminalID msg.ID
	Shell      string

	owner    *terminal
	session  *session
	readonly bool
	sizeless bool
	window   view.Size // The actor's.
}

func (t *terminal) join(call *kit.Call, request Join) {
	command, err := request.Command()
	if err != nil {
		call.Fail(err)
		return
	}
	options, window := request.Session(), fitting(request.Window)
	options.Cols, options.Rows = cmp.Or(window.Cols, options.Cols), cmp.Or(window.Rows, options.Rows)
	var s *session
	if request.Guest {
		s = t.running(call)
	} else {
		s = t.live(call, options)
	}
	if s == nil {
		return
	}
	if len(s.viewers) >= maxViewers {
		call.Fail(fault.Capacity.New("terminal %d has its limit of %d viewers; close one", t.id, maxViewers))
		return
	}
	viewer := &Viewer{TerminalID: t.label(), Shell: s.Shell, owner: t, session: s, readonly: request.Readonly, window: window}
	viewer.sizeless = request.Guest && request.Readonly
	s.viewers = append(s.viewers, viewer)
	s.fitViewers()
	viewer.Viewer = s.view.Join()
	context.AfterFunc(request.Lease, func() { t.self.Do(viewer.leave) })
	if call.Reply(viewer) && command != "" && !t.runsProgram() && !t.full() {
		t.submit(msg.Execute{Command: command})
		t.advance()
	}
}

func (v *Viewer) leave() {
	v.Leave()
	v.session.viewers = without(v.session.viewers, v)
	v.session.fitViewers()
}

// fitting bounds a window by what a screen can be.
func fitting(window view.Size) view.Size {
	if window.Cols <= 0 || window.Rows <= 0 {
		return view.Size{}
	}
	return view.Size{Cols: min(max(window.Cols, screen.MinCols), screen.MaxCols), Rows: min(window.Rows, screen.MaxRows)}
}

// fitViewers gives the session the largest size that all its writable viewers
// can show, or all its viewers if none is writable.
func (s *session) fitViewers() {
	anyWritable := slices.ContainsFunc(s.viewers, func(v *Viewer) bool { return !v.readonly })
	var cols, rows []int
	for _, v := range s.viewers {
		if v.window != (view.Size{}) && !v.sizeless && (!v.readonly || !anyWritable) {
			cols, rows = append(cols, v.window.Cols), append(rows, v.window.Rows)
		}
	}
	if len(cols) > 0 && s.live() {
		s.resize(slices.Min(cols), slices.Min(rows))
	}
}

// SetWindow reports how much the viewer can show now. It returns once that is
// dealt with, so that input which follows finds the new size.
func (v *Viewer) SetWindow(window view.Size) {
	v.inActor(func() {
		if window = fitting(window); window != v.window {
			v.window = window
			v.session.fitViewers()
		}
	})
}

// Type sends input, which it keeps, unless the viewer is read-only.
func (v *Viewer) Type(input []byte) error {
	if v.readonly || len(input) == 0 {
		return nil
	}
	if string(input) == "\x03" { // Whoever interrupts a flood wants the prompt, not the rest.
		v.SkipBacklog()
	}
	return v.session.shell.Input(input)
}

// Ending says why the output has ended. It is empty if there will be more to
// see, because the server, the actor or a program is restarting.
func (v *Viewer) Ending() string {
	reason := make(chan string, 1)
	v.inActor(func() { reason <- v.owner.endingOf(v.session) })
	switch {
	case len(reason) > 0:
		return <-reason
	case v.session.closed.Load():
		return closedEnding
	default:
		return ""
	}
}

const closedEnding = "the terminal was reset or deleted"

func (t *terminal) endingOf(s *session) string {
	switch {
	case t.finishing, s.Program != nil && t.program != nil && slices.Contains([]string{msg.ProgramRunning, msg.ProgramRestarting}, t.program.state):
		return ""
	default:
		return s.ending()
	}
}

// ending says why the session is over.
func (s *session) ending() string {
	switch {
	case s.exit == nil, s.closed.Load():
		return closedEnding
	case s.exit.Lost != nil:
		return s.exit.Lost.Error()
	case s.exit.Unknown:
		return tmuxEnding
	default:
		return fmt.Sprintf("the session ended with status %d", s.exit.Code)
	}
}

// inActor returns once run has run, or the actor has gone.
func (v *Viewer) inActor(run func()) {
	self, done := v.owner.self, make(chan struct{})
	self.Do(func() {
		defer close(done)
		run()
	})
	select {
	case <-done:
	case <-self.Life().Done():
	}
}
