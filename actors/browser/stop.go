package browser

import (
	"context"
	"os"
	"time"

	"github.com/troupe-project/troupe/actors/kit"
	"github.com/troupe-project/troupe/actors/msg"
)

// closeGrace is how long a browser has to save its profile and exit.
const closeGrace = 15 * time.Second

// ending is why an instance ends a browser on purpose.
type ending struct {
	reason string
	// gently lets even a browser with nothing to save exit by itself.
	gently bool
}

var (
	endStopped  = ending{reason: "instance stopped"}
	endShutdown = ending{reason: "instance stopped", gently: true}
	endRestart  = ending{reason: "instance restarting"}
	endIdle     = ending{reason: "instance idle timeout"}
	endServer   = ending{reason: "server shutting down"}
)

// stop ends the instance from any phase, and then calls done, if there is one.
// Calls that came before it fail, and later ones go to a new instance.
func (i *instance) stop(why ending, done func()) {
	if done == nil {
		done = func() {}
	}
	alreadyLeaving := i.leaving != nil
	i.leaving, i.ending = append(i.leaving, done), true
	i.failHeld(errDisconnected)
	switch {
	case alreadyLeaving:
	case i.phase == phaseNew:
		i.leave()
	case i.phase == phaseStarting:
		i.run.kill()
	case i.phase == phaseRunning:
		i.endRun(why, nil)
	default:
		// A restart is under way, which now goes no further.
	}
}

// endRun ends the running browser. Then the instance leaves if it is to, and else calls next.
func (i *instance) endRun(why ending, next func()) {
	run, folders := i.run, i.downloadDirs
	i.downloadDirs = nil
	i.note("stopping browser", "reason", why.reason)
	i.dismissClients(why.reason)
	i.phase, i.lastEnd = phaseStopping, why.reason
	i.endSession()
	i.browserLost()
	kit.Beside(i.self, func() (any, error) {
		ctx, cancel := context.WithTimeout(run.life, closeGrace)
		defer cancel()
		if mayLinger := why.gently || run.lease.KeptDir != ""; !mayLinger || !run.saveCookies(ctx) {
			cancel()
		}
		run.lease.End(ctx)
		run.kill()
		removeFolders(folders)
		return nil, nil
	}, func(any, error) {
		if i.leaving != nil {
			i.leave()
		} else {
			next()
		}
	})
}

// browserLost fails what depends on the running browser.
func (i *instance) browserLost() {
	i.tabs.orphanAll(i.config.MaxTabs)
	i.failRunningDownloads()
}

// stopIfWindowless ends an instance whose last window a person has closed. The
// browser would stay, unseen. A CDP client may be about to open another.
func (i *instance) stopIfWindowless() {
	if !i.plan.Launch.Headless && i.tabs.active() == nil && i.run.opening == 0 && i.run.clients == 0 {
		i.stop(endStopped, nil)
	}
}

// browserExited relaunches a browser that crashed. One that exited cleanly
// takes the instance with it.
func (i *instance) browserExited(run *run, err error) {
	if run != i.run || i.phase != phaseRunning {
		return
	}
	run.kill()
	i.browserLost()
	if err != nil {
		i.relaunch(err)
		return
	}
	i.self.Log().Info("browser exited")
	i.lastEnd = "browser exited"
	i.leave()
}

// relaunch brings the browser back after a crash, while the budget lasts.
func (i *instance) relaunch(cause error) {
	i.crashed(cause)
	delay, ok := i.crashes.Spend(time.Now())
	if !ok || i.throwaway {
		i.self.Log().Error("browser crashed; giving up", "cause", cause)
		i.leave()
		return
	}
	i.self.Log().Warn("browser crashed; relaunching", "cause", cause, "after", delay)
	i.restarts++
	i.self.Parent().Tell(relaunched{})
	i.beginRun()
	i.showViewers()
	i.self.After(delay, func() { i.launch(nil) })
}

func (i *instance) leaveIfUnused() {
	if i.phase == phaseNew {
		i.leave()
	}
}

// leave ends an instance that has no browser. The calls that it holds go back
// to the supervisor, which may start a new instance for them.
func (i *instance) leave() {
	if i.leaving == nil {
		i.leaving = []func(){}
	}
	i.phase = phaseStopping
	i.endSession()
	folders := i.downloadDirs
	kit.Beside(i.self, func() (any, error) {
		removeFolders(folders)
		return nil, nil
	}, func(any, error) {
		if i.lastEnd != "" {
			i.publish(msg.Event{Type: msg.EventStopped, Cause: i.lastEnd})
		}
		i.self.Parent().Tell(vacated{i.id, i.self.Ref()})
		for _, call := range i.held {
			call.Forward(i.self.Parent())
		}
		for _, done := range i.leaving {
			done()
		}
		i.self.Stop()
	})
}

func removeFolders(folders []string) {
	for _, folder := range folders {
		_ = os.RemoveAll(folder)
	}
}

// note logs a routine step, which for the jobs of a farm would drown all else.
func (i *instance) note(message string, attributes ...any) {
	if !i.throwaway {
		i.self.Log().Info(message, attributes...)
	}
}

func (i *instance) failHeld(err error) {
	for _, call := range i.held {
		call.Fail(err)
	}
	i.held = nil
}
