// Package kit is how troupe uses Proto.Actor. It promises that:
//
//   - Every Call is answered. When an actor panics, the calls it has received fail
//     at once, and those still in its mailbox wait for its next incarnation. When
//     it stops, calls that its parent forwarded but it never received go back to
//     the parent to be routed anew, and the rest fail.
//   - An actor that panics is made anew by its producer, after a backoff, and loses
//     its children. Once its Budget is spent it is stopped instead. Its neighbours
//     notice nothing.
//   - Work that runs beside an actor returns only to the incarnation that began it.
package kit

import (
	"log/slog"

	"github.com/asynkron/protoactor-go/actor"
)

// Actor handles one message at a time, and never waits while it does. A message
// is a *Call, a ChildStopped, or whatever was given to Ref.Tell.
type Actor interface {
	Receive(message any)
}

// Spec describes an actor.
type Spec struct {
	Name string
	// Produce makes each incarnation. It runs inside the actor, so it may use self.
	Produce func(self *Self) Actor
	// Gone answers the calls that are open when the actor stops. The default is Unavailable.
	Gone error
}

// ChildStopped tells a parent that a child has stopped for good.
type ChildStopped struct {
	Child Ref
	// Failure is the last panic if the child ran out of restarts, else nil.
	Failure error
}

// Start makes an actor system whose root is the described actor.
func Start(root Spec) Ref {
	// Proto.Actor's own log would print the contents of undelivered messages.
	system := actor.NewActorSystem(actor.WithLoggerFactory(func(*actor.ActorSystem) *slog.Logger {
		return slog.New(slog.DiscardHandler)
	}))
	cell := newCell(system, nil, root)
	return cell.spawn(system.Root, actor.WithGuardian(&supervisor{func(*actor.PID) *Cell { return cell }}))
}
