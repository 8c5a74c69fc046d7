package terminal

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/troupe-project/troupe/actors/kit"
	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/record"
	"github.com/troupe-project/troupe/pty/shell"
)

// smallOutput is as much as is cleaned inside the actor.
const smallOutput = 16 << 10

func (t *terminal) withCommand(call *kit.Call, ref msg.CommandRef, use func(*command)) {
	t.usedAt = time.Now()
	if c := t.find(record.ID(ref.CommandID)); c != nil {
		use(c)
	} else {
		t.recall(call, ref)
	}
}

func (t *terminal) brief(c *command) msg.CommandResult {
	return msg.CommandResult{TerminalID: t.label(), CommandID: c.label(), Label: c.Request.Label, Status: c.Status, Started: c.Started}
}

// summary is a command's result without its output.
func (t *terminal) summary(c *command) msg.CommandResult {
	result := t.brief(c)
	result.CommandOutcome = &msg.CommandOutcome{
		Command: c.Request.Command, Stderr: c.Problem, StdoutTruncated: c.partial,
		ExitCode: c.ExitCode, Completion: c.Completion, TimedOut: c.TimedOut, Cancelled: c.Cancelled,
	}
	return result
}

// report answers with the command as far as it has got.
func (t *terminal) report(call *kit.Call, c *command) {
	result, stdout, stderr := t.summary(c), c.job.Output, c.stderr
	cleaner := shell.Cleaner{KeepEscapes: c.Request.ANSI}
	finished := c.finished()
	withOutput := func(context.Context) (any, error) {
		output, start := stdout.Since(0)
		result.StdoutTruncated = result.StdoutTruncated || start > 0
		if stderr == nil {
			result.Stdout = string(cleaner.Clean(output))
			if finished {
				result.Stdout += string(cleaner.Rest())
			}
			return result, nil
		}
		errors, start := stderr.Since(0)
		result.StdoutB64, result.StderrB64, result.StderrTruncated = &output, &errors, start > 0
		return result, nil
	}
	if c.size() > smallOutput {
		call.Go(withOutput)
	} else {
		call.Settle(withOutput(call.Ctx))
	}
}

