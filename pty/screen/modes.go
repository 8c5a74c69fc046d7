package screen

import "github.com/charmbracelet/x/ansi"

// Modes are the switches that a program has set. Input is encoded by them.
type Modes struct {
	flags         flags
	mouseTracking int // the DEC mode in force, or 0
	mouseEncoding int // likewise
}

type flags uint16

const (
	insertMode flags = 1 << iota
	newlineMode
	appCursor
	originMode
	autoWrap
	cursorBlinks
	cursorVisible
	reverseWrap
	appKeypad
	focusEvents
	bracketedPaste

	defaultFlags = autoWrap | cursorVisible
)

// DEC private modes that are more than a flag.
const (
	modeOrigin       = 6
	trackPresses     = 9
	trackButtons     = 1000
	trackDrags       = 1002
	trackMoves       = 1003
	encodeSGR        = 1006
	modeAlternateOld = 47
	modeAlternate    = 1047
	modeSaveCursor   = 1048
	modeFullscreen   = 1049
)

// flagModes maps mode numbers to flags. ANSI modes are negative, to keep them
// apart from DEC's private ones.
var flagModes = [...]struct {
	number int
	flag   flags
}{
	{-4, insertMode}, {-20, newlineMode}, {1, appCursor}, {modeOrigin, originMode}, {7, autoWrap},
	{12, cursorBlinks}, {25, cursorVisible}, {45, reverseWrap}, {66, appKeypad},
	{1004, focusEvents}, {2004, bracketedPaste},
}

func modeNumber(cmd ansi.Cmd, n int) int {
	if cmd.Prefix() == '?' {
		return n
	}
	return -n
}

func flagOf(number int) flags {
	for _, mode := range flagModes {
		if mode.number == number {
			return mode.flag
		}
	}
	return 0
}

func (m Modes) has(flag flags) bool { return m.flags&flag != 0 }

func (m *Modes) set(flag flags, on bool) {
	if m.flags &^= flag; on {
		m.flags |= flag
	}
}

// BracketedPaste reports whether the program wants pasted text marked as such.
func (m Modes) BracketedPaste() bool { return m.has(bracketedPaste) }

// TracksMouse reports whether the program wants mouse events.
func (m Modes) TracksMouse() bool { return m.mouseTracking != 0 }

func (s *Screen) setMode(number int, on bool) {
	s.modes.set(flagOf(number), on)
	chosen := 0
	if on {
		chosen = number
	}
	switch number {
	case modeOrigin:
		s.moveTo(0, 0)
	case trackPresses, trackButtons, trackDrags, trackMoves:
		s.modes.mouseTracking = chosen
	case encodeSGR:
		s.modes.mouseEncoding = chosen
	case modeAlternateOld, modeAlternate:
		s.useAlternate(on)
	case modeSaveCursor, modeFullscreen:
		if on {
			s.saveCursor()
		}
		if number == modeFullscreen {
			s.useAlternate(on)
		}
		if !on {
			s.restoreCursor()
		}
	}
}

// modeState reports whether a mode is on, and whether it is known at all.
func (s *Screen) modeState(number int) (on, known bool) {
	switch number {
	case trackPresses, trackButtons, trackDrags, trackMoves:
		return s.modes.mouseTracking == number, true
	case encodeSGR:
		return s.modes.mouseEncoding == number, true
	case modeAlternateOld, modeAlternate, modeFullscreen:
		return s.Alternate(), true
	default:
		return s.modes.has(flagOf(number)), flagOf(number) != 0
	}
}
