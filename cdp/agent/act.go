package agent

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/web"
)

// retryPause keeps an action that goes astray again and again from flooding the page.
const retryPause = 10 * time.Millisecond

// Act waits until the target can take the action, does it, and waits for a
// navigation that it starts to commit. Every failure has the detail outcome.
func (a *Agent) Act(ctx context.Context, action web.Action) (web.Effects, error) {
	if action.Target == nil && (action.Kind == web.Type || action.Kind == web.Press) {
		action.Target = &web.Target{Focused: true}
	}
	run := &run{Agent: a, action: action, outcome: web.NotStarted}
	if err := run.perform(ctx); err != nil {
		return run.effects, fault.From(err).With("outcome", run.outcome)
	}
	return run.effects, nil
}

// run is one action on its way.
type run struct {
	*Agent
	action  web.Action
	outcome web.Outcome
	effects web.Effects
	// misses counts the tries that went astray after they were aimed.
	misses int
	// before is the page's state when the last try began.
	before driver.State
}

func (r *run) perform(ctx context.Context) error {
	obstacle, err := persist(ctx, func(known string) (string, error) {
		obstacle, err := r.try(ctx, known)
		if documentLost(err) && r.outcome != web.NotStarted {
			return "", fault.StaleSnapshot.New("the page navigated while the input was on its way, so it may have landed; take a new snapshot and check before trying again").
				With("reason", staleNavigated)
		}
		return obstacle, err
	})
	switch {
	case err != nil && r.outcome == web.NotStarted:
		return timedOut(err, "actionability", "to "+r.action.Kind, obstacle)
	case err != nil && !r.navigating():
		return timedOut(err, "action", "for the page to handle the "+r.action.Kind, "")
	case err == nil:
		r.outcome = web.Completed
		err = r.awaitCommit(ctx)
	}
	return timedOut(err, "navigation", "for the page that the "+r.action.Kind+" opens", "its server has not answered")
}

func (r *run) navigating() bool {
	state, _ := r.page.State()
	return state.Navigating
}

func (r *run) awaitCommit(ctx context.Context) error {
	return r.awaitState(ctx, func(state driver.State) bool {
		stayed := state.Document == r.before.Document
		r.effects.OpensDownload = r.effects.OpensDownload || (stayed && state.Diverted > r.before.Diverted)
		return !state.Navigating || !stayed
	})
}

// try makes one attempt. With an obstacle, the page has not been touched.
func (r *run) try(ctx context.Context, known string) (obstacle string, err error) {
	r.before, _ = r.page.State()
	if r.action.Kind == web.Drag {
		return r.drag(ctx, known)
	}
	aimed, err := r.aim(ctx, r.intent(), r.action.Target, r.action.Point, known)
	if err != nil || aimed.Obstacle != "" {
		return aimed.Obstacle, err
	}
	switch {
	case aimed.By == "nothing":
		return "", nil
	case aimed.By == "script":
		return r.commit(ctx, aimed)
	case r.action.Kind == web.Upload:
		return r.upload(ctx, aimed)
	case r.action.Kind == web.Scroll:
		return r.scroll(ctx, aimed)
	case r.action.Kind == web.Check:
		return r.toggle(ctx, aimed)
	}
	return r.send(ctx, aimed, inputFor(r.action, aimed.Point))
}

// intent is the action, as the page knows it.
func (r *run) intent() string {
	if r.action.Kind == web.Scroll && r.action.DeltaX == 0 && r.action.DeltaY == 0 {
		return "reveal"
	}
	return r.action.Kind
}

// plan is how the page says that an action is to be done.
type plan struct {
	reply
	// By is "pointer", "keys", "script", "files" or "nothing".
	By string
	// Point is in the top viewport.
	Point web.Point
	// Guard is the kind of event that the page will check as it lands, if any.
	Guard string

	at place
}

// aim readies the target, and the frames around it, for input.
func (r *run) aim(ctx context.Context, intent string, target *web.Target, point *web.Point, known string) (plan, error) {
	if target == nil {
		return ask[plan](ctx, r.page.MainFrame(), "planPoint", point)
	}
	at, located, err := r.locate(ctx, target)
	if err != nil {
		return plan{}, err
	}
	aimed, err := ask[plan](ctx, at.frame, "prepare", object{
		"action": intent, "target": located, "offset": point, "misses": r.misses, "known": known, "deadline": deadlineOf(ctx),
		"value": r.action.Value, "values": r.action.Values, "checked": r.wantsChecked(), "files": len(r.action.Files),
	})
	aimed.at = at
	if err != nil || (aimed.By != "pointer" && aimed.By != "keys") {
		return aimed, err
	}
	for _, step := range slices.Backward(at.through) {
		passage := object{"frame": step.ref, "guard": aimed.Guard, "misses": r.misses, "deadline": deadlineOf(ctx)}
		if aimed.By == "pointer" {
			passage["point"] = aimed.Point
		}
		way, err := ask[plan](ctx, step.frame, "pass", passage)
		if aimed.Point, aimed.Obstacle = way.Point, way.Obstacle; err != nil || way.Obstacle != "" {
			r.miss(ctx, aimed)
			return aimed, err
		}
	}
	// Input that is sent now might reach the next document, where nothing guards it.
	if state, _ := r.page.State(); state.Navigating || state.Document != r.before.Document {
		aimed.Obstacle = "the page is navigating"
		r.miss(ctx, aimed)
	}
	return aimed, nil
}

