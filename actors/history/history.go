// Package history is the actor that writes visits and commands to the store, in
// batches. A call waits until every record sent before it is written, so records
// are readable at once, and a disk that refuses them is that call's error.
package history

import (
	"slices"
	"time"

	"github.com/troupe-project/troupe/actors/kit"
	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/store"
)

const (
	// gatherFor is how long a record waits for others to share its write.
	gatherFor  = 25 * time.Millisecond
	retryAfter = time.Second
	maxBatch   = 2000
	// maxBacklog bounds the bytes that wait for a slow or full disk.
	maxBacklog = 32 << 20
	sweepEvery = time.Hour
)

// Config says what is kept.
type Config struct {
	DB *store.DB
	// Disabled stores nothing new. What is stored can still be read and deleted.
	Disabled  bool
	Retention time.Duration
}

type history struct {
	Config
	self *kit.Self

	backlog      []store.Change
	backlogBytes int
	written      int // changes that have left the backlog
	dropped      int
	waiters      []waiter

	writing     bool
	failing     bool
	cancelTimer func() // nil unless a write is scheduled
}

// waiter is a call that is served once so many changes are written.
type waiter struct {
	call  *kit.Call
	after int
}

// Produce makes the actor.
func (c Config) Produce(self *kit.Self) kit.Actor {
	h := &history{Config: c, self: self}
	h.sweep()
	return h
}

func (h *history) Receive(message any) {
	switch message := message.(type) {
	case msg.RecordVisit:
		h.record(store.AddVisit(message.Visit))
	case msg.RetitleVisit:
		h.record(store.SetTitle(message.ID, message.Title))
	case msg.RecordCommand:
		h.record(store.PutCommand(message.Command))
	case msg.ForgetCommands:
		// A deletion still finds room when records no longer do.
		h.enqueue(store.DeleteCommands(message.TerminalID), 2*maxBacklog)
	case *kit.Call:
		h.waiters = append(h.waiters, waiter{message, h.written + len(h.backlog)})
		h.advance()
	}
}

func (h *history) record(change store.Change) {
	if !h.Disabled {
		h.enqueue(change, maxBacklog)
	}
}

func (h *history) enqueue(change store.Change, limit int) {
	if h.backlogBytes+change.Size > limit {
		if h.dropped++; h.dropped == 1 {
			h.self.Log().Error("history is losing records: the disk does not take them fast enough")
		}
		return
	}
	h.backlog = append(h.backlog, change)
	h.backlogBytes += change.Size
	h.advance()
}

// advance serves the calls whose turn has come, and sees to the next write.
func (h *history) advance() {
	for len(h.waiters) > 0 && h.waiters[0].after <= h.written {
		h.serve(h.waiters[0].call)
		h.waiters[0] = waiter{}
		h.waiters = h.waiters[1:]
	}
	switch {
	case h.writing || len(h.backlog) == 0:
	case len(h.waiters) > 0 || (len(h.backlog) >= maxBatch && !h.failing):
		h.write()
	case h.cancelTimer != nil:
	case h.failing:
		h.cancelTimer = h.self.After(retryAfter, h.write)
	default:
		h.cancelTimer = h.self.After(gatherFor, h.write)
	}
}

func (h *history) write() {
	if h.cancelTimer != nil {
		h.cancelTimer()
	}
	h.cancelTimer, h.writing = nil, true
	batch := slices.Clone(h.backlog[:min(len(h.backlog), maxBatch)])
	kit.Beside(h.self, func() (int, error) { return len(batch), h.DB.Apply(batch) }, func(count int, err error) {
		if err != nil {
			h.refused(err)
		} else {
			h.wrote(count)
		}
		h.writing, h.failing = false, err != nil
		h.advance()
	})
}

func (h *history) wrote(count int) {
	for _, change := range h.backlog[:count] {
		h.backlogBytes -= change.Size
	}
	h.backlog = slices.Delete(h.backlog, 0, count)
	h.written += count
}

// refused keeps the backlog for the next try.
func (h *history) refused(err error) {
	if !h.failing {
		h.self.Log().Error("history is held in memory until it can be written", "error", err)
	}
	for _, w := range h.waiters {
		w.call.Fail(err)
	}
	h.waiters = nil
}

func (h *history) sweep() {
	expire := func() (any, error) { return nil, h.DB.Expire(time.Now().Add(-h.Retention)) }
	kit.Beside(h.self, expire, func(_ any, err error) {
		if err != nil {
			h.self.Log().Error("old history was not deleted", "error", err)
		}
		h.self.After(sweepEvery, h.sweep)
	})
}
