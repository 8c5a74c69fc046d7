package terminal

import (
	"fmt"
	"time"

	"github.com/troupe-project/troupe/actors/kit"
	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/pty/shell"
)

// abortWait is how long an abort waits to report the command's end.
const abortWait = 2 * time.Second

// watch bounds the wait for a command: by its timeout, or else by silence.
func (t *terminal) watch(c *command) {
	if timeout := time.Duration(c.Request.Timeout * float64(time.Second)); timeout > 0 {
		c.stopTimer = t.self.After(time.Until(c.ReleasedAt.Add(timeout)), func() { t.deadlinePassed(c) })
	} else if !c.Request.Raw() {
		c.stopTimer = t.self.After(t.Quiet, func() { t.checkQuiet(c) })
	}
}

func (t *terminal) deadlinePassed(c *command) {
	s := t.session
	switch {
	case t.finishing:
	case c.Request.Raw():
		c.TimedOut = true
		c.withdraw()
	case !c.Started:
		t.timeOut(c, "the command never ran: "+t.obstacle(c))
	default:
		c.inputs = s.shell.Inputs()
		t.timeOut(c, "")
		if s.Options.Ephemeral {
			go s.shell.Kill(shell.KillDelay)
		}
	}
}

func (t *terminal) timeOut(c *command, problem string) {
	c.TimedOut = true
	t.finish(c, msg.CommandTimedOut, msg.CompletionTimeout, new(timeoutStatus), problem)
}

func (t *terminal) checkQuiet(c *command) {
	if t.finishing {
		return
	}
	if left := t.Quiet - time.Since(t.session.shell.LastOutput()); left > 0 {
		c.stopTimer = t.self.After(left, func() { t.checkQuiet(c) })
		return
	}
	if !c.Started {
		t.timeOut(c, fmt.Sprintf("the command never ran: the terminal was silent for %s, and %s. With a timeout, it would have waited that long", t.Quiet, t.obstacle(c)))
		return
	}
	c.Completion = msg.CompletionQuiet
	for _, call := range c.waiters {
		t.report(call, c)
	}
	c.waiters, c.Completion = nil, ""
}

// obstacle says what keeps a command from the shell.
func (t *terminal) obstacle(c *command) string {
	if ahead := t.active; ahead != nil && ahead != c && ahead.Started {
		return fmt.Sprintf("command %d (%.80q) still has the shell; abort that, or use another terminal", ahead.ID, ahead.Request.Command)
	}
	if name := t.session.shell.Blocker(); name != "" {
		return name + " has the terminal; end it, or use another terminal"
	}
	return "the shell showed no prompt; look at /snapshot, or reset the terminal"
}

func (t *terminal) abort(call *kit.Call, c *command, force bool) {
	s := t.session
	switch {
	case c.finished() && (!c.InShell || c != t.active):
		call.Fail(errFinished(c.ID, c.Status))
		return
	case c.finished() && c.inputs != s.shell.Inputs():
		call.Fail(fault.NotAbortable.New("command %d timed out and the terminal has been typed into since, so a signal might hit something else; send Ctrl+C with /write", c.ID))
		return
	}
	c.Cancelled = true
	switch {
	case !c.Started:
		t.finish(c, msg.CommandCancelled, msg.CompletionCancelled, nil, "")
		t.report(call, c)
		return
	case c.Request.Raw():
		c.withdraw()
	case force:
		go s.shell.Kill(0)
	default:
		go s.shell.Interrupt(c.job)
	}
	t.note(c)
	c.aborters = append(c.aborters, call)
	// A program may ignore Ctrl+C. Then the answer says that it still runs.
	t.self.After(abortWait, func() {
		c.aborters = without(c.aborters, call)
		if call.Ctx.Err() == nil {
			t.report(call, c)
		}
	})
}
