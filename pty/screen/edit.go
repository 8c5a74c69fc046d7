package screen

import "github.com/charmbracelet/x/ansi"

// edit runs cmd if it is one of the sequences that erase or shift text.
func (s *Screen) edit(cmd ansi.Cmd, params ansi.Params) bool {
	g, n := s.active, count(params, 0)
	switch cmd {
	case 'J', private | 'J':
		s.eraseDisplay(param(params, 0))
	case 'K', private | 'K':
		s.eraseLine(param(params, 0))
	case 'X':
		s.settle()
		g.row(g.y).fill(g.x, min(g.x+n, s.cols), s.blank())
	case '@':
		s.settle()
		g.row(g.y).insert(g.x, n, s.cols, s.blank())
	case 'P':
		s.settle()
		g.row(g.y).remove(g.x, n, s.cols, s.blank())
	case 'L':
		if s.settle(); g.inRegion() {
			s.scrollDown(g.y, n)
			g.x = 0
		}
	case 'M':
		if s.settle(); g.inRegion() {
			s.scrollUp(g.y, n)
			g.x = 0
		}
	case 'S':
		s.scrollUp(g.top, n)
	case 'T':
		s.scrollDown(g.top, n)
	default:
		return false
	}
	return true
}

// The parameter of ED and EL.
const (
	eraseAfter = iota
	eraseBefore
	eraseAll
	eraseHistory
)

func (s *Screen) eraseLine(which int) {
	g := s.active
	switch line := g.row(g.y); {
	case which == eraseAll, which == eraseAfter && g.x == 0:
		line.clear(s.blank(), s.cols)
	case which == eraseAfter:
		line.fill(g.x, s.cols, s.blank())
	case which == eraseBefore:
		line.fill(0, min(g.x+1, s.cols), s.blank())
	}
}

func (s *Screen) eraseDisplay(which int) {
	switch g := s.active; which {
	case eraseAfter:
		s.eraseLine(which)
		s.clearRows(g.y+1, s.rows)
	case eraseBefore:
		s.eraseLine(which)
		s.clearRows(0, g.y)
		g.row(g.y).continues = false
		if g.x+1 >= s.cols && g.y+1 < s.rows {
			g.row(g.y + 1).continues = false
		}
	case eraseAll:
		s.clearRows(0, s.rows)
	case eraseHistory:
		g.dropHistory()
	}
}

func (s *Screen) clearRows(from, to int) {
	for y := from; y < to; y++ {
		s.active.row(y).clear(s.blank(), s.cols)
	}
}

// scrollUp removes n rows at from; blank ones enter at the end of the region.
func (s *Screen) scrollUp(from, n int) {
	g := s.active
	n = min(n, g.bottom+1-from)
	g.rotate(from, g.bottom, n)
	s.clearRows(g.bottom+1-n, g.bottom+1)
}

// scrollDown inserts n blank rows at from; others leave at the end of the region.
func (s *Screen) scrollDown(from, n int) {
	g := s.active
	n = min(n, g.bottom+1-from)
	g.rotate(from, g.bottom, g.bottom+1-from-n)
	s.clearRows(from, from+n)
}

// fillWithE is DECALN, the alignment test.
func (s *Screen) fillWithE() {
	for y := range s.rows {
		s.active.row(y).clear(cell{char: 'E', style: s.pen}, s.cols)
	}
	s.moveTo(0, 0)
}
