package terminal

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/troupe-project/troupe/actors/kit"
	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/record"
	"github.com/troupe-project/troupe/pty/shell"
)

const (
	// A terminal takes no more unfinished commands past either limit.
	pendingCommands = 1000
	pendingBytes    = 64 << 20
	// deferPoll is how often a process that holds a command back is looked for.
	deferPoll = 20 * time.Millisecond
)

func (t *terminal) execute(call *kit.Call, request msg.Execute) {
	if t.runsProgram() {
		call.Fail(fault.DaemonTerminal.New("terminal %d belongs to the program %q; run commands in another, or type into this one with /write", t.id, t.program.Name))
		return
	}
	if t.full() {
		call.Fail(fault.Capacity.New("terminal %d has too many unfinished commands; wait for them, or use another terminal", t.id).With(fault.RetryAfter, 1))
		return
	}
	if t.live(call, request.Session()) == nil {
		return
	}
	c := t.submit(request)
	if request.Waits() {
		c.waiters = append(c.waiters, call)
		t.self.WhenAnswered(call, func() { t.callerGone(c, call) })
	} else {
		c.accepted = call
	}
	if t.advance(); c != t.active || !c.hasCheckableDir(t.session) {
		t.acknowledge(c)
	}
}

func (t *terminal) full() bool {
	count, size := 0, 0
	for _, c := range t.commands {
		if !c.finished() {
			count, size = count+1, size+len(c.Request.Command)
		}
	}
	return count >= pendingCommands || size >= pendingBytes
}

// submit accepts a command for the live session. It runs at the next advance.
func (t *terminal) submit(request msg.Execute) *command {
	request.SessionOptions = msg.SessionOptions{} // They may hold a password.
	c := &command{commandState: commandState{ID: record.NewID(), Request: request, Status: msg.CommandQueued}}
	c.prepare()
	t.commands = append(t.commands, c)
	t.self.Parent().Tell(holds{c.ID, t.id})
	t.schedule(c)
	return c
}

// schedule puts a command in line, now or once its deferral is over.
func (t *terminal) schedule(c *command) {
	if c.ReleasedAt.IsZero() && c.Request.DeferPid != 0 {
		t.holdBack(c)
	} else {
		t.release(c)
	}
	t.note(c)
	t.record(c)
}

func (t *terminal) release(c *command) {
	if c.Status = msg.CommandRunning; c.ReleasedAt.IsZero() {
		c.ReleasedAt = time.Now()
	}
	t.watch(c)
	if c.Request.Raw() {
		t.runRaw(c)
	} else {
		t.queue = append(t.queue, c)
	}
}

func (t *terminal) holdBack(c *command) {
	deferral := c.Request.Deferral
	ctx, cancel := context.WithCancel(t.self.Life())
	c.withdraw = cancel
	limit := c.ID.Time().Add(time.Duration(deferral.DeferTimeoutMs) * time.Millisecond)
	kit.Beside(t.self, func() (gone bool, _ error) {
		defer cancel()
		for shell.Alive(deferral.DeferPid, deferral.DeferStartTicks) {
			if time.Sleep(deferPoll); ctx.Err() != nil || (deferral.DeferTimeoutMs > 0 && time.Now().After(limit)) {
				return false, nil
			}
		}
		return true, nil
	}, func(gone bool, _ error) {
		switch {
		case c.finished() || t.finishing:
		case gone:
			t.schedule(c.released())
			t.advance()
		default:
			t.timeOut(c, fmt.Sprintf("the command never ran: process %d outlasted defer_timeout_ms", deferral.DeferPid))
		}
	})
}

func (c *command) released() *command {
	c.ReleasedAt = time.Now()
	return c
}

func (t *terminal) acknowledge(c *command) {
	if c.accepted == nil {
		return
	}
	message := "Command started successfully"
	if c.Status == msg.CommandQueued {
		message = "Command queued"
	}
	result := t.brief(c)
	result.Message = message
	c.accepted.Reply(result)
	c.accepted = nil
}

// callerGone drops a command that nobody waits for any longer, if that loses nothing.
func (t *terminal) callerGone(c *command, call *kit.Call) {
	if !slices.Contains(c.waiters, call) || t.finishing {
		return
	}
	c.waiters = without(c.waiters, call)
	if !c.Started || c.Request.Raw() {
		c.Cancelled = true
		t.finish(c, msg.CommandCancelled, msg.CompletionCancelled, nil, "its caller hung up")
	}
}

