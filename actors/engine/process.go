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
	order, lease := start.order, &Lease{DownloadDir: p.config.Scratch("downloads")}
	// wanted ends, with the reason, when troupe kills the process.
	wanted, kill := context.WithCancelCause(order.Life)
	defer kill(errExited)
	defer context.AfterFunc(p.self.Life(), func() { kill(errors.New("its actor failed")) })()

	launch := order.Plan.Launch
	launch.Settings.DownloadDir = lease.DownloadDir
	if name := order.Plan.Options.Profile; name != "" {
		launch.ProfileDir = p.config.Home.Path("profiles", name, order.Plan.browser)
		lease.KeptDir = launch.ProfileDir
	} else {
		launch.ProfileDir = p.config.Scratch("profile")
		defer os.RemoveAll(launch.ProfileDir)
	}
	// This succeeds only if nothing was downloaded.
	defer os.Remove(lease.DownloadDir)
	if err := errors.Join(os.MkdirAll(launch.ProfileDir, 0o700), os.MkdirAll(lease.DownloadDir, 0o700)); err != nil {
		return fault.Storage.New("the browser's folders could not be made (%w); free some space in troupe's home", err)
	}
	if err := p.launch(wanted, lease, order, launch); err != nil {
		return err
	}
	defer context.AfterFunc(wanted, func() { lease.Process.Close(wanted) })()
	p.complete(wanted, lease)
	if !start.call.Reply(lease) {
		kill(context.Canceled)
	}
	p.self.Do(func() { p.schedulePing(lease.Process, kill) })
	_ = lease.Process.Wait()
	return nil
}

func (p *process) launch(wanted context.Context, lease *Lease, order Order, launch driver.Launch) error {
	leave, err := takeTurn(wanted, launches)
	if err != nil {
		return err
	}
	defer leave()
	ctx, cancel := context.WithTimeout(wanted, p.config.LaunchTimeout)
	defer cancel()
	if lease.Process, err = order.Plan.launcher(ctx, launch); err == nil && order.Observe != nil {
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

// complete gives a lease the means to wait for the process, and to end it.
func (p *process) complete(wanted context.Context, lease *Lease) {
	lease.Wait = func() error {
		err := lease.Process.Wait()
		<-p.self.Ref().Stopped()
		if cause := context.Cause(wanted); !errors.Is(cause, errExited) {
			return cause
		}
		return err
	}
	lease.End = func(ctx context.Context) {
		lease.Process.Close(ctx)
		_ = lease.Wait()
	}
}

func (p *process) schedulePing(browser driver.Process, kill context.CancelCauseFunc) {
	patience := p.config.HangTimeout
	p.self.After(patience/4, func() {
		kit.Beside(p.self, func() (any, error) {
			ctx, cancel := context.WithTimeout(p.self.Life(), patience)
			defer cancel()
			return nil, browser.Ping(ctx)
		}, func(_ any, err error) {
			if err != nil && fault.Timeout.Is(fault.From(err)) {
				kill(fmt.Errorf("the browser did not answer for %s", patience))
				return
			}
			p.schedulePing(browser, kill)
		})
	})
}
