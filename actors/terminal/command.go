package terminal

import (
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/troupe-project/troupe/actors/kit"
	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/internal/record"
	"github.com/troupe-project/troupe/pty/shell"
)

const (
	// A terminal keeps its latest finished commands, as far as both limits allow.
	keptCommands = 100
	keptBytes    = 32 << 20
	// timeoutStatus is the exit code of a command that ran out of time, as with timeout(1).
	timeoutStatus = 124
)

// commandState is the part of a command that the keeper holds a note of.
type commandState struct {
	ID      record.ID
	Request msg.Execute
	// ReleasedAt is when the command's timeout began to run: after any deferral.
	ReleasedAt time.Time `json:",omitzero"`
	EndedAt    time.Time `json:",omitzero"`
	Status     string
	Completion string `json:",omitempty"`
	ExitCode   *int   `json:",omitempty"`
	Problem    string `json:",omitempty"`
	Started    bool   `json:",omitempty"`
	// InShell says that the command has started and not ended, even if it has timed out.
	InShell   bool `json:",omitempty"`
	TimedOut  bool `json:",omitempty"`
	Cancelled bool `json:",omitempty"`
	// Offset is where its output begins in the terminal's, and Length how much was captured.
	Offset, Length int64 `json:",omitempty"`
}

type command struct {
	commandState
	job    *shell.Job
	stderr *shell.Capture // In raw mode.
	// partial says that the start of the output was lost before it was read.
	partial bool
	in      *session // Where it started.
	retried bool
	// inputs is how often the terminal had been typed into when the command timed out.
	inputs int64

	// accepted is a call that waits only to hear that the command will run.
	accepted *kit.Call
	waiters  []*kit.Call
	aborters []*kit.Call
	// withdraw takes back a command that has not started, and ends a raw one.
	withdraw  context.CancelFunc
	stopTimer func()
	// outcome is the first result that the command was given. It is fixed once done is closed.
	done    chan struct{}
	outcome msg.CommandResult
}

func (c *command) prepare() {
	c.job = &shell.Job{ID: int64(c.ID), Text: c.Request.Command, Dir: c.Request.Cwd, Env: c.Request.Env, Output: &shell.Capture{}}
	c.done, c.withdraw, c.stopTimer = make(chan struct{}), func() {}, func() {}
}

func (c *command) label() msg.ID { return commandLabel(c.ID) }

func commandLabel(id record.ID) msg.ID { return msg.ID(strconv.FormatInt(int64(id), 10)) }

func (c *command) finished() bool { return !c.EndedAt.IsZero() }

// awaited reports whether somebody has said that they expect more of the command.
func (c *command) awaited() bool {
	return !c.finished() && (len(c.waiters) > 0 || c.Request.Timeout > 0 || c.Status == msg.CommandQueued)
}

func (c *command) answerAll(err error) {
	for _, call := range append(c.takeWaiters(), c.accepted) {
		if call != nil {
			call.Fail(err)
		}
	}
}

func (c *command) takeWaiters() []*kit.Call {
	calls := append(c.waiters, c.aborters...)
	c.waiters, c.aborters = nil, nil
	return calls
}

func (c *command) size() int64 {
	size := c.job.Output.Size() + int64(len(c.Request.Command))
	if c.stderr != nil {
		size += c.stderr.Size()
	}
	return size
}

func (t *terminal) find(id record.ID) *command {
	for _, c := range slices.Backward(t.commands) {
		if c.ID == id {
			return c
		}
	}
	return nil
}

// finish gives a command its result, and answers those who wait for it.
func (t *terminal) finish(c *command, status, completion string, exitCode *int, problem string) {
	c.stopTimer()
	c.withdraw()
	c.Status, c.Completion, c.ExitCode, c.Problem = status, completion, exitCode, problem
	c.InShell = c.InShell && completion == msg.CompletionTimeout
	c.Length, c.Request.Env = c.job.Output.Seal(), nil
	if !c.finished() {
		t.conclude(c)
	}
	c.EndedAt, t.usedAt = time.Now().UTC(), time.Now()
	t.queue = without(t.queue, c)
	t.record(c)
	t.acknowledge(c)
	for _, call := range c.takeWaiters() {
		t.report(call, c)
	}
	t.note(c)
	t.evict()
}

func (t *terminal) conclude(c *command) {
	c.outcome = t.summary(c)
	close(c.done)
}

func (t *terminal) record(c *command) {
	t.History.Tell(msg.RecordCommand{Command: c.asRecord(t.id)})
	t.publishCommand(c)
}

func (c *command) asRecord(terminalID int) record.Command {
	return record.Command{
		ID: c.ID, TerminalID: terminalID, Command: c.Request.Command, Status: c.Status,
		ExitCode: c.ExitCode, TimedOut: c.TimedOut, Started: c.ID.Time(), Ended: c.EndedAt,
	}
}

// evict forgets the oldest finished commands. History still has their status.
func (t *terminal) evict() {
	var count, size int64
	for i, c := range slices.Backward(t.commands) {
		if !c.finished() || c == t.active {
			continue
		}
		if count, size = count+1, size+c.size(); count > keptCommands || (size > keptBytes && count > 1) {
			t.commands = slices.Delete(t.commands, i, i+1)
			t.self.Parent().Tell(holds{command: c.ID})
			if t.session != nil {
				t.session.terminal.Note(c.noteKey(), nil)
			}
		}
	}
}
