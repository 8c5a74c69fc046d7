package terminal

import (
	"bytes"
	"cmp"
	"fmt"

	"github.com/troupe-project/troupe/actors/kit"
	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/pty/screen"
	"github.com/troupe-project/troupe/pty/view"
)

// send types what a request stands for on the screen as it is now: all of it, or nothing.
func send[Request any](t *terminal, call *kit.Call, request Request, encode func(view.Status, Request) ([]byte, error)) {
	s := t.existing(call)
	if s == nil {
		return
	}
	input, err := encode(s.view.Status(), request)
	if err == nil && (len(input) > 0 || !s.live()) {
		err = t.input(input)
	}
	call.Settle(msg.InputSent{Status: "ok", BytesWritten: len(input)}, err)
}

func keyNames() msg.KeyNames {
	return msg.KeyNames{Keys: screen.KeyNames(), Modifiers: []string{"ctrl", "alt", "shift"}}
}

// oneOrMany visits the value of a parameter, or the values of its plural.
func oneOrMany[T any](name string, one *T, many []T, visit func(name string, value T) error) error {
	switch {
	case one != nil && many != nil:
		return fault.Invalid(name, "and %ss are both given; give one of them", name)
	case one != nil:
		return visit(name, *one)
	case len(many) == 0:
		return fault.Missing(name)
	}
	for i, value := range many {
		if err := visit(fmt.Sprintf("%ss[%d]", name, i), value); err != nil {
			return err
		}
	}
	return nil
}

func encodeKeys(status view.Status, request msg.PressKeys) (input []byte, err error) {
	var one *string
	if request.Key != "" {
		one = &request.Key
	}
	err = oneOrMany("key", one, request.Keys, func(parameter, name string) error {
		key, known := screen.ParseKey(name)
		if !known {
			return fault.Invalid(parameter, "is not a key; GET /keys lists them, and POST /paste types text")
		}
		input = status.Modes.AppendKey(input, key)
		return nil
	})
	return input, err
}

func encodePaste(status view.Status, request msg.PasteText) ([]byte, error) {
	return screen.Paste(request.Text, *cmp.Or(request.Bracketed, new(status.Modes.BracketedPaste()))), nil
}

var (
	mouseButtons = map[msg.ID]screen.Button{"middle": screen.Middle, "2": screen.Middle, "right": screen.Right, "3": screen.Right}
	wheelTurns   = map[string]screen.Button{"up": screen.WheelUp, "down": screen.WheelDown, "left": screen.WheelLeft, "right": screen.WheelRight}
)

func encodeMouse(status view.Status, request msg.UseMouse) (input []byte, err error) {
	held := screen.NoButton
	err = oneOrMany("event", request.Event, request.Events, func(parameter string, given msg.MouseEvent) error {
		event, err := mouseAt(status.Size, parameter, given)
		act := func(action screen.MouseAction) []byte {
			event.Action = action
			return status.Modes.AppendMouse(nil, event)
		}
		if given.Button == "" && (given.Type == "move" || (given.Type == "up" && held != screen.NoButton)) {
			event.Button = held
		}
		switch times := max(1, given.Amount); given.Type {
		case "move":
			input = append(input, act(screen.Move)...)
		case "down":
			input, held = append(input, act(screen.Press)...), event.Button
		case "up":
			input, held = append(input, act(screen.Release)...), screen.NoButton
		case "click":
			input = append(input, bytes.Repeat(append(act(screen.Press), act(screen.Release)...), times)...)
		case "scroll":
			event.Button = wheelTurns[cmp.Or(given.Direction, "down")]
			input = append(input, bytes.Repeat(act(screen.Press), times)...)
		}
		return err
	})
	return input, err
}

func mouseAt(size view.Size, parameter string, given msg.MouseEvent) (screen.Mouse, error) {
	event := screen.Mouse{Button: mouseButtons[given.Button], Row: given.Row, Col: given.Col}
	if given.Row >= size.Rows || given.Col >= size.Cols {
		return event, fault.Invalid(parameter, "is off the screen; its row must be 0 to %d, and its col 0 to %d", size.Rows-1, size.Cols-1)
	}
	for _, name := range given.Modifiers {
		modifier, known := screen.ParseModifier(name)
		if !known {
			return event, fault.Invalid(parameter+".modifiers", "must each be shift, alt or ctrl")
		}
		event.Modifiers |= modifier
	}
	return event, nil
}
