package terminal

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/troupe-project/troupe/actors/kit"
	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/pty"
)

const tmuxEnding = "tmux ended or was detached, and did not pass on its shell's status"

// shellEnded settles the commands of a session whose output has ended.
func (t *terminal) shellEnded(exit pty.Exit) {
	s := t.session
	s.exit, t.usedAt = &exit, time.Now()
	s.stopRunning()
	t.publishEnd(s)
	if s.closed.Load() {
		t.abandon("the terminal was reset or deleted")
		return
	}
	reason := fmt.Sprintf("the shell exited with status %d", exit.Code)
	if exit.Lost != nil {
		reason = exit.Lost.Error()
	} else if exit.Unknown {
		reason = tmuxEnding
	}
	if t.runsProgram() {
		t.programEnded(s.exitCode(), exit.Lost)
	}
	if c := t.active; c != nil {
		t.active = nil
		t.outlived(c, reason)
	}
	if exit.Lost != nil {
		// They were meant for the shell as it was, and nobody has seen it go yet.
		t.dropQueue(reason)
	}
	t.answerCreators(fault.TerminalStart.New("%s before its first prompt; it printed: %s", reason, lastLines(s)))
	t.advance()
	t.tidy()
}

// outlived settles the command that had the shell when that ended.
func (t *terminal) outlived(c *command, reason string) {
	s := t.session
	switch {
	case c.finished():
		t.vacate(c, s.exitCode())
	case !c.Started && !c.retried && s.exit.Lost == nil:
		// The shell went for a reason of its own, so the command gets the next one.
		c.retried = true
		t.queue = slices.Insert(t.queue, 0, c)
	case !c.Started:
		t.finish(c, msg.CommandCancelled, msg.CompletionEnded, nil, "the command never ran: "+reason+"; it printed: "+lastLines(s))
	case c.Cancelled:
		t.finish(c, msg.CommandCancelled, msg.CompletionCancelled, s.exitCode(), "")
	case s.exit.Lost != nil:
		t.finish(c, msg.CommandCancelled, msg.CompletionEnded, nil, reason)
	case s.exit.Unknown:
		t.finish(c, msg.CommandCompleted, msg.CompletionEnded, nil, reason)
	default:
		t.finish(c, msg.CommandCompleted, msg.CompletionEnded, s.exitCode(), "")
	}
}

func lastLines(s *session) string {
	text := strings.TrimSpace(strings.Join(s.view.Snapshot(0).Lines(), "\n"))
	return fmt.Sprintf("%q", text[max(0, len(text)-400):])
}

// abandon ends every command that is not finished.
func (t *terminal) abandon(reason string) {
	for _, c := range slices.Clone(t.commands) {
		if !c.finished() {
			c.Cancelled = true
			t.finish(c, msg.CommandCancelled, msg.CompletionCancelled, nil, reason)
		}
	}
	t.active = nil
	t.answerCreators(fault.TerminalEnded.New("%s before its first prompt", reason))
}

func (t *terminal) dropQueue(reason string) {
	for _, c := range slices.Clone(t.queue) {
		t.finish(c, msg.CommandCancelled, msg.CompletionEnded, nil, "the command never ran: "+reason)
	}
}

// close ends the session, and then runs done.
func (t *terminal) close(done func()) {
	s := t.session
	t.phase = closing
	kit.Beside(t.self, func() (any, error) {
		s.close()
		t.drops().Sweep(func(id int) bool { return id == t.id })
		return nil, nil
	}, func(any, error) {
		t.abandon("the terminal was deleted")
		for _, c := range t.commands {
			t.self.Parent().Tell(holds{command: c.ID})
		}
		t.session, t.commands = nil, nil
		done()
		t.steady()
	})
}

func (t *terminal) delete(call *kit.Call) {
	wasProgram := t.runsProgram()
	if wasProgram {
		t.program.stop()
	}
	done := func() {
		t.History.Tell(msg.ForgetCommands{TerminalID: t.id})
		t.answerBeside(call, func(context.Context) (any, error) {
			t.forgetHost(t.id)
			return msg.TerminalDone{Status: "ok", TerminalID: t.label()}, nil
		})
		if t.program != nil && !wasProgram {
			t.resumeProgram()
		}
	}
	switch {
	case t.session != nil:
		t.close(done)
	case wasProgram:
		done()
	default:
		t.deleteRecords(call)
	}
}

func (t *terminal) shutDown(call *kit.Call, request msg.Shutdown) {
	s := t.session
	keep := request.KeepShells && s != nil && s.pid != 0
	for _, c := range slices.Clone(t.commands) {
		switch {
		case c.finished():
		case keep && !c.Request.Raw():
			c.answerAll(fault.Unavailable.New("the server is restarting, and the command carries on; ask for /result/%d once it is back", c.ID).
				With("command_id", c.label()))
		default:
			c.Cancelled = true
			t.finish(c, msg.CommandCancelled, msg.CompletionCancelled, nil, "the server was stopped")
		}
	}
	t.phase, t.finishing = closing, true
	call.Go(func(context.Context) (any, error) {
		if keep {
			s.leave()
		} else if s != nil {
			s.close()
		}
		return nil, nil
	})
}

// tidy stops an actor that has nothing, and watches one that may be left idle.
func (t *terminal) tidy() {
	switch s := t.session; {
	case t.phase != steady || t.runsProgram():
	case s == nil:
		if t.answering == 0 {
			t.self.Stop()
		}
	case !t.watchingIdle && (s.expires() || !s.live()):
		t.watchingIdle = true
		t.self.After(min(t.idleLimit(), t.EphemeralTimeout)/4, t.checkIdle)
	}
}

// expires reports whether the terminal is deleted when idle, even while its shell runs.
func (s *session) expires() bool { return s.Options.Ephemeral || s.Options.IdleTimeout > 0 }

func (t *terminal) idleLimit() time.Duration {
	switch {
	case t.session.Options.IdleTimeout > 0:
		return time.Duration(t.session.Options.IdleTimeout) * time.Second
	case !t.session.Options.Ephemeral:
		return t.EndedTimeout
	case len(t.commands) == 0:
		return t.EphemeralTimeout
	default:
		return t.ResultTimeout
	}
}

func (t *terminal) checkIdle() {
	t.watchingIdle = false
	defer t.tidy()
	s := t.session
	if t.phase != steady || s == nil || t.runsProgram() || (s.live() && !s.expires()) {
		return
	}
	status := s.view.Status()
	if status.Viewers+status.Waiters+len(t.creators) > 0 || slices.ContainsFunc(t.commands, (*command).awaited) {
		t.usedAt = time.Now()
	}
	limit := t.idleLimit()
	sparedByOutput := s.Options.IdleTimeout == 0 && t.active != nil && time.Since(s.shell.LastOutput()) <= limit
	if time.Since(t.usedAt) > limit && !sparedByOutput {
		t.close(func() {
			if s.expires() { // Its id will be a stranger's.
				t.History.Tell(msg.ForgetCommands{TerminalID: t.id})
			}
		})
	}
}

func without[T comparable](list []T, item T) []T {
	return slices.DeleteFunc(list, func(other T) bool { return other == item })
}
