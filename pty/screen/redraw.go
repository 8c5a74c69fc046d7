package screen

import (
	"fmt"

	"github.com/charmbracelet/x/ansi/parser"
)

// Redraw returns the output that brings a terminal of the same size, in any
// state, to this screen's: scrollback, both screens, cursor, modes and title.
func (s *Screen) Redraw() []byte {
	p := painter{screen: s, out: []byte("\x1bc")}
	p.grid(s.primary)
	if s.Alternate() {
		p.useCharsets(charsets{})
		p.useStyle(Style{})
		p.printf("\x1b[?%dh", modeAlternate)
		p.grid(s.active)
	}
	p.tabs()
	p.cursor()
	p.modes()
	p.useCharsets(s.charsets)
	p.useStyle(s.pen)
	if s.title != "" {
		p.printf("\x1b]2;%s\x07", s.title)
	}
	p.openSequence()
	return p.out
}

// painter writes escape sequences, and remembers what they have selected.
type painter struct {
	screen   *Screen
	out      []byte
	style    Style
	charsets charsets
}

func (p *painter) printf(format string, args ...any) { p.out = fmt.Appendf(p.out, format, args...) }

func (p *painter) moveTo(x, y int) { p.printf("\x1b[%d;%dH", y+1, x+1) }

func (p *painter) useStyle(style Style) {
	if style != p.style {
		p.out, p.style = style.appendSGR(p.out), style
	}
}

func (p *painter) useCharsets(next charsets) {
	for slot, lines := range next.lineDrawing {
		if lines != p.charsets.lineDrawing[slot] {
			set := 'B'
			if lines {
				set = '0'
			}
			p.printf("\x1b%c%c", "()*+"[slot], set)
		}
	}
	if next.current != p.charsets.current {
		p.out = append(p.out, [...]string{"\x0f", "\x0e", "\x1bn", "\x1bo"}[next.current]...)
	}
	p.charsets = next
}

func (p *painter) cells(line *row, from, to int) {
	if p.style == (Style{}) && from == 0 && to <= len(line.plain) {
		p.out = append(p.out, line.plain[:to]...)
		return
	}
	for x := from; x < to; x++ {
		c := line.at(x)
		p.useStyle(c.style)
		p.out = p.screen.appendText(p.out, c)
	}
}

// grid writes every row, letting the terminal wrap those that ran over so that
// it can wrap them anew, then the saved cursor and the scrolling region.
func (p *painter) grid(g *grid) {
	p.moveTo(0, 0)
	for y := -g.history(); y < g.height; y++ {
		line, last := g.row(y), y == g.height-1
		if !last && g.row(y+1).continues {
			p.cells(line, 0, p.screen.wrappedLength(g, y))
			continue
		}
		length := line.used()
		if line.continues {
			length = max(length, 1)
		}
		coloured := line.continues && line.at(0).style.Bg != Color{}
		p.cells(line, 0, length)
		p.useStyle(Style{})
		if coloured && length < p.screen.cols { // wrapping filled the row with that background
			p.printf("\x1b[K")
		}
		if !last {
			p.out = append(p.out, "\r\n"...)
		}
	}
	if g.saved != (savedCursor{}) {
		p.moveTo(g.saved.x, g.saved.y)
		p.useStyle(g.saved.pen)
		p.useCharsets(g.saved.charsets)
		p.printf("\x1b7")
	}
	if g.top > 0 || g.bottom < g.height-1 {
		p.printf("\x1b[%d;%dr", g.top+1, g.bottom+1)
	}
}

// wrappedLength is how many cells of a row that ran over belong to its text.
func (s *Screen) wrappedLength(g *grid, y int) int {
	if g.row(y).at(s.cols-1).part == gap && g.row(y+1).at(0).part == head {
		return s.cols - 1
	}
	return s.cols
}

func (p *painter) tabs() {
	stops, changed := p.screen.tabs[:p.screen.cols], false
	for x, stop := range stops {
		changed = changed || stop != isDefaultTab(x)
	}
	if !changed {
		return
	}
	p.printf("\x1b[3g")
	for x, stop := range stops {
		if stop {
			p.printf("\x1b[%dG\x1bH", x+1)
		}
	}
}

func (p *painter) cursor() {
	s, g := p.screen, p.screen.active
	if s.modes.has(originMode) {
		p.printf("\x1b[?%dh", modeOrigin)
	}
	if g.x < s.cols {
		p.moveTo(g.x, g.y-s.originRow())
		return
	}
	// Only printing the last character leaves a wrap pending.
	line, x := g.row(g.y), s.cols-1
	if line.at(x).part == tail {
		x--
	}
	p.moveTo(x, g.y-s.originRow())
	p.useCharsets(charsets{})
	p.cells(line, x, s.cols)
}

func (p *painter) modes() {
	modes := p.screen.modes
	for _, mode := range flagModes {
		switch on := modes.has(mode.flag); {
		case on == (defaultFlags&mode.flag != 0), mode.flag == originMode:
		case mode.number < 0:
			p.printf("\x1b[%dh", -mode.number)
		case on:
			p.printf("\x1b[?%dh", mode.number)
		default:
			p.printf("\x1b[?%dl", mode.number)
		}
	}
	if modes.has(cursorVisible) { // xterm.js keeps a hidden cursor through a reset
		p.printf("\x1b[?25h")
	}
	for _, number := range []int{modes.mouseTracking, modes.mouseEncoding} {
		if number != 0 {
			p.printf("\x1b[?%dh", number)
		}
	}
	if p.screen.cursorShape != 0 {
		p.printf("\x1b[%d q", p.screen.cursorShape)
	}
}

// openSequence makes the terminal skip the rest of a long string that is under way.
func (p *painter) openSequence() {
	switch state := p.screen.parser.State(); {
	case !p.screen.stream.overlong:
	case state == parser.OscStringState:
		p.printf("\x1b]99999;")
	case isStringState(state):
		p.printf("\x1bPz")
	}
}
