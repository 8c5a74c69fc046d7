package drive

import (
	"context"
	"fmt"
	"time"

	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/cmd/troupe/link"
	"github.com/troupe-project/troupe/httpapi/api"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/web"
)

const (
	// longestWait is the most that one request to the API may wait.
	longestWait = 30 * time.Second
	// renderTime is how long an element that an action names may take to appear.
	renderTime   = 2 * time.Second
	pollInterval = 100 * time.Millisecond
)

// Timeout is how long to wait.
type Timeout struct {
	Seconds float64 `json:"timeout" default:"30" rule:"min=0.001,max=43200" doc:"In seconds; 30 by default."`
}

func (t Timeout) patience() time.Duration { return seconds(t.Seconds) }

func (t Timeout) ranOut(what string) error {
	return fault.Failed.New("%s did not appear within %gs; take a snapshot to see the page, or raise the timeout", what, t.Seconds)
}

// await reports whether a condition came to hold in time.
func (s *Session) await(ctx context.Context, condition web.Condition, patience time.Duration) (done msg.Done, held bool, err error) {
	for end := time.Now().Add(patience); ; {
		request := msg.Wait{Condition: condition, InLoop: s.inLoop()}
		request.TimeoutMs = int(max(1, min(time.Until(end), longestWait).Milliseconds()))
		if done, err = call(ctx, s, api.Wait, request); !fault.Timeout.Is(err) || fault.From(err).Details["phase"] == "queue" {
			return done, err == nil, err
		}
		if time.Until(end) < time.Millisecond {
			return done, false, nil
		}
	}
}

// expect fails soon if nothing matches a selector, where an action would wait long.
func (s *Session) expect(ctx context.Context, target web.Target) error {
	_, found, err := s.await(ctx, web.Condition{Kind: web.TargetCondition, Target: &target, State: "attached"}, renderTime)
	if err != nil || found {
		return err
	}
	// A busy page may not have looked at all.
	matches, err := s.query(ctx, web.Query{Target: &target, Limit: new(0)})
	if err == nil && matches.Count == 0 {
		return errNoMatch(target)
	}
	return err
}

func (s *Session) awaitShown(ctx context.Context, what string, condition web.Condition, timeout Timeout) (Result, error) {
	done, held, err := s.await(ctx, condition, timeout.patience())
	if err == nil && !held {
		err = timeout.ranOut(what)
	}
	return Result{Text: "Found " + what, Answer: done}, err
}

type awaitedText struct {
	Text string `json:"text" rule:"required,min=1"`
	Timeout
}

func (s *Session) waitForText(ctx context.Context, a awaitedText) (Result, error) {
	return s.awaitShown(ctx, fmt.Sprintf("the text %q", a.Text), web.Condition{Kind: web.TextCondition, Text: a.Text}, a.Timeout)
}

type awaitedElement struct {
	Described
	Timeout
}

func (s *Session) waitForElement(ctx context.Context, a awaitedElement) (Result, error) {
	what := fmt.Sprintf("%q", a.Description)
	if target, ok := literalTarget(a.Description); ok {
		target.Nth = new(0)
		return s.awaitShown(ctx, what, web.Condition{Kind: web.TargetCondition, Target: &target}, a.Timeout)
	}
	found, err := s.search(ctx, a.Description, "", a.patience())
	if err == nil && len(found.matches) == 0 {
		err = a.ranOut(what)
	}
	return Result{Text: "Found " + what, Answer: found.matches}, err
}

type pause struct {
	Seconds float64 `json:"seconds" rule:"required,min=0,max=43200"`
}

func (p pause) patience() time.Duration { return seconds(p.Seconds) }

func (s *Session) wait(ctx context.Context, a pause) (Result, error) {
	if err := s.Reach(ctx); err != nil {
		return Result{}, err
	}
	link.Sleep(ctx, a.patience())
	return Result{Text: fmt.Sprintf("Waited %gs", a.Seconds)}, context.Cause(ctx)
}
