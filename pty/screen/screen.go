// Package screen is a terminal emulator without a window. It keeps what a
// program has drawn, answers the program's queries, encodes input for the modes
// it chose, and can redraw all of that on another terminal.
//
// Where terminals disagree it follows xterm.js, which the web terminal runs on.
// A Screen is not safe for concurrent use.
package screen

import (
	"unsafe"

	"github.com/charmbracelet/x/ansi"
)

// Limits of a screen. Sizes beyond them are clamped.
const (
	MinCols    = 2
	MaxCols    = 1000
	MaxRows    = 1000
	Scrollback = 2000
)

// Screen is the state of one terminal.
type Screen struct {
	cols, rows int
	primary    *grid
	active     *grid // the primary grid, or the alternate one

	pen         Style
	charsets    charsets
	modes       Modes
	tabs        [MaxCols]bool
	cursorShape int
	title       string
	titleStack  []string
	clusters    clusters
	lastPrinted rune // what REP repeats; 0 after any control

	parser *ansi.Parser
	stream stream
}

// New returns a blank screen.
func New(cols, rows int) *Screen {
	s := &Screen{}
	s.cols, s.rows = clampSize(cols, rows)
	s.parser = s.newParser()
	s.reset()
	return s
}

func clampSize(cols, rows int) (int, int) {
	return clamp(cols, MinCols, MaxCols), clamp(rows, 1, MaxRows)
}

func clamp(n, low, high int) int { return max(low, min(n, high)) }

// Size returns the number of columns and rows.
func (s *Screen) Size() (cols, rows int) { return s.cols, s.rows }

// Title returns the window title that the program last set.
func (s *Screen) Title() string { return s.title }

// Modes returns the modes that decide how input is encoded.
func (s *Screen) Modes() Modes { return s.modes }

// ScrollbackLines returns how many rows are kept above the visible ones. The
// alternate screen has none.
func (s *Screen) ScrollbackLines() int { return s.active.history() }

// Bytes returns how much memory the rows take.
func (s *Screen) Bytes() (total int) {
	for _, g := range s.grids() {
		for _, line := range g.ring {
			total += int(unsafe.Sizeof(line)) + cap(line.plain) + cap(line.cells)*int(unsafe.Sizeof(cell{}))
		}
	}
	return total
}

// Alternate reports whether a full-screen program has switched screens.
func (s *Screen) Alternate() bool { return s.active != s.primary }

// reset is RIS: everything but the size and title returns to its first state.
func (s *Screen) reset() {
	s.primary = newGrid(s.rows, Scrollback)
	s.active = s.primary
	s.clusters = clusters{}
	s.modes = Modes{}
	for x := range s.tabs {
		s.tabs[x] = isDefaultTab(x)
	}
	s.softReset()
}

// softReset is DECSTR: it keeps the text, the cursor's place and the mouse.
func (s *Screen) softReset() {
	s.modes.flags = defaultFlags
	s.pen = Style{}
	s.charsets = charsets{}
	s.cursorShape = 0
	s.active.top, s.active.bottom = 0, s.rows-1
	s.active.saved = savedCursor{}
}

func isDefaultTab(x int) bool { return x%8 == 0 }

// blank is what erasing leaves behind: it takes the pen's background.
func (s *Screen) blank() cell { return cell{style: Style{Bg: s.pen.Bg}} }

func (s *Screen) useAlternate(on bool) {
	if on == s.Alternate() {
		return
	}
	next := s.primary
	if on {
		next = newGrid(s.rows, 0)
		for y := range s.rows {
			next.row(y).clear(s.blank(), s.cols)
		}
	}
	next.x, next.y = s.active.x, s.active.y
	s.active = next
}
