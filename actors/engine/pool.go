package engine

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"time"

	psutil "github.com/shirou/gopsutil/v4/process"

	"github.com/troupe-project/troupe/actors/kit"
	"github.com/troupe-project/troupe/cdp/driver"
)

// PoolConfig says how sessions are packed into shared processes.
type PoolConfig struct {
	// Warm is how many sessions are kept ready, once one has been asked for.
	Warm               int
	SessionsPerProcess int
	// A process takes no more sessions once it is this old, has had this many, or is this large.
	MaxAge      time.Duration
	MaxUses     int
	MaxMemoryMB int
}

const (
	// refillDelay keeps the refill from slowing the first page of the session just taken.
	refillDelay = 100 * time.Millisecond
	// poolIdle is how long a pool that nobody uses keeps its processes.
	poolIdle      = 5 * time.Minute
	poolInspected = 5 * time.Second
)

// host is one shared process.
type host struct {
	lease *Lease
	born  time.Time
	// sessions counts those that are open or opening, warm ones too; uses counts all that it has had.
	sessions, uses int
	// retired says that it takes no more, and ends with its last.
	retired bool
	// gone ends, with the cause, when the process has.
	gone context.Context
}

// pool is the actor that serves orders for isolation=context.
type pool struct {
	self   *kit.Self
	config Config
	hosts  []*host
	// waiting are the orders that need a process which is still launching.
	waiting   []*kit.Call
	launching bool
	lastOrder time.Time

	warm    []*tenancy
	warming int
	// warmPlan is what warm sessions are made from; nil until the first order.
	warmPlan *Plan
	// lastSettings are those of the last order. Settings are warmed once asked for twice running.
	lastSettings driver.Settings
}

func newPool(config Config) func(*kit.Self) kit.Actor {
	return func(self *kit.Self) kit.Actor {
		p := &pool{self: self, config: config}
		self.Every(poolInspected, p.inspect)
		return p
	}
}

func (p *pool) Receive(message any) {
	if call, ok := message.(*kit.Call); ok {
		p.noteDemand(call.Request.(Order).Plan)
		p.serve(call)
	}
}

func (p *pool) noteDemand(plan *Plan) {
	settings := plan.Launch.Settings
	if p.warmPlan == nil || (!p.warms(plan) && reflect.DeepEqual(settings, p.lastSettings)) {
		p.dropWarm(func(*tenancy) bool { return true })
		p.warmPlan = plan
	}
	p.lastSettings, p.lastOrder = settings, time.Now()
}

func (p *pool) warms(plan *Plan) bool {
	return p.warmPlan != nil && reflect.DeepEqual(plan.Launch.Settings, p.warmPlan.Launch.Settings)
}

func (p *pool) serve(call *kit.Call) {
	order := call.Request.(Order)
	if err := order.Life.Err(); err != nil {
		call.Fail(err)
		return
	}
	p.dropWarm((*tenancy).spoiled)
	if len(p.warm) > 0 && p.warms(order.Plan) {
		ready := p.warm[0]
		p.warm = slices.Delete(p.warm, 0, 1)
		p.handOver(ready, call)
		return
	}
	h := p.hostWithRoom()
	if h == nil {
		p.waiting = append(p.waiting, call)
		p.self.WhenDone(order.Life, func() { call.Fail(order.Life.Err()) })
		p.launch(order.Plan)
		return
	}
	p.open(order.Life, h, order.Plan, func(opened *tenancy, err error) {
		if err != nil {
			call.Fail(err)
		} else {
			p.handOver(opened, call)
		}
	})
}

func (p *pool) handOver(t *tenancy, call *kit.Call) {
	if !call.Reply(t.leaseTo(call.Request.(Order))) {
		t.release()
	}
	p.self.After(refillDelay, p.refill)
}

// hostWithRoom fills the oldest process first, so that the others can empty.
func (p *pool) hostWithRoom() *host {
	for _, h := range slices.Clone(p.hosts) {
		if h.uses >= p.config.Pool.MaxUses || time.Since(h.born) >= p.config.Pool.MaxAge {
			p.retire(h)
		}
		if !h.retired && h.gone.Err() == nil && h.sessions < p.config.Pool.SessionsPerProcess {
			return h
		}
	}
	return nil
}

