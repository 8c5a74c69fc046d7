// Package screencast shares the pictures of one page among its watchers. The page
// draws for them only while there is one, and no faster than the fastest takes.
package screencast

import (
	"context"
	"sync"
	"time"

	"github.com/troupe-project/troupe/cdp/driver"
)

const (
	quality = 75
	// shortestGap between two pictures.
	shortestGap = time.Second / 30
	retryAfter  = 250 * time.Millisecond
)

// Feed is one page's pictures. It is safe for concurrent use.
type Feed struct {
	source driver.Screencaster
	// casting is held by the one screencast that may run.
	casting sync.Mutex
	// wanted says that a watcher has taken a picture, and so is ready for a newer.
	wanted chan struct{}

	mu       sync.Mutex
	watchers map[chan driver.Picture]struct{}
	latest   driver.Picture
	stop     context.CancelFunc
}

// NewFeed returns the feed of a page.
func NewFeed(page driver.Page) *Feed {
	source, ok := page.(driver.Screencaster)
	if !ok {
		source = polled{page}
	}
	return &Feed{source: source, wanted: make(chan struct{}, 1), watchers: map[chan driver.Picture]struct{}{}}
}

// Watch returns a channel that holds the newest picture, until ctx ends. Call
// Taken after each that is received.
func (f *Feed) Watch(ctx context.Context) <-chan driver.Picture {
	pictures := make(chan driver.Picture, 1)
	f.mu.Lock()
	defer f.mu.Unlock()
	f.watchers[pictures] = struct{}{}
	if f.latest.JPEG != nil {
		pictures <- f.latest
	}
	if len(f.watchers) == 1 {
		var casting context.Context
		casting, f.stop = context.WithCancel(context.Background())
		go f.cast(casting)
	}
	context.AfterFunc(ctx, func() { f.leave(pictures) })
	return pictures
}

// Taken lets the page draw the next picture.
func (f *Feed) Taken() {
	select {
	case f.wanted <- struct{}{}:
	default:
	}
}

func (f *Feed) leave(pictures chan driver.Picture) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if delete(f.watchers, pictures); len(f.watchers) == 0 {
		f.stop()
		f.latest = driver.Picture{}
	}
}

// cast tries again after a failure, since a page refuses while it changes documents.
func (f *Feed) cast(ctx context.Context) {
	f.casting.Lock()
	defer f.casting.Unlock()
	for ctx.Err() == nil {
		_ = f.source.Screencast(ctx, quality, func(picture driver.Picture) {
			f.publish(ctx, picture)
			pause(ctx, shortestGap)
			select {
			case <-f.wanted:
			case <-ctx.Done():
			}
		})
		pause(ctx, retryAfter)
	}
}

func (f *Feed) publish(ctx context.Context, picture driver.Picture) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if ctx.Err() != nil {
		return
	}
	f.latest = picture
	for pictures := range f.watchers {
		select {
		case <-pictures:
		default:
		}
		pictures <- picture
	}
}

func pause(ctx context.Context, length time.Duration) {
	select {
	case <-time.After(length):
	case <-ctx.Done():
	}
}
