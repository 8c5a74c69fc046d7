package chromium

import (
	"cmp"
	"context"

	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/cdp/wire"
)

func (p *page) Dispatch(ctx context.Context, events ...driver.Input) error {
	if err := p.state.Usable(ctx); err != nil {
		return err
	}
	sent := make([]*wire.Pending, len(events))
	for i, event := range events {
		sent[i] = p.wire.Send(inputCommand(event))
	}
	return p.state.Replies(ctx, sent)
}

func inputCommand(event driver.Input) (method string, params object) {
	switch e := event.(type) {
	case driver.Mouse:
		return "Input.dispatchMouseEvent", mouseParams(e)
	case driver.Wheel:
		return "Input.dispatchMouseEvent", object{"type": "mouseWheel", "x": e.X, "y": e.Y, "deltaX": e.DeltaX, "deltaY": e.DeltaY}
	case driver.Key:
		return "Input.dispatchKeyEvent", keyParams(e)
	default:
		return "Input.insertText", object{"text": e}
	}
}

var (
	mousePhases = map[driver.Phase]string{driver.Move: "mouseMoved", driver.Down: "mousePressed", driver.Up: "mouseReleased"}
	buttonBits  = map[string]int{"left": 1, "right": 2, "middle": 4}
)

func mouseParams(e driver.Mouse) object {
	params := object{
		"type": mousePhases[e.Phase], "x": e.X, "y": e.Y, "modifiers": e.Modifiers,
		"button": cmp.Or(e.Button, "none"), "clickCount": e.Clicks,
	}
	if e.Phase != driver.Up && e.Button != "" {
		params["buttons"], params["force"] = buttonBits[e.Button], 0.5
	}
	return params
}

func keyParams(e driver.Key) object {
	params := object{"type": "rawKeyDown", "key": e.Key, "code": e.Code, "windowsVirtualKeyCode": e.KeyCode, "modifiers": e.Modifiers}
	switch {
	case e.Phase == driver.Up:
		params["type"] = "keyUp"
	case e.Text != "":
		params["type"], params["text"], params["unmodifiedText"] = "keyDown", e.Text, e.Text
	}
	return params
}
