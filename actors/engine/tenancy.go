package engine

import (
	"context"
	"errors"
	"os"
	"sync"
	"time"

	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/internal/fault"
)

// disposeWait is how long a stop waits for a shared process that may be frozen.
const disposeWait = 2 * time.Second

// tenancy is one session in a shared process.
type tenancy struct {
	host        *host
	session     driver.Session
	downloadDir string
	// release disposes of the session in the background, and disposed ends when it has.
	release  func()
	disposed context.Context

	// The session's events are held until it has a holder. They come from the
	// browser's read loop, outside any actor.
	mu      sync.Mutex
	observe driver.Observer
	held    []func(driver.Observer)
	damaged bool
}

func (c Config) openTenancy(ctx context.Context, h *host, settings driver.Settings) (*tenancy, error) {
	leave, err := takeTurn(ctx, openings)
	if err != nil {
		return nil, err
	}
	defer leave()
	ctx, cancel := context.WithTimeout(ctx, c.LaunchTimeout)
	defer cancel()

	t := &tenancy{host: h, downloadDir: c.Scratch("downloads")}
	settings.DownloadDir = t.downloadDir
	if t.session, err = h.lease.Process.(driver.Isolator).Isolate(ctx, settings, t.hear); errors.Is(err, context.DeadlineExceeded) {
		return nil, fault.BrowserLaunch.New("the shared browser opened no context within %s; try again", c.LaunchTimeout)
	} else if err != nil {
		return nil, err
	}
	disposed, done := context.WithCancel(context.Background())
	t.disposed = disposed
	t.release = sync.OnceFunc(func() {
		go func() {
			defer done()
			_ = t.session.Close(h.gone)
		}()
	})
	return t, nil
}

func (t *tenancy) hear(page driver.Page, event driver.Event) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.observe != nil {
		t.observe(page, event)
		return
	}
	t.held = append(t.held, func(observe driver.Observer) { observe(page, event) })
	if _, opened := event.(driver.PageOpened); !opened {
		t.damaged = true
	}
}

// spoiled reports whether a warm session is no longer a blank page in a live process.
func (t *tenancy) spoiled() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.damaged || t.host.gone.Err() != nil
}

func (t *tenancy) leaseTo(order Order) *Lease {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, replay := range t.held {
		replay(order.Observe)
	}
	t.observe, t.held = order.Observe, nil
	context.AfterFunc(order.Life, t.release)
	gone := t.host.gone
	return &Lease{
		Session: t.session, Process: t.host.lease.Process, DownloadDir: t.downloadDir,
		Wait: func() error {
			select {
			case <-t.disposed.Done():
			case <-gone.Done():
			}
			return context.Cause(gone)
		},
		End: func(context.Context) {
			t.release()
			// A download that had just begun, or a process that was frozen, can make the folder anew.
			context.AfterFunc(t.disposed, func() { time.AfterFunc(lastWrites, func() { _ = os.RemoveAll(t.downloadDir) }) })
			select {
			case <-t.disposed.Done():
			case <-time.After(disposeWait):
			}
		},
	}
}
