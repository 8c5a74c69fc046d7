package browser

import (
	"context"
	"runtime"

	"github.com/troupe-project/troupe/actors/display"
	"github.com/troupe-project/troupe/actors/engine"
	"github.com/troupe-project/troupe/actors/kit"
	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/internal/fault"
)

// needsDisplay reports whether a browser's window goes on a display of its own.
// On macOS a window can only open on the desktop.
func needsDisplay(plan *engine.Plan) bool {
	return !plan.Launch.Headless && len(plan.Options.HostDesktop) == 0 && runtime.GOOS != "darwin"
}

func (i *instance) displayName() *string {
	if !needsDisplay(i.plan) {
		return nil
	}
	return new(display.Name(msg.FirstBrowserDisplay + i.id))
}

// openDisplay starts the instance's display, and returns the environment for a
// browser on it. The display lasts as long as the instance, so viewers stay
// through a relaunch. It runs beside the actor.
func (i *instance) openDisplay(ctx context.Context) ([]string, error) {
	env, err := kit.Ask[[]string](ctx, i.neighbours.Displays, msg.FirstBrowserDisplay+i.id, display.Pair{Lease: i.self.Life(), Start: true})
	if fault.DisplayUnavailable.Is(err) {
		return nil, fault.DisplayUnavailable.New("%w. Or start with showBrowser=false", err).With(fault.RetryAfter, 30)
	}
	return env, err
}