// advance gives the shell its next command: it has one at a time.
func (t *terminal) advance() {
	switch {
	case t.phase != steady || t.active != nil || t.session == nil:
	case t.stopReadying != nil:
		if len(t.queue) > 0 {
			t.stopReadying()
		}
	case len(t.queue) > 0 && !t.session.live():
		t.open(nil, t.session.Options, nil)
	case len(t.queue) > 0:
		t.active, t.queue = t.queue[0], t.queue[1:]
		if t.active.retried || t.active.ID.Time().Before(t.session.CreatedAt) {
			t.note(t.active) // Its note went with the last shell.
		}
		t.run(t.active)
	case len(t.creators) > 0:
		t.ready()
	}
}

func (c *command) hasCheckableDir(s *session) bool { return s.pid != 0 && filepath.IsAbs(c.job.Dir) }

func (t *terminal) run(c *command) {
	s := t.session
	ctx, cancel := context.WithCancel(s.life)
	c.withdraw = cancel
	check := !c.Started && c.hasCheckableDir(s)
	kit.Beside(t.self, func() (any, error) {
		defer cancel()
		if check {
			if err := shell.CheckDir(c.job.Dir); err != nil {
				return nil, err
			}
			t.self.Do(func() { t.acknowledge(c) })
		}
		return nil, s.shell.Run(ctx, c.job)
	}, func(_ any, err error) {
		// The end of the shell is for shellEnded to report.
		if t.active != c || t.session != s || s.closed.Load() || t.finishing || errors.Is(err, shell.ErrEnded) {
			return
		}
		if t.active = nil; !c.finished() {
			t.fail(c, err)
		}
		t.advance()
	})
}

// fail ends a command that could not be run.
func (t *terminal) fail(c *command, err error) {
	c.answerAll(err)
	t.finish(c, msg.CommandCancelled, msg.CompletionCancelled, nil, "the command never ran: "+fault.From(err).Message)
}

func (t *terminal) started(id record.ID, offset int64) {
	c := t.find(id)
	if c == nil || c.Started {
		return
	}
	c.Started, c.InShell, c.Offset, c.in = true, true, offset, t.session
	if t.phase == adopting {
		t.active = c
	}
	t.queue = without(t.queue, c)
	t.note(c)
	if c.finished() && t.phase != adopting { // It was withdrawn an instant too late.
		c.Problem, c.inputs = "the command was interrupted just as it started", t.session.shell.Inputs()
		go t.session.shell.Interrupt(c.job)
	}
}

func (t *terminal) ended(id record.ID, status int) {
	c := t.find(id)
	if c == nil {
		return
	}
	if t.phase == adopting && t.active == c {
		t.active = nil
	}
	c.partial = c.partial || !c.Started
	c.Started = true
	switch {
	case c.finished():
		t.vacate(c, &status)
	case c.Cancelled:
		t.finish(c, msg.CommandCancelled, msg.CompletionCancelled, &status, "")
	default:
		t.finish(c, msg.CommandCompleted, msg.CompletionMarker, &status, "")
	}
}

// vacate notes that a command which had timed out has left the shell.
func (t *terminal) vacate(c *command, status *int) {
	if !c.InShell {
		return
	}
	if c.InShell = false; c.Cancelled {
		t.finish(c, msg.CommandCancelled, msg.CompletionCancelled, status, "")
	} else {
		t.note(c)
	}
}

func (t *terminal) runRaw(c *command) {
	s := t.session
	ctx, cancel := context.WithCancel(s.life)
	c.withdraw, c.Started, c.stderr = cancel, true, &shell.Capture{}
	check := c.hasCheckableDir(s)
	kit.Beside(t.self, func() (int, error) {
		defer cancel()
		if check {
			if err := shell.CheckDir(c.job.Dir); err != nil {
				return 0, err
			}
		}
		return s.host.Exec(ctx, c.job, c.stderr)
	}, func(status int, err error) {
		switch {
		case c.finished():
		case c.Cancelled:
			t.finish(c, msg.CommandCancelled, msg.CompletionCancelled, &status, "")
		case c.TimedOut:
			t.timeOut(c, "")
		case err != nil:
			c.Started = false
			t.fail(c, err)
		default:
			t.finish(c, msg.CommandCompleted, msg.CompletionMarker, &status, "")
		}
	})
}
