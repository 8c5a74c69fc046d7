package display

import (
	"context"
	"crypto/rand"
	"slices"
	"time"

	"github.com/troupe-project/troupe/actors/display/xvnc"
	"github.com/troupe-project/troupe/actors/kit"
	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/internal/fault"
)

const reclaimPatience, reclaimPause = 30 * time.Second, 50 * time.Millisecond

// display holds one number. It changes one thing at a time, and calls wait their
// turn meanwhile. It ends once nothing needs it.
type display struct {
	Config
	self   *kit.Self
	number int

	seat     *xvnc.Seat
	server   *xvnc.Server // nil unless X runs
	budget   kit.Budget   // spent by each unasked exit
	restarts int
	// serverLife ends with the X server.
	serverLife    msg.Life
	endServerLife context.CancelFunc

	leases  []context.Context
	keep    bool // a running server stays without a lease
	waiting []*kit.Call
	busy    bool
}

func newDisplay(self *kit.Self, config Config, number int) *display {
	return &display{Config: config, self: self, number: number, budget: kit.DefaultBudget()}
}

func (d *display) Receive(message any) {
	call, ok := message.(*kit.Call)
	if !ok {
		return
	}
	if call.Request == (describe{}) {
		call.Reply(d.describe(msg.CallerOf(call.Ctx)))
		return
	}
	d.waiting = append(d.waiting, call)
	d.advance()
}

func (d *display) describe(caller msg.Caller) msg.Display {
	if d.seat == nil {
		return msg.Display{}
	}
	description := msg.Display{
		Number: d.number, Name: xvnc.Name(d.number), State: "idle", Restarts: d.restarts,
		URL: caller.URL(msg.DisplayKind, d.number, "/"),
	}
	if d.server != nil {
		description.State, description.PID, description.Desktop = "running", d.server.PID, d.server.Desktop
	}
	return description
}

// advance serves the waiting calls, and then starts or ends the display as needed.
func (d *display) advance() {
	for !d.busy && len(d.waiting) > 0 {
		if call := d.waiting[0]; call.Ctx.Err() != nil {
			call.Fail(call.Ctx.Err())
		} else if d.serve(call); d.busy {
			return
		}
		d.waiting = d.waiting[1:]
	}
	switch {
	case d.busy:
	case len(d.leases) == 0 && (d.server == nil || !d.keep):
		d.release()
	case d.server == nil && d.seat != nil && d.seat.HasClient():
		d.start("", nil)
	}
}

// serve answers a call, or begins a change after which it is served again.
func (d *display) serve(call *kit.Call) {
	switch request := call.Request.(type) {
	case Pair:
		d.pair(call, request)
	case msg.ViewDisplay:
		d.view(call, request)
	case msg.StopDisplay:
		if d.server != nil {
			d.stopServer()
		} else if len(d.leases) == 0 && d.seat != nil {
			d.closeSeat()
		} else {
			call.Reply(msg.Notice{Message: msg.DisplayKind.Label(d.number) + " is stopped"})
		}
	case msg.GetLife:
		if d.server == nil {
			call.Fail(notRunning(d.number))
		} else {
			call.Reply(d.serverLife)
		}
	case msg.Shutdown:
		d.release()
	default:
		call.Refuse()
	}
}

func (d *display) pair(call *kit.Call, request Pair) {
	switch {
	case d.seat == nil && request.Start:
		d.reserve(call.Fail)
	case d.seat == nil:
		d.reserve(func(error) { call.Reply([]string{"DISPLAY=" + xvnc.Name(d.number)}) })
	case request.Start && !d.running(call, request.Desktop):
	case call.Reply(d.seat.Env()):
		d.keep = d.keep || request.Keep
		d.hold(request.Lease)
	}
}

func (d *display) hold(lease context.Context) {
	d.self.WhenDone(lease, func() {
		d.leases = slices.DeleteFunc(d.leases, func(held context.Context) bool { return held == lease })
		d.advance()
	})
	d.leases = append(d.leases, lease)
}

// succeed takes over the leases of an incarnation that panicked, and its number
// once its X server has let go of that. The next client starts a new server.
func (d *display) succeed(former *display) {
	d.keep = former.keep
	for _, lease := range former.leases {
		d.hold(lease)
	}
	d.reclaim(time.Now().Add(reclaimPatience))
}

