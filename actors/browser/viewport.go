package browser

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/troupe-project/troupe/actors/kit"
	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/internal/fault"
)

// resizeTimeout keeps one stuck tab from holding up the answer for the others.
const resizeTimeout = 10 * time.Second

type viewportPolicy struct {
	// size is nil when pages follow their window.
	size   *msg.Viewport
	source string
	// changes counts the changes, and taken is the last that every tab took.
	changes, taken int
}

func (i *instance) describeViewport() msg.ViewportPolicy {
	return msg.ViewportPolicy{
		Viewport: i.viewport.size, Source: i.viewport.source,
		Tabs: len(i.tabs.where((*entry).usable)), Converged: i.viewport.taken == i.viewport.changes,
	}
}

func (i *instance) setViewport(call *kit.Call, size *msg.Viewport) {
	switch {
	case size == nil && i.plan.Options.Browser == msg.Firefox:
		call.Fail(fault.NotSupported.New("Firefox cannot go back to following its window; restart it with noViewport=true"))
		return
	case size == nil && i.plan.Launch.Settings.Viewport != nil:
		call.Fail(fault.RequiresRestart.New("an instance that started with a fixed viewport keeps one; use /restart?noViewport=true"))
		return
	}
	i.viewport.size, i.viewport.source = size, "runtime"
	i.viewport.changes++
	i.run.lease.Session.SetViewport(size)

	change, life := i.viewport.changes, i.run.life
	var resizes errgroup.Group
	for _, e := range i.tabs.where((*entry).usable) {
		page := e.page
		resizes.Go(func() error {
			ctx, cancel := context.WithTimeout(life, resizeTimeout)
			defer cancel()
			return page.Resize(ctx, size)
		})
	}
	kit.Beside(i.self, func() (any, error) { return nil, resizes.Wait() }, func(_ any, err error) {
		if err == nil {
			i.viewport.taken = max(i.viewport.taken, change)
		}
		call.Reply(i.describeViewport())
	})
}