func (r *run) wantsChecked() bool { return *cmp.Or(r.action.Checked, new(true)) }

func deadlineOf(ctx context.Context) int64 {
	if deadline, ok := ctx.Deadline(); ok {
		return deadline.UnixMilli()
	}
	return math.MaxInt64
}

// miss calls off a try that was aimed.
func (r *run) miss(ctx context.Context, aimed plan) {
	_, _ = aimed.verdict(ctx)
	r.misses++
	time.Sleep(retryPause)
}

// verdict is where input went.
type verdict struct {
	reply
	web.Effects
	// Landing is "landed", "stopped" on its way elsewhere, "slipped" off between press
	// and release, "refused" by a field, "unseen", or "navigated" if the guard's document has gone.
	Landing string
}

// verdict ends the guards, and returns what the one that saw the input says.
func (p plan) verdict(ctx context.Context) (verdict, error) {
	ending := callOf("verdict", nil)
	ending.FollowUp = true
	var result verdict
	err := p.at.frame.Call(ctx, ending, &result)
	for _, step := range p.at.through {
		var outer verdict
		if _ = step.frame.Call(ctx, ending, &outer); outer.Landing == "stopped" && result.Landing == "unseen" {
			result = outer
		}
	}
	return result, err
}

// send dispatches input, and learns whether it landed.
func (r *run) send(ctx context.Context, aimed plan, input []driver.Input) (obstacle string, err error) {
	if err := r.dispatch(ctx, input...); err != nil {
		if errors.Is(err, context.Canceled) {
			// Until the deadline, the guards would stop a person's input too.
			brief, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
			defer cancel()
			_, _ = aimed.verdict(brief)
		}
		return "", err
	}
	if aimed.Guard == "" {
		// The page announces a navigation before it answers this.
		r.outcome = web.Completed
		return "", ignoreLoss(r.page.MainFrame().Call(ctx, callOf("identity", nil), nil))
	}
	result, err := aimed.verdict(ctx)
	switch {
	case result.Landing == "stopped":
		r.outcome = web.NotStarted
		r.misses++
		return result.Obstacle, nil
	case result.Landing == "unseen":
		return "", fault.ActionFailed.New("the %s was sent, but the element did not receive it; take a snapshot and check the page before trying again", r.action.Kind)
	case result.Landing == "refused":
		return "", fault.ActionFailed.New("the page cancelled the text, and the field is unchanged; take a snapshot to see what it takes")
	case result.Landing == "slipped":
		return "", fault.ActionFailed.New("the element was pressed, but moved away before the button was released; take a snapshot and check the page before trying again")
	case err != nil && !documentLost(err) && !r.navigating():
		return "", err
	}
	// A page that leaves as soon as it has the input takes its verdict with it.
	r.outcome, r.effects = web.Completed, result.Effects
	return "", ignoreLoss(err)
}

func ignoreLoss(err error) error {
	if documentLost(err) {
		return nil
	}
	return err
}

// inputAtOnce bounds the input that still reaches the page after its caller has left.
const inputAtOnce = 128

func (r *run) dispatch(ctx context.Context, input ...driver.Input) error {
	for some := range slices.Chunk(input, inputAtOnce) {
		if err := ctx.Err(); err != nil {
			return err
		}
		r.outcome = web.Unknown
		if err := r.page.Dispatch(ctx, some...); err != nil {
			return err
		}
	}
	return nil
}

// commit sets a control that takes no input: a select, a date, a colour or a range.
func (r *run) commit(ctx context.Context, aimed plan) (string, error) {
	r.outcome = web.Unknown
	done, err := ask[reply](ctx, aimed.at.frame, "commit", nil)
	if done.Obstacle != "" {
		r.outcome = web.NotStarted
	}
	return done.Obstacle, err
}

// toggle clicks a checkbox, and sees that the page lets it change.
func (r *run) toggle(ctx context.Context, aimed plan) (string, error) {
	if obstacle, err := r.send(ctx, aimed, inputFor(r.action, aimed.Point)); obstacle != "" || err != nil {
		return obstacle, err
	}
	const turns = 5
	var state reply
	for range turns {
		var err error
		state, err = ask[reply](ctx, aimed.at.frame, "confirmToggle", object{"checked": r.wantsChecked(), "known": state.Obstacle})
		if err != nil || state.Obstacle == "" {
			return "", ignoreLoss(err)
		}
	}
	return "", fault.ActionFailed.New("%s; take a snapshot to see why the page refused", state.Obstacle)
}

func (r *run) scroll(ctx context.Context, aimed plan) (string, error) {
	at := aimed.Point
	err := r.dispatch(ctx, driver.Mouse{Phase: driver.Move, X: at.X, Y: at.Y}, driver.Wheel{X: at.X, Y: at.Y, DeltaX: r.action.DeltaX, DeltaY: r.action.DeltaY})
	if err != nil {
		return "", err
	}
	r.outcome = web.Completed
	return "", ignoreLoss(cmp.Or(aimed.at.frame, r.page.MainFrame()).Call(ctx, callOf("scrollingEnds", nil), nil))
}
