package kit

import (
	"context"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/troupe-project/troupe/internal/fault"
)

// incarnation stands between Proto.Actor and an Actor, and supervises its children.
type incarnation struct {
	supervisor
	self  *Self
	actor Actor
}

func newIncarnation(cell *Cell) *incarnation {
	life, end := context.WithCancel(context.Background())
	self := &Self{cell: cell, life: life, end: end, children: map[string]*Cell{}}
	childAt := func(pid *actor.PID) *Cell { return self.children[pid.Id] }
	return &incarnation{supervisor: supervisor{childAt}, self: self}
}

// Receive implements actor.Actor.
func (i *incarnation) Receive(ctx actor.Context) {
	self, cell := i.self, i.self.cell
	defer func() {
		if reason := recover(); reason != nil {
			failure := fault.Panicked(reason)
			cell.failReceived(failure)
			self.end()
			panic(failure) // On to the supervisor.
		}
	}()
	switch message := ctx.Message().(type) {
	case *actor.Started:
		self.ctx = ctx
		i.actor = cell.spec.Produce(self)
	case *actor.Stopping, *actor.Restarting:
		cell.failReceived(cell.spec.Gone)
		self.end()
	case *actor.Stopped:
		if cell.parent == nil {
			cell.close(false)
		}
	case *actor.Terminated:
		i.childStopped(message.Who)
	default:
		if self.life.Err() == nil {
			i.deliver(message)
		}
	}
}

func (i *incarnation) deliver(message any) {
	switch message := message.(type) {
	case task:
		if message.owner == i.self {
			message.run()
		}
	case *Call:
		if i.self.cell.receive(message) {
			i.actor.Receive(message)
		}
	default:
		i.actor.Receive(message)
	}
}

func (i *incarnation) childStopped(pid *actor.PID) {
	child := i.self.children[pid.Id]
	if child == nil {
		return
	}
	delete(i.self.children, pid.Id)
	alive := i.self.life.Err() == nil
	child.close(alive && child.failure == nil)
	if alive {
		i.actor.Receive(ChildStopped{Child: child, Failure: child.failure})
	}
}
