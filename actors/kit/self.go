package kit

import (
	"context"
	"log/slog"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/troupe-project/troupe/internal/fault"
)

// Self is one incarnation's handle on itself. Spawn is for use inside the actor
// alone; the rest is safe on any goroutine.
type Self struct {
	cell     *Cell
	life     context.Context
	end      context.CancelFunc
	ctx      actor.Context
	children map[string]*Cell // by pid
}

// task is code to run inside the incarnation that asked for it.
type task struct {
	owner *Self
	run   func()
}

// Ref returns the actor's address.
func (s *Self) Ref() Ref { return s.cell }

// Parent returns the address of the actor that spawned this one.
func (s *Self) Parent() Ref { return s.cell.parent }

// Life ends when this incarnation stops or panics. Tie what it owns to Life,
// with context.AfterFunc, so that a panic leaks nothing.
func (s *Self) Life() context.Context { return s.life }

// Log returns a logger that names the actor.
func (s *Self) Log() *slog.Logger { return slog.With("actor", s.cell.path) }

// Spawn starts a supervised child.
func (s *Self) Spawn(spec Spec) Ref {
	child := newCell(s.cell.system, s.cell, spec).spawn(s.ctx)
	s.children[child.pid.Load().Id] = child
	s.cell.adopt(child)
	return child
}

// Stop stops the actor once the current message is handled.
func (s *Self) Stop() { s.cell.Stop() }

// Do runs code inside the actor, in mailbox order, unless this incarnation ends first.
func (s *Self) Do(run func()) { s.cell.Tell(task{s, run}) }

// After runs code inside the actor after a delay. Once cancel has been called
// from inside the actor, the code does not run.
func (s *Self) After(delay time.Duration, run func()) (cancel func()) {
	cancelled := false
	timer := time.AfterFunc(delay, func() {
		s.Do(func() {
			if !cancelled {
				run()
			}
		})
	})
	return func() {
		cancelled = true
		timer.Stop()
	}
}

// Every runs code inside the actor at an interval, for the rest of its life.
func (s *Self) Every(interval time.Duration, run func()) {
	s.After(interval, func() {
		run()
		s.Every(interval, run)
	})
}

// WhenAnswered runs code inside the actor once the call has its answer, from
// whichever actor, or its caller has left.
func (s *Self) WhenAnswered(call *Call, run func()) {
	call.whenAnswered(func() { s.Do(run) })
}

// Beside runs work on a goroutine of its own, and then hands its result to
// code that runs inside the actor. A panic in work becomes its error.
func Beside[T any](self *Self, work func() (T, error), then func(T, error)) {
	goDeep(func() {
		value, err := fault.Guarded(work)
		self.Do(func() { then(value, err) })
	})
}

// WhenDone runs code inside the actor once ctx has ended.
func (s *Self) WhenDone(ctx context.Context, run func()) {
	context.AfterFunc(ctx, func() { s.Do(run) })
}
