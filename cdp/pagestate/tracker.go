// Package pagestate holds what a driver has heard of a page, for those who wait on it.
package pagestate

import (
	"context"
	"sync"

	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/web"
)

// Blank is the URL of a new page.
const Blank = "about:blank"

// Tracker is one page's state. It is safe for concurrent use.
type Tracker struct {
	ended chan struct{}

	mu      sync.Mutex
	state   driver.State
	journey *Journey
	changed chan struct{}
	err     error
}

// New returns the state of a blank page.
func New() *Tracker {
	return &Tracker{
		ended:   make(chan struct{}),
		state:   driver.State{URL: Blank, Load: web.Loaded},
		changed: make(chan struct{}),
	}
}

// State returns the state, and a channel that is closed at the next change.
func (t *Tracker) State() (driver.State, <-chan struct{}) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.state, t.changed
}

// Update edits the state, and reports whether that changed it.
func (t *Tracker) Update(edit func(*driver.State)) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	before := t.state
	edit(&t.state)
	if t.state == before {
		return false
	}
	t.wake()
	return true
}

// Commit records a new top document.
func (t *Tracker) Commit(url string) {
	t.Update(func(s *driver.State) {
		*s = driver.State{URL: url, Load: web.Committed, Document: s.Document + 1}
	})
}

// Reach records how far the top document has loaded. It never goes back.
func (t *Tracker) Reach(load web.LoadState) {
	t.Update(func(s *driver.State) {
		if !s.Load.Reached(load) {
			s.Load = load
		}
	})
}

func (t *Tracker) wake() {
	close(t.changed)
	t.changed = make(chan struct{})
}

// Await returns the first state that satisfies done, unless ctx or the page ends first.
func (t *Tracker) Await(ctx context.Context, done func(driver.State) bool) (driver.State, error) {
	for {
		state, changed := t.State()
		if err := t.Err(); err != nil || done(state) {
			return state, err
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return state, ctx.Err()
		}
	}
}

// End records why the page can no longer be used. The first cause stays, and
// End reports whether this was it.
func (t *Tracker) End(cause error) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.err != nil {
		return false
	}
	t.err = cause
	close(t.ended)
	t.wake()
	return true
}

// Ended is closed by End.
func (t *Tracker) Ended() <-chan struct{} { return t.ended }

// Err returns the cause given to End, or nil.
func (t *Tracker) Err() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.err
}

// The failures of a page that has ended or moved on.
var (
	ErrClosed    = fault.BrowserDisconnected.New("the tab or its browser has closed; open a new tab")
	ErrCrashed   = fault.PageCrashed.New("the tab's page has crashed; close the tab and open a new one")
	ErrNavigated = fault.PageNavigated.New("the page navigated away while the script ran; run it again on the new page")
	ErrNoFrame   = fault.NotFound.New("the frame is no longer in the page; take a new snapshot")
)
