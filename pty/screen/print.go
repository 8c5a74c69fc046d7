package screen

import (
	"unicode"

	"github.com/clipperhouse/displaywidth"
)

// runeWidth is the number of columns that r takes, counted one code point at a
// time as the C library's wcwidth does, since that is what programs go by.
func runeWidth(r rune) int {
	switch {
	case r < 0x300:
		return 1
	case r >= 0x1160 && r <= 0x11ff: // Hangul vowels and finals join the letter before
		return 0
	case r >= 0x1f1e6 && r <= 0x1f1ff: // half of a flag
		return 1
	}
	width := displaywidth.Rune(r)
	if width == 0 && unicode.Is(unicode.Mc, r) {
		return 1
	}
	return width
}

// printASCII prints a run of printable ASCII, a row at a time.
func (s *Screen) printASCII(text []byte) {
	if s.charsets.drawsLines() || s.modes.flags&(insertMode|autoWrap) != autoWrap {
		for _, b := range text {
			s.print(s.charsets.translate(b))
		}
		return
	}
	s.lastPrinted = rune(text[len(text)-1])
	g := s.active
	for len(text) > 0 {
		if g.x >= s.cols {
			s.wrap()
		}
		n := min(len(text), s.cols-g.x)
		g.row(g.y).writeASCII(g.x, text[:n], s.pen)
		g.x += n
		text = text[n:]
	}
}

func (s *Screen) print(r rune) {
	width := runeWidth(r)
	if width == 0 {
		s.combine(r)
		return
	}
	g := s.active
	if g.x+width > s.cols {
		if !s.modes.has(autoWrap) {
			if g.x = s.cols - 1; width == 2 {
				return
			}
		} else {
			g.row(g.y).fill(g.x, s.cols, cell{style: s.pen, part: gap})
			s.wrap()
		}
	}
	line := g.row(g.y)
	if s.modes.has(insertMode) {
		line.insert(g.x, width, s.cols, cell{})
	}
	cells := line.span(g.x, g.x+width)
	cells[0] = cell{char: r, style: s.pen}
	if width == 2 {
		cells[0].part = head
		cells[1] = cell{style: s.pen, part: tail}
	}
	g.x += width
	s.lastPrinted = r
}

func (s *Screen) wrap() {
	g := s.active
	g.x = 0
	s.index()
	g.row(g.y).continues = true
}

// repeat is REP. More than a screenful of one character is cut to that.
func (s *Screen) repeat(n int) {
	if s.lastPrinted != 0 {
		for range min(n, s.cols*s.rows) {
			s.print(s.lastPrinted)
		}
	}
}

// charsets records which of G0 to G3 hold the DEC line-drawing set, and which
// of them is in use.
type charsets struct {
	lineDrawing [4]bool
	current     int
}

const firstLineDrawing = '`'

var lineDrawing = []rune("◆▒␉␌␍␊°±␤␋┘┐┌└┼⎺⎻─⎼⎽├┤┴┬│≤≥π≠£·")

func (c *charsets) drawsLines() bool { return c.lineDrawing[c.current] }

func (c *charsets) translate(b byte) rune {
	if c.drawsLines() && b >= firstLineDrawing {
		return lineDrawing[b-firstLineDrawing]
	}
	return rune(b)
}
