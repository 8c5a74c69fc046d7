package firefox

import (
	"context"
	_ "embed"
	"math"
	"time"

	"github.com/tidwall/gjson"

	"github.com/troupe-project/troupe/cdp/bidi"
	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/cdp/wire"
	"github.com/troupe-project/troupe/internal/fault"
)

//go:embed insert.js
var insertFunction string

// focusTime bounds the wait for the focus. Input works without it, but fires no focus events.
const focusTime = time.Second

func (p *page) Dispatch(ctx context.Context, events ...driver.Input) error {
	if err := p.state.Usable(ctx); err != nil || len(events) == 0 {
		return err
	}
	// Only one page of a browser has the focus at a time.
	focusing, cancel := context.WithTimeout(ctx, focusTime)
	_ = p.Activate(focusing)
	cancel()

	var undragged []driver.Input
	for _, event := range events {
		if mouse, ok := event.(driver.Mouse); ok {
			taken, err := p.playDrag(ctx, mouse)
			if err != nil && !fault.PageNavigated.Is(err) {
				return err
			}
			if taken {
				continue
			}
		}
		undragged = append(undragged, event)
	}
	return p.performAll(ctx, stepsFor(undragged))
}

func (p *page) performAll(ctx context.Context, steps []step) error {
	for _, step := range steps {
		err := p.perform(ctx, step)
		if err == nil {
			continue
		}
		// Firefox would go on thinking that a key or a button is held.
		p.root.Send("input.releaseActions", object{"context": p.id})
		// Input that makes its document go has done its work.
		if err = p.top().explain(ctx, err); fault.PageNavigated.Is(err) {
			return nil
		}
		if _, words := bidi.Refusal(err); words != "" {
			return fault.Validation.New("the browser refused the input (%s); aim inside the viewport", words)
		}
		return err
	}
	return nil
}

// step is a run of actions of one device or, without a device, text to insert.
type step struct {
	device  string
	actions []object
	text    string
}

func (p *page) perform(ctx context.Context, s step) error {
	if s.device != "" {
		source := object{"type": s.device, "id": s.device, "actions": s.actions}
		return p.call(ctx, "input.performActions", object{"context": p.id, "actions": []object{source}}, nil)
	}
	for at := p.top(); at.id != ""; {
		window, err := at.run(ctx, libraryWorld, insertFunction, s.text)
		if err != nil {
			return err
		}
		at.id = window.Get("value.context").Str
	}
	return nil
}

// script turns events into steps. The protocol has no modifiers on an event, so
// their keys are pressed and released around it.
type script struct {
	steps []step
	held  driver.Modifiers
}

func stepsFor(events []driver.Input) []step {
	var s script
	for _, event := range events {
		switch e := event.(type) {
		case driver.Mouse:
			s.mouse(e)
		case driver.Wheel:
			s.add("wheel", object{"type": "scroll", "x": int(e.X), "y": int(e.Y), "deltaX": math.Round(e.DeltaX), "deltaY": math.Round(e.DeltaY)})
		case driver.Key:
			s.key(e)
		case driver.Text:
			s.steps = append(s.steps, step{text: string(e)})
		}
	}
	s.hold(0)
	return s.steps
}

func (s *script) add(device string, action object) {
	if len(s.steps) == 0 || s.steps[len(s.steps)-1].device != device {
		s.steps = append(s.steps, step{device: device})
	}
	last := &s.steps[len(s.steps)-1]
	last.actions = append(last.actions, action)
}

var buttons = map[string]int{"left": 0, "middle": 1, "right": 2}

// nudge sets a press apart from the move before it. Firefox counts clicks until
// the pointer moves, and would take two separate clicks on one spot for a double.
const nudge = 1.0 / 64

func (s *script) mouse(e driver.Mouse) {
	s.hold(e.Modifiers)
	if e.Phase == driver.Move {
		s.add("pointer", object{"type": "pointerMove", "x": e.X, "y": e.Y})
		return
	}
	s.add("pointer", object{"type": "pointerMove", "x": e.X + nudge, "y": e.Y})
	kind := "pointerDown"
	if e.Phase == driver.Up {
		kind = "pointerUp"
	}
	s.add("pointer", object{"type": kind, "button": buttons[e.Button]})
}

func (s *script) key(e driver.Key) {
	own := modifierNamed(e.Key)
	if own != 0 && e.Phase == driver.Up {
		s.hold(e.Modifiers &^ own)
		return
	}
	s.hold(e.Modifiers | own)
	if value := keyValue(e); own == 0 && value != "" {
		s.stroke(value, e.Phase != driver.Up)
	}
}

func (s *script) hold(wanted driver.Modifiers) {
	for _, key := range modifierKeys {
		if (s.held^wanted)&key.bit != 0 {
			s.stroke(namedKeys[key.name], wanted&key.bit != 0)
		}
	}
	s.held = wanted
}

func (s *script) stroke(value string, down bool) {
	kind := "keyUp"
	if down {
		kind = "keyDown"
	}
	s.add("key", object{"type": kind, "value": value})
}

// fileInput is an input element that takes files.
type fileInput struct {
	frame
	sharedID string
}

func (input fileInput) choose(ctx context.Context, paths []string) error {
	if input.sharedID == "" {
		return fault.NotFound.New("the element is no longer in the page; take a new snapshot")
	}
	params := object{"context": input.id, "element": object{"sharedId": input.sharedID}, "files": append([]string{}, paths...)}
	err := input.explain(ctx, input.page.call(ctx, "input.setFiles", params, nil))
	if _, words := bidi.Refusal(err); words != "" {
		return fault.Invalid("files", "were refused by the browser (%s); check how many the input takes", words)
	}
	return err
}

func (p *page) ChooseFiles(ctx context.Context, paths []string, open func() error) error {
	opened := make(chan fileInput, 1)
	p.chooser.Store(&opened)
	defer p.chooser.CompareAndSwap(&opened, nil)
	if err := open(); err != nil {
		return err
	}
	select {
	case input := <-opened:
		return input.choose(ctx, paths)
	case <-p.state.Ended():
		return p.state.Err()
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (p *page) fileDialogOpened(frameID string, event gjson.Result) {
	if opened := p.chooser.Swap(nil); opened != nil {
		*opened <- fileInput{frame{p, frameID}, wire.Text(event, "element.sharedId")}
	}
}
