package browser

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"sync/atomic"
	"time"

	"github.com/troupe-project/troupe/actors/engine"
	"github.com/troupe-project/troupe/actors/kit"
	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/web"
)

// run is one browser of an instance, from the order for it to its exit.
type run struct {
	generation string
	// life ends when the browser is no longer wanted, which kills it.
	life context.Context
	kill context.CancelFunc
	// lease is nil until the browser is up; its events wait in early until then.
	lease *engine.Lease
	early []observation
	// chatter is the size of the events that are on their way and may be dropped; see maxChatter.
	chatter atomic.Int64
	// opening counts the tabs that have been asked for and are not listed yet.
	opening int
	// clients counts the CDP connections.
	clients int
	jar     jar
	// readingCookies has room for one reader, beside the actor, who alone uses savedCookies.
	readingCookies chan struct{}
	savedCookies   []web.Cookie
}

func randomID(prefix string) string {
	random := make([]byte, 8)
	_, _ = rand.Read(random)
	return prefix + hex.EncodeToString(random)
}

func (i *instance) beginRun() *run {
	i.phase, i.run = phaseStarting, &run{generation: randomID("gen_"), readingCookies: make(chan struct{}, 1)}
	i.run.life, i.run.kill = context.WithCancel(i.self.Life())
	return i.run
}

// start launches the instance's first browser, for a call that then runs on it.
func (i *instance) start(call *kit.Call, options msg.StartOptions) {
	i.hold(call)
	run, config := i.beginRun(), i.config.Engine
	kit.Beside(i.self, func() (*engine.Plan, error) { return config.Plan(run.life, options) }, func(plan *engine.Plan, err error) {
		if err != nil || i.leaving != nil {
			i.launchFailed(call, err)
			return
		}
		i.adopt(plan)
		i.launch(call)
	})
}

// restart replaces the browser. The old one runs on if the options are refused.
func (i *instance) restart(call *kit.Call, newer msg.StartOptions) {
	if err := i.checkBackend(newer); err != nil {
		call.Fail(err)
		return
	}
	old, options, config := i.run, i.plan.Options.With(newer), i.config.Engine
	kit.Beside(i.self, func() (*engine.Plan, error) {
		if err := options.Validate(); err != nil {
			return nil, err
		}
		return config.Plan(call.Ctx, options)
	}, func(plan *engine.Plan, err error) {
		switch {
		case err != nil:
			call.Fail(err)
		case i.run != old || i.phase != phaseRunning:
			i.route(call)
		default:
			i.hold(call)
			i.endRun(endRestart, func() {
				i.adopt(plan)
				i.beginRun()
				i.launch(call)
			})
		}
	})
}

// checkBackend refuses options that would turn stealth on or off.
func (i *instance) checkBackend(newer msg.StartOptions) error {
	if now := i.plan.Options; now.With(newer).IsStealthy() != now.IsStealthy() {
		return fault.BackendMismatch.New("the instance runs with stealth=%t, which only a new instance can change; /stop it first", now.IsStealthy())
	}
	return nil
}

// adopt makes a plan the instance's, and forgets what an earlier one collected.
func (i *instance) adopt(plan *engine.Plan) {
	i.beginSession()
	i.plan, i.sessionID, i.restarts, i.crashes, i.cookies = plan, randomID("ses_"), 0, kit.DefaultBudget(), nil
	i.viewport = viewportPolicy{size: plan.Launch.Settings.Viewport, source: plan.ViewportSource}
	i.tabs, i.console, i.network, i.downloads = tabs{}, ring[msg.ConsoleLine]{}, ring[exchange]{}, nil
}

// launched is a browser that is ready for calls.
type launched struct {
	lease *engine.Lease
	// revived has the tab that each page was opened to replace.
	revived map[driver.Page]*entry
}

// launch orders the run's browser. cause is the held call that wants it, or nil after a crash.
func (i *instance) launch(cause *kit.Call) {
	run, self, engines, cookies := i.run, i.self, i.neighbours.Engines, i.cookies
	plan := *i.plan
	plan.Launch.Settings.Viewport = i.viewport.size
	order := engine.Order{
		Plan: &plan, Holder: msg.BrowserKind.Label(i.id), Life: run.life,
		Observe: run.observer(self.Ref()),
	}
	var lost []*entry
	if msg.Or(plan.Options.RestoreTabs, false) {
		lost = i.tabs.worthReviving()
	}
	kit.Beside(self, func() (ready launched, err error) {
		if needsDisplay(&plan) {
			if plan.Launch.Env, err = i.openDisplay(run.life); err != nil {
				return ready, err
			}
		}
		// Asked under the actor's life, so that a cancelled launch has ended when this returns.
		if ready.lease, err = kit.Ask[*engine.Lease](self.Life(), engines, 0, order); err != nil {
			return ready, err
		}
		ctx, cancel := context.WithTimeout(run.life, i.config.Engine.LaunchTimeout)
		defer cancel()
		options := plan.Options
		if cause == nil && ready.lease.KeptDir != "" {
			// The profile has it already, and what pages have stored since.
			options.StorageState = nil
		}
		if err = restoreStorage(ctx, ready.lease, options, cookies); err == nil {
			ready.revived, err = openPagesFor(ctx, ready.lease.Session, lost)
		}
		if err != nil {
			cancel()
			ready.lease.End(ctx)
		}
		return ready, err
	}, func(ready launched, err error) {
		if err != nil {
			i.launchFailed(cause, err)
		} else {
			i.browserUp(cause, ready)
		}
	})
}

func (i *instance) browserUp(cause *kit.Call, ready launched) {
	run := i.run
	run.lease, i.phase, i.lastUsed = ready.lease, phaseRunning, time.Now()
	i.downloadDirs = append(i.downloadDirs, run.lease.DownloadDir)
	if i.leaving != nil {
		i.endRun(endStopped, nil)
		return
	}
	i.note("browser started", "pid", run.lease.Process.Info().Pid, "generation", run.generation)
	i.publishUp()
	kit.Beside(i.self, func() (any, error) { return nil, run.lease.Wait() }, func(_ any, err error) { i.browserExited(run, err) })
	i.tabs.revived = ready.revived
	for _, seen := range run.early {
		i.observe(seen)
	}
	run.early, i.tabs.revived = nil, nil
	i.showViewers()

	held := i.held
	i.held = nil
	for _, call := range held {
		if _, restarts := call.Request.(msg.Restart); restarts && call == cause {
			call.Reply(msg.Changed{Message: "Restarted", Meta: new(i.metadata(call))})
		} else {
			i.route(call)
		}
	}
}

// launchFailed ends the instance, unless it is coming back from a crash and may try again.
func (i *instance) launchFailed(cause *kit.Call, err error) {
	i.run.kill()
	switch {
	case i.leaving != nil:
		i.leave()
	case cause == nil:
		i.relaunch(err)
	default:
		i.release(cause)
		i.lastEnd = shownText(fault.From(err).Message)
		i.leaving = []func(){func() { cause.Fail(err) }}
		i.leave()
	}
}
