package screen

import "fmt"

// Button is a mouse button or a direction of the wheel. The values are xterm's.
type Button int

// The buttons.
const (
	Left Button = iota
	Middle
	Right
	NoButton
)

// The directions of the wheel.
const (
	WheelUp Button = 64 + iota
	WheelDown
	WheelLeft
	WheelRight
)

// MouseAction is what happens to a button.
type MouseAction int

// The actions. The wheel is only ever pressed.
const (
	Press MouseAction = iota
	Release
	Move
)

// Mouse is one mouse event, at a cell counted from 0.
type Mouse struct {
	Action    MouseAction
	Button    Button
	Row, Col  int
	Modifiers Modifiers
}

const (
	motionBit       = 32
	legacyOffset    = 32
	maxLegacyColumn = 0xff - legacyOffset - 1
)

// AppendMouse appends what the event sends under these modes: nothing, when the
// program has not asked for its kind or the encoding cannot name its place.
func (m Modes) AppendMouse(out []byte, event Mouse) []byte {
	if !m.wants(event) {
		return out
	}
	code, final := int(event.Button), 'M'
	if m.mouseTracking != trackPresses {
		code |= int(event.Modifiers) << 2
	}
	switch {
	case event.Action == Move:
		code |= motionBit
	case event.Action == Release && m.mouseEncoding == encodeSGR:
		final = 'm'
	case event.Action == Release:
		code |= int(NoButton)
	}
	switch {
	case m.mouseEncoding == encodeSGR:
		return fmt.Appendf(out, "\x1b[<%d;%d;%d%c", code, event.Col+1, event.Row+1, final)
	case max(event.Row, event.Col) > maxLegacyColumn:
		return out
	default:
		return append(out, 0x1b, '[', 'M', legacy(code), legacy(event.Col+1), legacy(event.Row+1))
	}
}

func legacy(n int) byte { return byte((n + legacyOffset) & 0xff) }

func (m Modes) wants(event Mouse) bool {
	switch m.mouseTracking {
	case trackPresses:
		return event.Action == Press && event.Button < NoButton
	case trackButtons:
		return event.Action != Move
	case trackDrags:
		return event.Action != Move || event.Button != NoButton
	default:
		return m.mouseTracking == trackMoves
	}
}