// open makes a session in a process. The process is told when the session has been released.
func (p *pool) open(ctx context.Context, h *host, plan *Plan, then func(*tenancy, error)) {
	h.sessions++
	h.uses++
	vacate := func() {
		h.sessions--
		p.endIfDrained(h)
	}
	kit.Beside(p.self, func() (*tenancy, error) { return p.config.openTenancy(ctx, h, plan.Launch.Settings) }, func(t *tenancy, err error) {
		if err != nil {
			vacate()
		} else {
			p.self.WhenDone(t.disposed, vacate)
		}
		then(t, err)
	})
}

// refill makes warm sessions one at a time, so that real orders are never far behind.
func (p *pool) refill() {
	plan := p.warmPlan
	if plan == nil || p.warming > 0 || len(p.warm) >= p.config.Pool.Warm {
		return
	}
	h := p.hostWithRoom()
	if h == nil {
		p.launch(plan)
		return
	}
	p.warming++
	p.open(p.self.Life(), h, plan, func(t *tenancy, err error) {
		p.warming--
		switch {
		case err != nil:
		case plan != p.warmPlan:
			t.release()
		default:
			p.warm = append(p.warm, t)
			p.refill()
		}
	})
}

func (p *pool) dropWarm(unwanted func(*tenancy) bool) {
	p.warm = slices.DeleteFunc(p.warm, func(t *tenancy) bool {
		drop := unwanted(t)
		if drop {
			t.release()
		}
		return drop
	})
}

// launch starts one more process, unless one is on its way.
func (p *pool) launch(plan *Plan) {
	if p.launching {
		return
	}
	p.launching = true
	bare := *plan
	bare.Options.Isolation, bare.Launch.Settings = "", driver.Settings{Viewport: defaultViewport()}
	bare.Launch.HostsRouted = plan.Launch.Settings.Routed()
	order := Order{Plan: &bare, Life: p.self.Life()}
	kit.Beside(p.self, func() (*Lease, error) { return kit.Ask[*Lease](p.self.Life(), p.self.Parent(), 0, order) }, func(lease *Lease, err error) {
		waiting := p.waiting
		p.waiting, p.launching = nil, false
		if err == nil {
			p.adopt(lease)
		}
		for _, call := range waiting {
			if err != nil {
				call.Fail(err)
			} else {
				p.serve(call)
			}
		}
		if err == nil && len(waiting) == 0 {
			p.refill()
		}
	})
}

func (p *pool) adopt(lease *Lease) {
	gone, end := context.WithCancelCause(context.Background())
	h := &host{lease: lease, born: time.Now(), gone: gone}
	p.hosts = append(p.hosts, h)
	// Even a clean exit is a crash to the sessions in it.
	go func() { end(errors.Join(errors.New("the shared browser exited"), lease.Wait())) }()
	p.self.WhenDone(gone, func() { p.retire(h) })
}

// retire drains a process: its sessions run on, and it ends with the last.
func (p *pool) retire(h *host) {
	h.retired = true
	p.endIfDrained(h)
}

func (p *pool) endIfDrained(h *host) {
	if at := slices.Index(p.hosts, h); at >= 0 && h.retired && h.sessions == 0 {
		p.hosts = slices.Delete(p.hosts, at, at+1)
		// It has no profile to save.
		now, cancel := context.WithCancel(context.Background())
		cancel()
		go h.lease.End(now)
	}
}

// inspect retires the processes that are too old or too large, and lets an idle pool go.
func (p *pool) inspect() {
	idle := time.Since(p.lastOrder) >= poolIdle
	if idle {
		p.warmPlan = nil
	}
	for _, h := range slices.Clone(p.hosts) {
		spare := h.sessions == 0 && (idle || h != p.hosts[0])
		if spare || time.Since(h.born) >= p.config.Pool.MaxAge {
			p.retire(h)
			continue
		}
		pid := int32(h.lease.Process.Info().Pid)
		kit.Beside(p.self, (&psutil.Process{Pid: pid}).MemoryInfo, func(memory *psutil.MemoryInfoStat, err error) {
			if err == nil && memory.RSS>>20 >= uint64(p.config.Pool.MaxMemoryMB) {
				p.retire(h)
			}
		})
	}
	p.dropWarm(func(t *tenancy) bool { return idle || t.host.retired || t.spoiled() })
}
