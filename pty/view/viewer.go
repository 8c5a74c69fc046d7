package view

import (
	"context"
	"io"
	"time"
)

// A viewer that keeps up gets every byte: when its queue is full, the program is
// held for up to patience while it takes half. One that needs longer loses its
// queue, and gets the screen afresh in its place. Until forgiveAfter has passed it
// is not waited for, and has a short queue, so that it sees a flood's end soon.
const (
	queueLimit   = 2 << 20
	laggardLimit = 256 << 10
	patience     = 200 * time.Millisecond
	forgiveAfter = 5 * time.Second

	maxUpdates     = 1024
	maxSpareBuffer = 3 * sliceSize
)

// Update is the next thing for a viewer to do: take the size, if it is not
// zero, then show the output. Title is the window title as it is now.
type Update struct {
	Size   Size
	Output []byte
	Title  string
	// shared says that other viewers have the same Output, which so must not be written to.
	shared bool
}

// Viewer is one reader of a view's output. The view's lock guards its fields.
type Viewer struct {
	view  *View
	ready chan struct{} // there is something to fetch
	room  chan struct{} // the queue was fetched

	queue    []Update
	queued   int
	stale    bool // the next update is a redraw, so nothing is queued
	laggedAt time.Time
	spare    []byte // a buffer to reuse
	lent     []byte // the buffer that Next last returned
}

// Join adds a viewer, whose first update draws the screen as it is now.
func (v *View) Join() *Viewer {
	viewer := &Viewer{view: v, ready: make(chan struct{}, 1), room: make(chan struct{}, 1)}
	v.mu.Lock()
	defer v.mu.Unlock()
	viewer.queue = []Update{viewer.redraw()}
	viewer.queued = len(viewer.queue[0].Output)
	v.viewers[viewer] = struct{}{}
	return viewer
}

// Leave removes the viewer.
func (w *Viewer) Leave() {
	w.view.mu.Lock()
	defer w.view.mu.Unlock()
	delete(w.view.viewers, w)
	w.queue, w.queued = nil, 0
	signal(w.room)
}

// SkipBacklog replaces a long queue with the screen as it will be by then.
func (w *Viewer) SkipBacklog() {
	w.view.mu.Lock()
	defer w.view.mu.Unlock()
	if w.queued > sliceSize {
		w.fallBehind()
		signal(w.room)
	}
}

// Next waits for an update, whose output is valid until the next call. It
// returns io.EOF once the view is closed and everything was fetched.
func (w *Viewer) Next(ctx context.Context) (Update, error) {
	for {
		update, ok, closed := w.fetch()
		switch {
		case ok:
			return update, nil
		case closed:
			return Update{}, io.EOF
		}
		select {
		case <-w.ready:
		case <-ctx.Done():
			return Update{}, context.Cause(ctx)
		}
	}
}

func (w *Viewer) fetch() (update Update, ok, closed bool) {
	v := w.view
	v.mu.Lock()
	defer v.mu.Unlock()
	if w.lent != nil {
		w.spare, w.lent = w.lent[:0], nil
	}
	switch {
	case w.stale:
		update, w.stale = w.redraw(), false
	case len(w.queue) > 0:
		update = w.queue[0]
		last := copy(w.queue, w.queue[1:])
		w.queue[last] = Update{}
		w.queue = w.queue[:last]
		w.queued -= len(update.Output)
		if !update.shared {
			w.lent = update.Output
		}
		signal(w.room)
	default:
		if cap(w.spare) > maxSpareBuffer {
			w.spare = nil
		}
		return Update{}, false, v.closed
	}
	update.Title = v.screen.Title()
	return update, true, false
}

func (w *Viewer) redraw() Update {
	return Update{Size: w.view.size(), Output: w.view.screen.Redraw()}
}

// enqueue adds output, a copy unless it is shared, and reports whether the writer should wait for room.
func (w *Viewer) enqueue(output []byte, shared bool) (full bool) {
	if w.stale || len(output) == 0 {
		return false
	}
	if w.queued >= laggardLimit && time.Since(w.laggedAt) < forgiveAfter {
		w.fallBehind()
		return false
	}
	switch n := len(w.queue); {
	case shared:
		w.queue = append(w.queue, Update{Output: output, shared: true})
	case n == 0 || w.queue[n-1].shared || len(w.queue[n-1].Output) >= sliceSize:
		w.queue, w.spare = append(w.queue, Update{Output: append(w.spare, output...)}), nil
	default:
		w.queue[n-1].Output = append(w.queue[n-1].Output, output...)
	}
	w.queued += len(output)
	signal(w.ready)
	return w.queued >= queueLimit
}

func (w *Viewer) enqueueSize(size Size) {
	switch {
	case w.stale:
	case len(w.queue) >= maxUpdates:
		w.fallBehind()
	default:
		w.queue = append(w.queue, Update{Size: size})
		signal(w.ready)
	}
}

func (w *Viewer) fallBehind() {
	w.queue, w.queued, w.stale, w.laggedAt = nil, 0, true, time.Now()
	signal(w.ready)
}

// hasRoom reports whether the queue is down to half. If patience is over, it makes room.
func (w *Viewer) hasRoom(patient bool) bool {
	w.view.mu.Lock()
	defer w.view.mu.Unlock()
	if w.queued > queueLimit/2 && !patient {
		w.fallBehind()
	}
	return w.queued <= queueLimit/2
}

func awaitRoom(viewers []*Viewer) {
	deadline, patient := time.NewTimer(patience), true
	defer deadline.Stop()
	for _, viewer := range viewers {
		for !viewer.hasRoom(patient) {
			select {
			case <-viewer.room:
			case <-deadline.C:
				patient = false
			}
		}
	}
}

func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
