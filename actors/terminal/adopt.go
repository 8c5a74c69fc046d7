package terminal

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/troupe-project/troupe/actors/kit"
	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/pty/keeper"
	"github.com/troupe-project/troupe/pty/shell"
)

// The keys of the keeper's notes. A newer server reads them, so their JSON may only grow.
const (
	sessionNote = "session"
	commandNote = "command "
)

// unwrittenSpan is far more than a record waits to be written.
const unwrittenSpan = 5 * time.Second

// note leaves the command's state beside the shell that it is for.
func (t *terminal) note(c *command) {
	if s := t.session; s != nil && s.pid != 0 && !c.Request.Raw() && (c.in == s || c.in == nil) {
		value, _ := json.Marshal(c.commandState)
		s.terminal.Note(c.noteKey(), value)
	}
}

func (c *command) noteKey() string { return commandNote + strconv.FormatInt(int64(c.ID), 10) }

// adopt takes over the shell that the keeper holds for this id, if there is one.
func (t *terminal) adopt() {
	s := &session{}
	s.life, s.release = context.WithCancel(t.self.Life())
	kit.Beside(t.self, func() (*keeper.Terminal, error) {
		kept, err := t.keeper.Attach(t.id)
		if kept == nil {
			return nil, err
		}
		if err = json.Unmarshal(kept.Notes[sessionNote], &s.facts); err == nil {
			err = s.keptBy(t.keeper, kept, true)
		}
		if err != nil {
			kept.Detach()
			return nil, err
		}
		_, _ = t.pair(s.life, t.id, s) // The shell has its DISPLAY, and works without one.
		return kept, nil
	}, func(kept *keeper.Terminal, err error) {
		if err != nil {
			t.self.Log().Warn("a kept terminal could not be adopted", "error", err)
		}
		if kept == nil {
			s.release()
			t.caughtUp()
			return
		}
		t.pump(s, kept.Cols, kept.Rows, t.recover(s, kept.State))
		kept.Notes = nil
	})
}

// recover rebuilds the commands. Their output comes back as the retained output is read again.
func (t *terminal) recover(s *session, state keeper.State) *shell.Past {
	for key, note := range state.Notes {
		c := &command{}
		if strings.HasPrefix(key, commandNote) && json.Unmarshal(note, &c.commandState) == nil {
			t.commands = append(t.commands, c)
		}
	}
	slices.SortFunc(t.commands, func(a, b *command) int { return cmp.Compare(a.ID, b.ID) })
	past := &shell.Past{End: state.End, Notes: state.Notes}
	start := state.Start
	if s.pane != nil {
		start, past.PaneEnd = s.pane.Start, s.pane.End
	}
	for _, c := range t.commands {
		c.prepare()
		t.self.Parent().Tell(holds{c.ID, t.id})
		past.Jobs = append(past.Jobs, c.job)
		if c.InShell {
			t.active = c
		}
		lost := int64(0)
		if c.Started {
			c.in, lost = s, max(0, start-c.Offset)
			c.partial = lost > 0 && (!c.finished() || c.Length > 0)
			if lost > 0 && (c.InShell || lost < c.Length) {
				past.Inside = c.job
			}
		}
		if c.finished() {
			c.job.Output.SealAt(max(0, c.Length-lost))
			c.inputs = -1 // What was typed under the last server is not known.
			t.conclude(c)
		}
	}
	t.recordLatest()
	return past
}

// recordLatest repeats what a server that crashed may not have got to the disk.
// Otherwise those commands would be taken for cancelled once only History has them.
func (t *terminal) recordLatest() {
	var latest time.Time
	for _, c := range t.commands {
		if c.EndedAt.After(latest) {
			latest = c.EndedAt
		}
	}
	for _, c := range t.commands {
		if c.finished() && latest.Sub(c.EndedAt) < unwrittenSpan {
			t.History.Tell(msg.RecordCommand{Command: c.asRecord(t.id)})
		}
	}
}

// caughtUp resumes what the last server left, now that the shell's past is known.
func (t *terminal) caughtUp() {
	if t.phase != adopting {
		return
	}
	for _, c := range slices.Clone(t.commands) {
		switch {
		case c.finished():
		case c.Started:
			t.watch(c)
		default:
			t.schedule(c)
		}
	}
	if t.active != nil {
		t.run(t.active)
	}
	t.phase = steady
	t.resumeProgram()
	if t.phase == steady {
		t.steady()
	}
}
