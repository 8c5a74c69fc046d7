package screen

import "github.com/charmbracelet/x/ansi"

// moveCursor runs cmd if it is one of the sequences that place the cursor.
func (s *Screen) moveCursor(cmd ansi.Cmd, params ansi.Params) bool {
	g, n := s.active, count(params, 0)
	x := min(g.x, s.cols-1)
	switch cmd {
	case 'H', 'f':
		s.moveTo(count(params, 1)-1, s.originRow()+n-1)
	case 'A':
		s.moveTo(x, g.above(n))
	case 'B':
		s.moveTo(x, g.below(n))
	case 'C', 'a':
		s.moveTo(x+n, g.y)
	case 'D':
		s.moveTo(x-n, g.y)
	case 'E':
		s.moveTo(0, g.below(n))
	case 'F':
		s.moveTo(0, g.above(n))
	case 'G', '`':
		s.moveTo(n-1, g.y)
	case 'd':
		s.moveTo(x, s.originRow()+n-1)
	case 'e':
		s.moveTo(x, g.y+n)
	case 'I':
		s.tab(n)
	case 'Z':
		s.backTab(n)
	case 'g':
		s.clearTabs(param(params, 0))
	case 'r':
		s.setRegion(n, param(params, 1))
	case 's':
		s.saveCursor()
	case 'u':
		s.restoreCursor()
	default:
		return false
	}
	return true
}

// above is the row n above the cursor, which stops at the region's edge.
func (g *grid) above(n int) int {
	if g.y >= g.top {
		return max(g.y-n, g.top)
	}
	return g.y - n
}

func (g *grid) below(n int) int {
	if g.y <= g.bottom {
		return min(g.y+n, g.bottom)
	}
	return g.y + n
}

// originRow is the row that the program calls 1.
func (s *Screen) originRow() int {
	if s.modes.has(originMode) {
		return s.active.top
	}
	return 0
}

func (s *Screen) moveTo(x, y int) {
	g := s.active
	g.x, g.y = clamp(x, 0, s.cols-1), clamp(y, 0, s.rows-1)
	if s.modes.has(originMode) {
		g.y = clamp(y, g.top, g.bottom)
	}
}

// settle cancels a pending wrap.
func (s *Screen) settle() { s.active.x = min(s.active.x, s.cols-1) }

func (s *Screen) backspace() {
	g := s.active
	switch line := g.row(g.y); {
	case !s.modes.has(reverseWrap):
		g.x = max(0, min(g.x, s.cols-1)-1)
	case g.x > 0:
		g.x--
	case line.continues && g.y > g.top && g.y <= g.bottom:
		line.continues = false
		g.x, g.y = s.cols-1, g.y-1
	}
}

func (s *Screen) lineFeed() {
	g := s.active
	if s.modes.has(newlineMode) {
		g.x = 0
	}
	s.settle()
	from := g.y
	if s.index(); g.y != from {
		g.row(g.y).continues = false
	}
}

// index moves down one row, scrolling at the end of the region.
func (s *Screen) index() {
	switch g := s.active; {
	case g.y != g.bottom:
		g.y = min(g.y+1, s.rows-1)
	case g.top > 0:
		s.scrollUp(g.top, 1)
	default:
		g.advance()
		if below := s.rows - 1 - g.bottom; below > 0 { // the rows under the region stay
			g.rotate(g.bottom, s.rows-1, below)
		}
		g.row(g.bottom).clear(s.blank(), s.cols)
	}
}

func (s *Screen) reverseIndex() {
	s.settle()
	if g := s.active; g.y == g.top {
		s.scrollDown(g.top, 1)
	} else {
		g.y = max(0, g.y-1)
	}
}

func (s *Screen) tab(n int) {
	for g := s.active; n > 0 && g.x < s.cols-1; {
		if g.x++; s.tabs[g.x] {
			n--
		}
	}
}

func (s *Screen) backTab(n int) {
	for g := s.active; n > 0 && g.x > 0 && g.x < s.cols; {
		if g.x--; s.tabs[g.x] {
			n--
		}
	}
}

func (s *Screen) setTab(on bool) {
	if x := s.active.x; x < s.cols {
		s.tabs[x] = on
	}
}

func (s *Screen) clearTabs(which int) {
	switch which {
	case 0:
		s.setTab(false)
	case 3:
		clear(s.tabs[:])
	}
}

// setRegion is DECSTBM; its rows count from 1.
func (s *Screen) setRegion(top, bottom int) {
	if bottom == 0 || bottom > s.rows {
		bottom = s.rows
	}
	if top < bottom {
		s.active.top, s.active.bottom = top-1, bottom-1
		s.moveTo(0, 0)
	}
}

func (s *Screen) saveCursor() {
	g := s.active
	g.saved = savedCursor{g.x, g.y, s.pen, s.charsets}
}

func (s *Screen) restoreCursor() {
	saved := s.active.saved
	s.pen, s.charsets = saved.pen, saved.charsets
	s.moveTo(saved.x, saved.y)
}
