package pagestate

import (
	"context"
	"strings"

	"github.com/troupe-project/troupe/cdp/driver"
)

// Journey is what has been heard since a Navigate began. The tracker's mutex guards it.
type Journey struct {
	To driver.Destination
	// Last describes the latest top document to commit.
	Last *driver.Navigated
	// Within is set once the page has got there within its document.
	Within     bool
	DownloadID string

	// Started and Stopped follow the top frame's loading, and Loaders name the
	// top documents that have committed. Only Chromium tells of these.
	Started, Stopped bool
	Loaders          []string
	// Abandoned is why the request ended without a document. Only Firefox tells of it.
	Abandoned string
}

// Depart begins a journey, in place of any other. It lasts until end is called.
func (t *Tracker) Depart(to driver.Destination) (j *Journey, end func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	j = &Journey{To: to}
	t.journey = j
	return j, func() {
		t.Travel(func(current *Journey) {
			if current == j {
				t.journey = nil
			}
		})
	}
}

// Travel updates the journey, if one is under way.
func (t *Tracker) Travel(update func(*Journey)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.journey != nil {
		update(t.journey)
		t.wake()
	}
}

// Heard returns a journey as it is now.
func (t *Tracker) Heard(j *Journey) Journey {
	t.mu.Lock()
	defer t.mu.Unlock()
	return *j
}

// Follow waits until done holds of a journey, and returns it as it then was.
func (t *Tracker) Follow(ctx context.Context, j *Journey, done func(Journey) bool) (seen Journey, err error) {
	_, err = t.Await(ctx, func(driver.State) bool {
		seen = t.Heard(j)
		return done(seen)
	})
	return seen, err
}

// Travelling reports whether a journey is under way.
func (t *Tracker) Travelling() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.journey != nil
}

// Expects reports whether a journey is waiting for a document.
func (t *Tracker) Expects() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.journey != nil && t.journey.Last == nil
}

// MoveWithin records a new URL for the same document, and has emit tell of it
// before the journey that asked for it can end.
func (t *Tracker) MoveWithin(url string, emit func(driver.Event)) {
	moved := driver.Navigated{URL: url, RequestedURL: url}
	t.Travel(func(j *Journey) {
		asked := j.To.Steps != 0 || strings.Contains(j.To.URL, "#") && strings.Contains(url, "#")
		moved.ByDriver = asked && j.Last == nil && !j.Within
	})
	if t.Update(func(s *driver.State) { s.URL = url }) {
		emit(moved)
	}
	t.Travel(func(j *Journey) { j.Within = j.Within || moved.ByDriver })
}