func (d *display) reclaim(deadline time.Time) {
	if len(d.leases) == 0 {
		return
	}
	d.reserve(func(err error) {
		if time.Now().After(deadline) {
			d.self.Log().Error("the display was not opened again", "error", err)
			return
		}
		d.busy = true
		d.self.After(reclaimPause, func() {
			d.busy = false
			d.reclaim(deadline)
			d.advance()
		})
	})
}

func (d *display) view(call *kit.Call, request msg.ViewDisplay) {
	switch {
	case d.server == nil && request.Start != nil && !*request.Start:
		call.Fail(notRunning(d.number))
	case d.seat == nil:
		d.keep = true
		d.reserve(call.Fail)
	case d.running(call, request.Desktop):
		call.Reply(msg.DisplayView{Display: d.describe(msg.CallerOf(call.Ctx)), Socket: d.seat.VNCSocket()})
	}
}

// running reports whether X runs with the desktop that a call asks for. If not,
// it is being started, or the call has failed.
func (d *display) running(call *kit.Call, desktop string) bool {
	switch {
	case d.server == nil:
		d.start(desktop, call)
	case desktop != "" && desktop != d.server.Desktop:
		call.Fail(fault.Invalid("desktop", "cannot change while display-%d runs; DELETE /api/v1/system/displays/%[1]d first", d.number))
	default:
		return true
	}
	return false
}

// change runs work beside the actor while calls wait.
func change[T any](d *display, work func() (T, error), then func(T, error)) {
	d.busy = true
	kit.Beside(d.self, work, func(value T, err error) {
		d.busy = false
		then(value, err)
		d.advance()
	})
}

func (d *display) reserve(refused func(error)) {
	change(d, func() (*xvnc.Seat, error) {
		seat, err := xvnc.Reserve(d.Dir, d.number, func() { d.self.Do(d.advance) })
		if err == nil {
			context.AfterFunc(d.self.Life(), seat.Close)
		}
		return seat, err
	}, func(seat *xvnc.Seat, err error) {
		if d.seat = seat; err != nil {
			refused(err)
		}
	})
}

// start starts X, for a call if there is one.
func (d *display) start(desktop string, call *kit.Call) {
	seat := d.seat
	change(d, func() (*xvnc.Server, error) {
		server, err := seat.Start(d.self.Life(), desktop)
		if err != nil {
			seat.TurnAway()
		}
		return server, err
	}, func(server *xvnc.Server, err error) {
		d.server = server
		switch {
		case err == nil:
			d.serverLife.Identity = rand.Text()
			d.serverLife.Lasts, d.endServerLife = context.WithCancel(d.self.Life())
			d.publish(msg.EventStarted, "")
			go func() {
				<-server.Done
				d.self.Do(func() { d.exited(server) })
			}()
		case call != nil:
			call.Fail(err)
		default:
			d.self.Log().Error("the X server did not start", "error", err)
		}
	})
}

// exited restarts a server that ended unasked. Past the budget, only a new client does.
func (d *display) exited(server *xvnc.Server) {
	if d.server != server {
		return
	}
	d.serverGone(msg.EventCrashed, "the X server exited")
	delay, ok := d.budget.Spend(time.Now())
	d.self.Log().Warn("the X server exited", "restarting", ok)
	if !ok {
		d.advance()
		return
	}
	d.restarts++
	d.busy = true
	d.self.After(delay, func() { d.start(server.Desktop, nil) })
}

func (d *display) stopServer() {
	server := d.server
	d.serverGone(msg.EventStopped, "")
	server.Stop()
	change(d, func() (struct{}, error) { return <-server.Done, nil }, func(struct{}, error) {})
}

func (d *display) serverGone(how msg.EventType, cause string) {
	d.server = nil
	d.endServerLife()
	d.publish(how, cause)
}

func (d *display) publish(what msg.EventType, cause string) {
	d.Events.Tell(msg.Event{Type: what, Target: msg.DisplayKind.Label(d.number), Cause: cause})
}

func (d *display) closeSeat() {
	seat := d.seat
	d.seat = nil
	change(d, func() (any, error) { seat.Close(); return nil, nil }, func(any, error) {})
}

// release takes the next step towards the end of the actor.
func (d *display) release() {
	switch {
	case d.server != nil:
		d.stopServer()
	case d.seat != nil:
		d.closeSeat()
	default:
		d.busy = true
		d.self.Stop()
	}
}
