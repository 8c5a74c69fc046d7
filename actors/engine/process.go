package engine

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/troupe-project/troupe/actors/kit"
	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/internal/fault"
)

// Lease is a session, and the process that it lives in.
type Lease struct {
	Session driver.Session
	Process driver.Process
	// KeptDir is the folder of a named profile, or empty.
	KeptDir string

	owner kit.Ref
	// wanted ends, with the reason, when troupe kills the process.
	wanted context.Context
	kill   context.CancelCauseFunc
}

// Wait returns once the process is gone and its profile is free: nil after a
// clean exit, else what went wrong.
func (l *Lease) Wait() error {
	err := l.Process.Wait()
	<-l.owner.Stopped()
	if cause := context.Cause(l.wanted); !errors.Is(cause, errExited) {
		return cause
	}
	return err
}

// End lets the browser save its profile until ctx ends, and returns once it is gone.
func (l *Lease) End(ctx context.Context) {
	l.Process.Close(ctx)
	_ = l.Wait()
}

var errExited = errors.New("the browser exited")

// process is the actor of one browser process: it launches it, kills it if it
// hangs, and clears up after it.
type process struct {
	self   *kit.Self
	config Config
}

// begin is a process actor's one message. The supervisor keeps the call, so
// that it is never routed twice.
type begin struct {
	call  *kit.Call
	order Order
}

func newProcess(config Config) func(*kit.Self) kit.Actor {
	produced := false
	return func(self *kit.Self) kit.Actor {
		// A panic has killed the browser. Its instance orders another.
		if produced {
			self.Stop()
		}
		produced = true
		return &process{self, config}
	}
}

func (p *process) Receive(message any) {
	start, ok := message.(begin)
	if !ok {
		return
	}
	kit.Beside(p.self, func() (any, error) { return nil, p.run(start) }, func(_ any, err error) {
		if err != nil {
			start.call.Fail(err)
		}
		p.self.Stop()
	})
}

// run lasts as long as the browser, beside the actor.
func (p *process) run(start begin) error {
	order := start.order
	lease := &Lease{owner: p.self.Ref()}
	lease.wanted, lease.kill = context.WithCancelCause(order.Life)
	defer lease.kill(errExited)
	defer context.AfterFunc(p.self.Life(), func() { lease.kill(errors.New("its actor failed")) })()

	launch := order.Plan.Launch
	launch.Settings.DownloadDir = order.DownloadDir
	if name := order.Plan.Options.Profile; name != "" {
		launch.ProfileDir = p.config.Home.Path("profiles", name, order.Plan.browser)
		lease.KeptDir = launch.ProfileDir
	} else {
		launch.ProfileDir = p.config.Scratch("profile")
		defer os.RemoveAll(launch.ProfileDir)
	}
	if err := errors.Join(os.MkdirAll(launch.ProfileDir, 0o700), os.MkdirAll(order.DownloadDir, 0o700)); err != nil {
		return fault.Storage.New("the browser's folders could not be made (%w); free some space in troupe's home", err)
	}
	if err := p.launch(lease, order, launch); err != nil {
		return err
	}
	defer context.AfterFunc(lease.wanted, func() { lease.Process.Close(lease.wanted) })()
	if !start.call.Reply(lease) {
		lease.kill(context.Canceled)
	}
	p.self.Do(func() { p.schedulePing(lease) })
	_ = lease.Process.Wait()
	return nil
}

func (p *process) launch(lease *Lease, order Order, launch driver.Launch) (err error) {
	ctx, cancel := context.WithTimeout(lease.wanted, p.config.LaunchTimeout)
	defer cancel()
	if lease.Process, err = order.Plan.launcher(ctx, launch); err == nil {
		if lease.Session, err = lease.Process.Attach(ctx, order.Observe); err != nil {
			cancel()
			lease.Process.Close(ctx)
		}
	}
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return fault.BrowserLaunch.New("%s did not come up within %s, and was killed; try again, or raise --launch-timeout",
			launch.Executable, p.config.LaunchTimeout)
	}
	return err
}

func (p *process) schedulePing(lease *Lease) {
	patience := p.config.HangTimeout
	p.self.After(patience/4, func() {
		kit.Beside(p.self, func() (any, error) {
			ctx, cancel := context.WithTimeout(lease.wanted, patience)
			defer cancel()
			return nil, lease.Process.Ping(ctx)
		}, func(_ any, err error) {
			if err != nil && fault.Timeout.Is(fault.From(err)) {
				lease.kill(fmt.Errorf("the browser did not answer for %s", patience))
				return
			}
			p.schedulePing(lease)
		})
	})
}
