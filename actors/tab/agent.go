package tab

import (
	"context"
	"time"

	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/redact"
	"github.com/troupe-project/troupe/internal/web"
)

// loopBudget is how long an operation of the agent loop may take, unless it says.
const loopBudget = 10 * time.Second

func withinBudget(ctx context.Context, request msg.InLoop) (context.Context, context.CancelFunc) {
	if request.TimeoutMs == 0 {
		return context.WithTimeout(ctx, loopBudget)
	}
	return context.WithTimeout(ctx, budget(request.TimeoutMs))
}

func (p Page) snapshot(ctx context.Context, request msg.TakeSnapshot) (*msg.Snapshot, error) {
	ctx, cancel := withinBudget(ctx, request.InLoop)
	defer cancel()
	snapshot, err := p.observe(ctx, request.SnapshotOptions)
	return &msg.Snapshot{Snapshot: snapshot, TabID: p.ID}, err
}

func (p Page) observe(ctx context.Context, options web.SnapshotOptions) (web.Snapshot, error) {
	snapshot, err := p.Agent.Snapshot(ctx, options)
	snapshot.URL, snapshot.Title = redact.URL(snapshot.URL), redact.Text(snapshot.Title)
	return snapshot, err
}

func (p Page) elements(ctx context.Context, request msg.FindElements) (web.Elements, error) {
	ctx, cancel := withinBudget(ctx, request.InLoop)
	defer cancel()
	return p.Agent.Query(ctx, request.Query)
}

func (p Page) wait(ctx context.Context, request msg.Wait) (*msg.Done, error) {
	ctx, cancel := withinBudget(ctx, request.InLoop)
	defer cancel()
	done := &msg.Done{Began: time.Now()}
	err := p.Agent.Wait(ctx, request.Condition)
	return p.finish(done), err
}

func (t *tab) act(ctx context.Context, request msg.Act) (*msg.Done, error) {
	return t.control(ctx, request.Control, func(ctx context.Context, done *msg.Done) error {
		return t.step(ctx, msg.Step{StepAction: msg.StepAction(request.Action), Dialog: request.Dialog}, done)
	})
}

func (t *tab) batch(ctx context.Context, request msg.Batch) (*msg.Done, error) {
	return t.control(ctx, request.Control, func(ctx context.Context, done *msg.Done) error {
		for _, step := range request.Steps {
			if err := t.step(ctx, step, done); err != nil {
				return batchFailure(fault.From(err), request.Steps, done.Steps)
			}
			done.Steps++
		}
		return nil
	})
}

// batchFailure says which step failed. Its outcome is that of the whole batch,
// which is safe to send again only if none of its actions was done.
func batchFailure(failure *fault.Fault, steps []msg.Step, failed int) error {
	own, _ := failure.Details["outcome"].(web.Outcome)
	begun, unfinished := false, false
	for i, step := range steps {
		if step.Condition == nil {
			begun = begun || i < failed || (i == failed && own != web.NotStarted)
			unfinished = unfinished || i > failed || (i == failed && own != web.Completed)
		}
	}
	whole := web.Unknown
	if !begun {
		whole = web.NotStarted
	} else if !unfinished {
		whole = web.Completed
	}
	reported := failure.Code.New("steps[%d] failed: %w", failed, failure)
	reported.Details = failure.Details
	if own != "" {
		reported = reported.With("stepOutcome", own)
	}
	return reported.With("step", failed).With("outcome", whole)
}

// control does work that acts on the page, and takes the snapshot that was asked for.
func (t *tab) control(ctx context.Context, request msg.Control, work func(context.Context, *msg.Done) error) (*msg.Done, error) {
	ctx, cancel := withinBudget(ctx, request.InLoop)
	defer cancel()
	done := &msg.Done{Began: time.Now()}
	if err := work(ctx, done); err != nil {
		return nil, err
	}
	if request.Snapshot != nil {
		snapshot, err := t.page.observe(ctx, *request.Snapshot)
		if err != nil {
			return nil, fault.From(err).With("outcome", web.Completed)
		}
		done.Snapshot = &snapshot
	}
	return t.page.finish(done), nil
}

func (t *tab) step(ctx context.Context, step msg.Step, done *msg.Done) error {
	return t.withDialogPolicy(step.Dialog, step.Condition == nil, func() error {
		if step.Condition != nil {
			return t.page.Agent.Wait(ctx, *step.Condition)
		}
		effects, err := t.page.Agent.Act(ctx, web.Action(step.StepAction))
		done.Effects.OpensTab = done.Effects.OpensTab || effects.OpensTab
		done.Effects.OpensDownload = done.Effects.OpensDownload || effects.OpensDownload
		return err
	})
}

func (p Page) finish(done *msg.Done) *msg.Done {
	state, _ := p.State()
	done.OK, done.TabID, done.URL, done.ElapsedMs = true, p.ID, redact.URL(state.URL), time.Since(done.Began).Milliseconds()
	return done
}
