package agent

import (
	"context"
	"time"

	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/internal/web"
)

const (
	// dragThreshold is further than pages and browsers let a pressed pointer move before it drags.
	dragThreshold = 12
	dragSteps     = 4
)

// drag presses on the target, moves to the destination and lets go.
func (r *run) drag(ctx context.Context, known string) (string, error) {
	// Nothing is picked up until there is somewhere to put it.
	if to, err := r.aim(ctx, "destination", r.action.To, r.action.ToPoint, known); err != nil || to.Obstacle != "" {
		return to.Obstacle, err
	}
	from, err := r.aim(ctx, web.Drag, r.action.Target, r.action.Point, known)
	if err != nil || from.Obstacle != "" {
		return from.Obstacle, err
	}
	start := from.Point
	obstacle, err := r.send(ctx, from, []driver.Input{driver.Mouse{Phase: driver.Move, X: start.X, Y: start.Y}, held(driver.Down, start)})
	end := start
	if obstacle == "" && err == nil {
		r.outcome = web.Unknown
		end, err = r.carry(ctx, start)
	}
	// The button is let go whatever has happened, or it would stay down for later actions.
	if err != nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), time.Second)
		defer cancel()
	}
	if released := r.page.Dispatch(ctx, held(driver.Up, end)); err == nil {
		err = released
	}
	return obstacle, err
}

// carry moves the held pointer to the destination, and returns where it is.
// Each move waits for the last, since a browser would merge them.
func (r *run) carry(ctx context.Context, from web.Point) (web.Point, error) {
	if err := r.dispatch(ctx, held(driver.Move, web.Point{X: from.X + dragThreshold, Y: from.Y})); err != nil {
		return from, err
	}
	var to plan
	_, err := persist(ctx, func(known string) (_ string, err error) {
		to, err = r.aim(ctx, "drop", r.action.To, r.action.ToPoint, known)
		return to.Obstacle, err
	})
	// The last step is made twice: a drop target hears of a drag in the move after it enters.
	for step := 1; step <= dragSteps+1 && err == nil; step++ {
		part := min(float64(step)/dragSteps, 1)
		err = r.dispatch(ctx, held(driver.Move, web.Point{X: from.X + (to.Point.X-from.X)*part, Y: from.Y + (to.Point.Y-from.Y)*part}))
	}
	if err != nil {
		return from, err
	}
	return to.Point, nil
}

func held(phase driver.Phase, at web.Point) driver.Mouse {
	mouse := driver.Mouse{Phase: phase, X: at.X, Y: at.Y, Button: "left"}
	if phase != driver.Move {
		mouse.Clicks = 1
	}
	return mouse
}
