package agent

import (
	"cmp"
	"slices"
	"strings"

	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/internal/web"
)

var modifierBits = map[string]driver.Modifiers{"Alt": driver.Alt, "Control": driver.Control, "Meta": driver.Meta, "Shift": driver.Shift}

// inputFor returns the events that make up an action. The point is for those of the pointer.
func inputFor(action web.Action, at web.Point) []driver.Input {
	switch action.Kind {
	case web.Fill:
		if *action.Value == "" {
			return pressing("Delete")
		}
		return []driver.Input{driver.Text(*action.Value)}
	case web.Type:
		return typing(*action.Value)
	case web.Press:
		return pressing(action.Key)
	default:
		return pointing(action, at)
	}
}

func pointing(action web.Action, at web.Point) []driver.Input {
	var keys []web.Key
	for _, name := range action.Modifiers {
		chord, _ := web.ParseChord(name)
		keys = append(keys, chord.Key)
	}
	return holding(keys, func(modifiers driver.Modifiers) []driver.Input {
		mouse := driver.Mouse{Phase: driver.Move, X: at.X, Y: at.Y, Modifiers: modifiers}
		events := []driver.Input{mouse}
		mouse.Button = cmp.Or(action.Button, "left")
		for range clicksOf(action.Kind) {
			mouse.Clicks++
			for _, mouse.Phase = range []driver.Phase{driver.Down, driver.Up} {
				events = append(events, mouse)
			}
		}
		return events
	})
}

func clicksOf(action string) int {
	switch action {
	case web.Hover:
		return 0
	case web.DoubleClick:
		return 2
	default:
		return 1
	}
}

// pressing presses a chord that is known to be valid.
func pressing(written string) []driver.Input {
	chord, _ := web.ParseChord(written)
	return holding(chord.Held, func(modifiers driver.Modifiers) []driver.Input { return stroke(chord.Key, modifiers) })
}

// holding surrounds events with the pressing and releasing of modifier keys.
func holding(keys []web.Key, during func(driver.Modifiers) []driver.Input) []driver.Input {
	var events []driver.Input
	var modifiers driver.Modifiers
	for _, key := range keys {
		modifiers |= modifierBits[key.Key]
		events = append(events, keyEvent(driver.Down, key, modifiers))
	}
	events = append(events, during(modifiers)...)
	for _, key := range slices.Backward(keys) {
		modifiers &^= modifierBits[key.Key]
		events = append(events, keyEvent(driver.Up, key, modifiers))
	}
	return events
}

func stroke(key web.Key, modifiers driver.Modifiers) []driver.Input {
	if key.Shifted {
		modifiers |= driver.Shift
	}
	return []driver.Input{keyEvent(driver.Down, key, modifiers|modifierBits[key.Key]), keyEvent(driver.Up, key, modifiers)}
}

func keyEvent(phase driver.Phase, key web.Key, modifiers driver.Modifiers) driver.Key {
	event := driver.Key{Phase: phase, Key: key.Key, Code: key.Code, KeyCode: key.KeyCode, Modifiers: modifiers}
	if phase == driver.Down && modifiers&^driver.Shift == 0 {
		event.Text = key.Text
	}
	return event
}

// maxStrokes is how many characters are typed key by key. A browser takes
// milliseconds over each, so a long text would outlast its deadline.
const maxStrokes = 256

// typing strikes a key for each character that has one, up to maxStrokes and for
// the last. Runs of others are inserted whole, as an input method does.
func typing(text string) []driver.Input {
	var events []driver.Input
	var pending strings.Builder
	flush := func() {
		if pending.Len() > 0 {
			events = append(events, driver.Text(pending.String()))
			pending.Reset()
		}
	}
	characters := []rune(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text))
	for i, character := range characters {
		if key, ok := web.KeyFor(character); ok && (i < maxStrokes || i == len(characters)-1) {
			flush()
			events = append(events, stroke(key, 0)...)
		} else if character == '\n' {
			flush()
			events = append(events, pressing("Enter")...)
		} else {
			pending.WriteRune(character)
		}
	}
	flush()
	return events
}
