package kit

import (
	"log/slog"
	"slices"
	"time"

	"github.com/asynkron/protoactor-go/actor"
)

// Budget allows some restarts in a sliding window, each later than the last.
type Budget struct {
	Restarts int
	Window   time.Duration
	// Backoff is the delay before the first restart in a window; it doubles with each further one.
	Backoff time.Duration
	spent   []time.Time
}

// DefaultBudget is five restarts a minute.
func DefaultBudget() Budget {
	return Budget{Restarts: 5, Window: time.Minute, Backoff: 25 * time.Millisecond}
}

// Spend takes one restart and says how long to wait before it, or reports that none is left.
func (b *Budget) Spend(now time.Time) (delay time.Duration, ok bool) {
	b.spent = slices.DeleteFunc(b.spent, func(then time.Time) bool { return now.Sub(then) >= b.Window })
	if len(b.spent) >= b.Restarts {
		return 0, false
	}
	delay = b.Backoff << len(b.spent)
	b.spent = append(b.spent, now)
	return delay, true
}

// supervisor is a one-for-one strategy. Proto.Actor's own backoff never gives up.
type supervisor struct {
	childAt func(*actor.PID) *Cell
}

// HandleFailure implements actor.SupervisorStrategy.
func (s supervisor) HandleFailure(_ *actor.ActorSystem, parent actor.Supervisor, pid *actor.PID, _ *actor.RestartStatistics, reason, _ any) {
	child := s.childAt(pid)
	if child == nil {
		return
	}
	delay, ok := child.budget.Spend(time.Now())
	cause, _ := reason.(error)
	child.reportFailure(cause, ok)
	if !ok {
		slog.Error("actor is out of restarts", "actor", child.path)
		child.failure = cause
		parent.StopChildren(pid)
		return
	}
	slog.Warn("restarting actor", "actor", child.path, "after", delay)
	time.AfterFunc(delay, func() { parent.RestartChildren(pid) })
}
