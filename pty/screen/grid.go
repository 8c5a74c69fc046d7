package screen

// grid is the primary or the alternate screen: a ring of rows, of which the
// last height are visible, and a cursor.
type grid struct {
	ring       []row
	oldest     int
	height     int
	maxHistory int

	x, y        int // x equals the width while a wrap is pending
	top, bottom int // the scrolling region, inclusive
	saved       savedCursor
}

type savedCursor struct {
	x, y     int
	pen      Style
	charsets charsets
}

func newGrid(height, maxHistory int) *grid {
	return &grid{ring: make([]row, height), height: height, maxHistory: maxHistory, bottom: height - 1}
}

func (g *grid) history() int { return len(g.ring) - g.height }

// row returns visible row y; a negative y reaches into the scrollback.
func (g *grid) row(y int) *row {
	i := g.oldest + g.history() + y
	if i >= len(g.ring) {
		i -= len(g.ring)
	}
	return &g.ring[i]
}

// advance moves every row up by one, the first into the scrollback. The last
// row is new, or else the oldest one reused: the caller clears it.
func (g *grid) advance() {
	if g.history() < g.maxHistory {
		g.ring = append(g.ring, row{})
	} else if g.oldest++; g.oldest == len(g.ring) {
		g.oldest = 0
	}
}

// rotate moves rows from..to up by n; the first n come round to the end.
func (g *grid) rotate(from, to, n int) {
	g.reverse(from, from+n-1)
	g.reverse(from+n, to)
	g.reverse(from, to)
}

func (g *grid) reverse(from, to int) {
	for ; from < to; from, to = from+1, to-1 {
		a, b := g.row(from), g.row(to)
		*a, *b = *b, *a
	}
}

// rowsFrom returns the rows from y to the last, in order.
func (g *grid) rowsFrom(y int) []row {
	rows := make([]row, 0, g.height-y)
	for ; y < g.height; y++ {
		rows = append(rows, *g.row(y))
	}
	return rows
}

func (g *grid) dropHistory() { g.ring, g.oldest = g.rowsFrom(0), 0 }

func (g *grid) inRegion() bool { return g.y >= g.top && g.y <= g.bottom }
