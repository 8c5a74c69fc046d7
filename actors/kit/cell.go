package kit

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/troupe-project/troupe/internal/fault"
)

// Ref is the address of an actor. It is comparable, and stays valid over restarts.
type Ref = *Cell

// Cell is what outlasts an actor's incarnations: its mailbox, its restart
// budget, and the calls that it owes an answer.
type Cell struct {
	spec    Spec
	path    string
	parent  *Cell
	system  *actor.ActorSystem
	pid     atomic.Pointer[actor.PID]
	stopped chan struct{}

	// budget and failure belong to the supervisor.
	budget  Budget
	failure error

	// watcher, of the root alone, hears of every failure.
	watcher atomic.Pointer[Cell]

	mu          sync.Mutex
	owed        map[*Call]debt // nil once the actor has stopped
	arrivals    int
	children    map[*Cell]struct{}
	failures    int
	lastFailure error
}

type debt struct {
	order     int
	received  bool
	viaParent bool
}

func newCell(system *actor.ActorSystem, parent *Cell, spec Spec) *Cell {
	path := spec.Name
	if parent != nil && parent.parent != nil {
		path = parent.path + "/" + spec.Name
	}
	if spec.Gone == nil {
		spec.Gone = fault.Unavailable.New("%s stopped before it answered; try again", path)
	}
	return &Cell{
		spec: spec, path: path, parent: parent, system: system,
		stopped: make(chan struct{}), budget: DefaultBudget(), owed: map[*Call]debt{},
	}
}

func (c *Cell) spawn(spawner actor.SpawnerContext, options ...actor.PropsOption) Ref {
	// The pid must be known before the first message runs.
	options = append(options, actor.WithDispatcher(dispatcher{}), actor.WithOnInit(func(ctx actor.Context) { c.pid.Store(ctx.Self()) }))
	spawner.Spawn(actor.PropsFromProducer(func() actor.Actor { return newIncarnation(c) }, options...))
	return c
}

// Tell sends a message that needs no answer. It never blocks.
func (c *Cell) Tell(message any) { c.system.Root.Send(c.pid.Load(), message) }

// Stop stops the actor and its children, ahead of what is in its mailbox.
func (c *Cell) Stop() { c.system.Root.Stop(c.pid.Load()) }

// Stopped is closed once the actor has stopped for good.
func (c *Cell) Stopped() <-chan struct{} { return c.stopped }

// owe makes the call this actor's to answer, unless the actor has stopped.
func (c *Cell) owe(call *Call, from *Cell) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.owed == nil {
		return false
	}
	c.arrivals++
	c.owed[call] = debt{order: c.arrivals, viaParent: from != nil && from == c.parent}
	return true
}

// receive notes that the call has left the mailbox. It reports false if the
// call was answered while it waited there.
func (c *Cell) receive(call *Call) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	debt, open := c.owed[call]
	if open {
		debt.received = true
		c.owed[call] = debt
	}
	return open
}

func (c *Cell) release(call *Call) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.owed, call)
}

// failReceived answers the calls that the actor has taken from its mailbox.
func (c *Cell) failReceived(err error) {
	c.mu.Lock()
	owed := maps.Clone(c.owed)
	c.mu.Unlock()
	for call, debt := range owed {
		if debt.received {
			call.Fail(err)
		}
	}
}

// close settles a stopped actor's calls. With reroute, those that came through
// the parent and were never received go back to it, in order.
func (c *Cell) close(reroute bool) {
	c.mu.Lock()
	owed := c.owed
	c.owed = nil
	c.mu.Unlock()
	if owed == nil {
		return
	}
	if c.parent != nil {
		c.parent.disown(c)
	}
	inOrder := func(a, b *Call) int { return cmp.Compare(owed[a].order, owed[b].order) }
	for _, call := range slices.SortedFunc(maps.Keys(owed), inOrder) {
		if debt := owed[call]; reroute && debt.viaParent && !debt.received {
			call.Forward(c.parent)
		} else {
			call.Fail(c.spec.Gone)
		}
	}
	close(c.stopped)
}
