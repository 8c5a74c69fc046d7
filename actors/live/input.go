package live

import (
	"context"

	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/internal/fault"
)

// maxInput bounds the events that wait for a busy page.
const maxInput = 1024

// maxKeyCode keeps out the higher bits, which Chromium would read as modifiers.
const maxKeyCode = 0xff

var phases = map[string]driver.Phase{"move": driver.Move, "down": driver.Down, "up": driver.Up}

// queueInput drops what was aimed at a tab that is no longer shown: a password must not land in the next.
func (v *Viewer) queueInput(order msg.LiveOrder) error {
	event := inputOf(order)
	if v.input == nil || order.TabID != v.scene.State.TabID || (v.Guest && pastes(event)) {
		return nil
	}
	select {
	case v.input <- event:
		return nil
	default:
		return fault.TabBusy.New("the page is not taking input; wait for it, or close its tab")
	}
}

func inputOf(order msg.LiveOrder) driver.Input {
	phase, modifiers := phases[order.Phase], driver.Modifiers(order.Modifiers)&(driver.Alt|driver.Control|driver.Meta|driver.Shift)
	switch order.Type {
	case "mouse":
		return driver.Mouse{Phase: phase, X: order.X, Y: order.Y, Button: order.Button, Clicks: order.Clicks, Modifiers: modifiers}
	case "wheel":
		return driver.Wheel{X: order.X, Y: order.Y, DeltaX: order.DeltaX, DeltaY: order.DeltaY}
	case "key":
		return driver.Key{Phase: phase, Key: order.Key, Code: order.Code, KeyCode: order.KeyCode & maxKeyCode, Text: order.Text, Modifiers: modifiers}
	default:
		return driver.Text(order.Text)
	}
}

// dispatch hands a page its input, all that is waiting at once.
func (v *Viewer) dispatch(ctx context.Context, page driver.Page, input <-chan driver.Input) {
	for {
		select {
		case <-ctx.Done():
			return
		case first := <-input:
			batch := []driver.Input{first}
			for range len(input) {
				batch = appendInput(batch, <-input)
			}
			if v.mayUse(page) {
				// The picture shows what came of it, and the instance tells of a page that has gone.
				_ = page.Dispatch(ctx, batch...)
			}
		}
	}
}

// appendInput folds runs of moves, and of wheel turns, into one, so that a slow page catches up.
func appendInput(batch []driver.Input, next driver.Input) []driver.Input {
	last := &batch[len(batch)-1]
	switch next := next.(type) {
	case driver.Mouse:
		if before, ok := (*last).(driver.Mouse); ok && before.Phase == driver.Move && next.Phase == driver.Move {
			*last = next
			return batch
		}
	case driver.Wheel:
		if before, ok := (*last).(driver.Wheel); ok {
			next.DeltaX, next.DeltaY = next.DeltaX+before.DeltaX, next.DeltaY+before.DeltaY
			*last = next
			return batch
		}
	}
	return append(batch, next)
}
