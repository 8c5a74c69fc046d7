// Package view carries one terminal's output to those who look at it. It keeps
// the screen, hands the bytes on to viewers, and lets callers wait for a change.
// It has no goroutine of its own, and never writes to a viewer: viewers fetch.
package view

import (
	"slices"
	"sync"
	"time"

	"github.com/troupe-project/troupe/pty/screen"
)

const (
	// sliceSize bounds how much output is drawn while readers are locked out.
	sliceSize = 64 << 10
	// Output of sharedSize or more is kept once for all viewers. Less is joined to what each has waiting.
	sharedSize = 8 << 10
)

// View is the visible side of one terminal. One goroutine writes to it; any
// number may read.
type View struct {
	answer func([]byte)

	mu        sync.Mutex
	screen    *screen.Screen
	viewers   map[*Viewer]struct{}
	waiters   int
	seq       uint64
	changedAt time.Time
	changed   chan struct{} // made by the first waiter, closed by the next change
	closed    bool
}

// New returns a blank view. Answer gets the replies to the program's queries,
// to be typed into the terminal; Write calls it, so it must not block.
func New(cols, rows int, answer func([]byte)) *View {
	return &View{answer: answer, screen: screen.New(cols, rows), viewers: map[*Viewer]struct{}{}}
}

// Write shows output, and does not keep it. It may pause for a viewer whose
// queue is full, but no longer than patience.
func (v *View) Write(output []byte) { v.show(output, v.answer) }

// Replay shows output whose queries were answered before, such as what an
// earlier server had read.
func (v *View) Replay(output []byte) { v.show(output, func([]byte) {}) }

func (v *View) show(output []byte, answer func([]byte)) {
	for len(output) > 0 {
		n := min(len(output), sliceSize)
		if full := v.draw(output[:n], answer); len(full) > 0 {
			awaitRoom(full)
		}
		output = output[n:]
	}
}

// draw answers before anybody can see the output, and type in reply to it.
func (v *View) draw(output []byte, answer func([]byte)) (full []*Viewer) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.closed {
		return nil
	}
	relay, answers := v.screen.Feed(output)
	if len(answers) > 0 {
		answer(answers)
	}
	shared := len(v.viewers) > 1 && len(relay) >= sharedSize
	if shared {
		relay = slices.Clone(relay)
	}
	for viewer := range v.viewers {
		if viewer.enqueue(relay, shared) {
			full = append(full, viewer)
		}
	}
	v.touch()
	return full
}

// Resize changes the size of the screen, and tells viewers in order with the output.
func (v *View) Resize(cols, rows int) {
	v.mu.Lock()
	defer v.mu.Unlock()
	before := v.size()
	if v.screen.Resize(cols, rows); v.size() == before {
		return
	}
	for viewer := range v.viewers {
		viewer.enqueueSize(v.size())
	}
	v.touch()
}

// Close ends the output. Viewers get what is left, waits end, and the last
// screen stays readable.
func (v *View) Close() {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.closed = true
	for viewer := range v.viewers {
		signal(viewer.ready)
	}
	v.wakeWaiters()
}

func (v *View) touch() {
	v.seq++
	v.changedAt = time.Now()
	v.wakeWaiters()
}

func (v *View) wakeWaiters() {
	if v.changed != nil {
		close(v.changed)
		v.changed = nil
	}
}

// Size is a number of columns and rows.
type Size struct{ Cols, Rows int }

func (v *View) size() Size {
	cols, rows := v.screen.Size()
	return Size{cols, rows}
}

// Snapshot is the screen at one moment. Seq grows with every output and resize.
type Snapshot struct {
	screen.Frame
	Seq uint64
}

// Snapshot copies the screen, scrolled back by offset rows.
func (v *View) Snapshot(offset int) Snapshot {
	v.mu.Lock()
	defer v.mu.Unlock()
	return Snapshot{v.screen.Frame(offset), v.seq}
}

// Text copies the text of a scope, for searching.
func (v *View) Text(scope screen.Scope) screen.Text {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.screen.Text(scope)
}

// Status describes a view without its text.
type Status struct {
	Size
	Modes      screen.Modes
	Title      string
	Alternate  bool
	Scrollback int
	Seq        uint64
	ChangedAt  time.Time
	Viewers    int
	Waiters    int
}

// Status returns the view's present state.
func (v *View) Status() Status {
	v.mu.Lock()
	defer v.mu.Unlock()
	return Status{
		Size: v.size(), Modes: v.screen.Modes(), Title: v.screen.Title(), Alternate: v.screen.Alternate(),
		Scrollback: v.screen.ScrollbackLines(), Seq: v.seq, ChangedAt: v.changedAt,
		Viewers: len(v.viewers), Waiters: v.waiters,
	}
}

// Bytes returns how much memory the screen takes. It visits every row.
func (v *View) Bytes() int {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.screen.Bytes()
}
