package view

import (
	"context"
	"regexp"
	"time"

	"github.com/troupe-project/troupe/pty/screen"
)

// restFactor is how many times longer a wait rests than its last look took, so
// that searching leaves a busy terminal most of its time.
const restFactor = 4

// Condition says what ends a wait: a match of Pattern, if there is one, or
// Quiet without output, if that is not zero.
type Condition struct {
	Pattern *regexp.Regexp
	Scope   screen.Scope
	Quiet   time.Duration
	Timeout time.Duration
}

// Outcome is why a wait ended.
type Outcome string

// The outcomes.
const (
	Stable   Outcome = "stable"
	Matched  Outcome = "matched"
	TimedOut Outcome = "timeout"
	Exited   Outcome = "exited"
)

// Waited is the end of a wait, with the very screen that ended it.
type Waited struct {
	Outcome  Outcome
	Match    *screen.Span
	Snapshot Snapshot
}

// look is one consistent reading of the view.
type look struct {
	snapshot Snapshot
	text     screen.Text
	closed   bool
	changed  <-chan struct{}
}

// Wait blocks until the condition holds, time runs out or the view closes. The
// quiet period starts with the call, since output may be on its way.
func (v *View) Wait(ctx context.Context, until Condition) (Waited, error) {
	v.countWaiter(1)
	defer v.countWaiter(-1)
	deadline := time.Now().Add(until.Timeout)
	for {
		began := time.Now()
		seen := v.look(until)
		if until.Pattern != nil {
			if match := seen.text.First(until.Pattern); match != nil {
				return Waited{Matched, match, seen.snapshot}, nil
			}
		}
		if seen.closed {
			return Waited{Outcome: Exited, Snapshot: seen.snapshot}, nil
		}
		rested := time.Now().Add(restFactor * time.Since(began))
		end, outcome := deadline, TimedOut
		if quiet := began.Add(until.Quiet); until.Quiet > 0 && !quiet.After(deadline) {
			end, outcome = quiet, Stable
		}
		if began.After(deadline) || !awaitChange(ctx, seen.changed, end) {
			return Waited{Outcome: outcome, Snapshot: seen.snapshot}, ctx.Err()
		}
		time.Sleep(min(time.Until(rested), time.Until(deadline)))
	}
}

// awaitChange reports whether a change came before end. One that is there
// already wins over the clock, so a late timer never calls a busy screen stable.
func awaitChange(ctx context.Context, changed <-chan struct{}, end time.Time) bool {
	timer := time.NewTimer(time.Until(end))
	defer timer.Stop()
	select {
	case <-changed:
	case <-timer.C:
	case <-ctx.Done():
	}
	select {
	case <-changed:
		return ctx.Err() == nil
	default:
		return false
	}
}

func (v *View) look(until Condition) look {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.changed == nil {
		v.changed = make(chan struct{})
	}
	seen := look{snapshot: Snapshot{v.screen.Frame(0), v.seq}, closed: v.closed, changed: v.changed}
	if until.Pattern != nil {
		seen.text = v.screen.Text(until.Scope)
	}
	return seen
}

func (v *View) countWaiter(n int) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.waiters += n
}