func (t *terminal) stream(call *kit.Call, c *command) {
	output, done, life := c.job.Output, c.done, t.self.Life()
	cleaner := shell.Cleaner{KeepEscapes: c.Request.ANSI}
	call.Reply(msg.Events(func(ctx context.Context, emit func(string, any) error) error {
		for offset, finished := int64(0), false; ; {
			changed := output.Changed()
			piece, start := output.Since(offset)
			text := cleaner.Clean(piece)
			if finished {
				text = append(text, cleaner.Rest()...)
			}
			if len(text) > 0 || start > offset {
				if err := emit("output", msg.CommandOutput{Text: string(text), Skipped: start - offset}); err != nil {
					return err
				}
			}
			if offset = start + int64(len(piece)); finished {
				break
			}
			select {
			case <-changed:
			case <-done:
				finished = true
			case <-life.Done():
				return fault.ErrShuttingDown
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		return emit("result", c.outcome)
	}))
}

func errFinished(id record.ID, status string) error {
	return fault.NotAbortable.New("command %d is not running: its status is %s", id, status)
}

// recall answers for a command that only History still knows.
func (c *shared) recall(call *kit.Call, ref msg.CommandRef) {
	call.Go(func(ctx context.Context) (any, error) {
		stored, err := kit.Ask[*record.Command](ctx, c.History, 0, msg.GetCommand{ID: record.ID(ref.CommandID)})
		if err != nil {
			return nil, err
		}
		if stored == nil {
			return nil, fault.CommandNotFound.New("there is no command %d; its terminal may have been deleted", ref.CommandID)
		}
		entry := entryOf(orphaned(*stored))
		result := msg.CommandResult{
			TerminalID: msg.ID(strconv.Itoa(stored.TerminalID)), CommandID: entry.CommandID, Status: entry.Status,
			Started: entry.Status == msg.CommandCompleted,
			CommandOutcome: &msg.CommandOutcome{
				Command: entry.Command, ExitCode: entry.ExitCode, TimedOut: entry.TimedOut, Cancelled: entry.Status == msg.CommandCancelled,
				StdoutTruncated: true, Stderr: "only this command's status is still kept",
			},
		}
		switch call.Request.(type) {
		case msg.AbortCommand:
			return nil, errFinished(stored.ID, entry.Status)
		case msg.StreamCommand:
			return msg.Events(func(_ context.Context, emit func(string, any) error) error { return emit("result", result) }), nil
		}
		return result, nil
	})
}

// orphaned corrects the record of a command that no terminal holds: if it was
// never finished, its shell went while no server was there to see.
func orphaned(stored record.Command) record.Command {
	if stored.Ended.IsZero() {
		stored.Status = msg.CommandCancelled
	}
	return stored
}

func entryOf(c record.Command) msg.CommandEntry {
	return msg.CommandEntry{
		CommandID: commandLabel(c.ID), Command: c.Command, Status: c.Status,
		StartTime: c.Started, EndTime: c.Ended, ExitCode: c.ExitCode, TimedOut: c.TimedOut,
	}
}

func (t *terminal) entries(limit int) []msg.CommandEntry {
	entries := []msg.CommandEntry{}
	for _, c := range t.commands[max(0, len(t.commands)-limit):] {
		entries = append(entries, entryOf(c.asRecord(t.id)))
	}
	return entries
}

// history lists the commands that the terminal holds, after older ones that only History has.
func (t *terminal) history(call *kit.Call, request msg.GetCommandHistory) {
	limit := cmp.Or(request.Limit, msg.DefaultCommands)
	answer := msg.CommandHistory{TerminalID: t.label(), Commands: t.entries(limit)}
	asked, exists, notFound := time.Now(), t.session != nil || t.program != nil, t.errNotFound()
	t.answerBeside(call, func(ctx context.Context) (any, error) {
		stored, err := kit.Ask[[]record.Command](ctx, t.History, 0, msg.ListCommands{TerminalID: t.id, Limit: limit})
		if err == nil && !exists && len(stored) == 0 {
			err = notFound
		}
		held := map[msg.ID]bool{}
		for _, entry := range answer.Commands {
			held[entry.CommandID] = true
		}
		for _, c := range stored {
			if !held[commandLabel(c.ID)] && c.Started.Before(asked) {
				answer.Commands = append(answer.Commands, entryOf(orphaned(c)))
			}
		}
		slices.SortFunc(answer.Commands, func(a, b msg.CommandEntry) int { return a.StartTime.Compare(b.StartTime) })
		answer.Commands = answer.Commands[max(0, len(answer.Commands)-limit):]
		return answer, err
	})
}

// deleteRecords deletes a terminal of which only History knows.
func (t *terminal) deleteRecords(call *kit.Call) {
	notFound := t.errNotFound()
	t.answerBeside(call, func(ctx context.Context) (any, error) {
		stored, err := kit.Ask[[]record.Command](ctx, t.History, 0, msg.ListCommands{TerminalID: t.id, Limit: 1})
		if wasRemote := t.forgetHost(t.id); err != nil || (len(stored) == 0 && !wasRemote) {
			return nil, cmp.Or(err, notFound)
		}
		t.History.Tell(msg.ForgetCommands{TerminalID: t.id})
		return msg.TerminalDone{Status: "ok", TerminalID: t.label()}, nil
	})
}

// answerBeside is call.Go for an actor that may have no session, and must not stop meanwhile.
func (t *terminal) answerBeside(call *kit.Call, work func(context.Context) (any, error)) {
	t.answering++
	call.Go(work)
	t.self.WhenAnswered(call, func() {
		t.answering--
		t.tidy()
	})
}
