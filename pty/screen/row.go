package screen

import "slices"

// cell is one column of one row, in 16 bytes. The zero cell is blank.
type cell struct {
	char    rune // an index into the screen's clusters when cluster is set
	style   Style
	part    part
	cluster bool
}

// part says how a cell takes part in a character.
type part uint8

const (
	whole part = iota
	head       // the left half of a wide character
	tail       // its right half
	gap        // a last column that a wide character did not fit into
)

func (c cell) isSpace() bool {
	return !c.cluster && (c.char == 0 || c.char == ' ') && c.part != tail
}

// row is one row of a grid, blank beyond what it stores. Most output is
// unstyled ASCII, so a row is plain bytes until it has to hold anything else.
type row struct {
	plain     []byte
	cells     []cell // in use when not empty; plain is empty then
	continues bool   // the row above ran over into this one
}

func (r *row) length() int { return len(r.plain) + len(r.cells) }

func (r *row) at(x int) cell {
	switch {
	case x < len(r.cells):
		return r.cells[x]
	case x < len(r.plain):
		return cell{char: rune(r.plain[x])}
	default:
		return cell{}
	}
}

// used is the length without the trailing cells that show nothing.
func (r *row) used() int {
	n := r.length()
	for n > 0 && r.at(n-1).isSpace() && r.at(n-1).style == (Style{}) {
		n--
	}
	return n
}

// widen turns the row into cells, at least n of them.
func (r *row) widen(n int) []cell {
	had := len(r.cells)
	if n = max(n, len(r.plain)); n > had {
		r.cells = slices.Grow(r.cells, n-had)[:n]
		clear(r.cells[had:])
		for x, b := range r.plain {
			r.cells[x].char = rune(b)
		}
		r.plain = r.plain[:0]
	}
	return r.cells
}

// span returns cells from..to for overwriting.
func (r *row) span(from, to int) []cell {
	r.widen(to)
	r.split(from)
	r.split(to)
	return r.cells[from:to]
}

// split blanks a wide character that lies across the left edge of column x.
func (r *row) split(x int) {
	if x < len(r.cells) && r.cells[x].part == tail {
		blank := cell{style: r.cells[x].style}
		r.cells[x-1], r.cells[x] = blank, blank
	}
}

func (r *row) writeASCII(x int, text []byte, style Style) {
	if len(r.cells) == 0 && style == (Style{}) {
		for len(r.plain) < x {
			r.plain = append(r.plain, ' ')
		}
		overwritten := copy(r.plain[x:], text)
		r.plain = append(r.plain, text[overwritten:]...)
		return
	}
	cells, written := r.span(x, x+len(text)), cell{style: style}
	for i, b := range text {
		cells[i] = written
		cells[i].char = rune(b)
	}
}

func (r *row) truncate(n int) {
	r.split(n)
	r.plain = r.plain[:min(n, len(r.plain))]
	r.cells = r.cells[:min(n, len(r.cells))]
}

func (r *row) fill(from, to int, c cell) {
	switch {
	case from >= to:
	case c == cell{} && to >= r.length():
		r.truncate(from)
	default:
		cells := r.span(from, to)
		for i := range cells {
			cells[i] = c
		}
	}
}

func (r *row) clear(blank cell, cols int) {
	r.plain, r.cells, r.continues = r.plain[:0], r.cells[:0], false
	if blank != (cell{}) {
		r.fill(0, cols, blank)
	}
}

// insert opens n blank cells at x; what passes the last column is lost.
func (r *row) insert(x, n, cols int, blank cell) {
	n = min(n, cols-x)
	cells := r.widen(cols)
	r.split(x)
	r.split(cols - n)
	copy(cells[x+n:], cells[x:])
	for i := range n {
		cells[x+i] = blank
	}
}

// remove closes n cells at x; blanks come in from the right.
func (r *row) remove(x, n, cols int, blank cell) {
	n = min(n, cols-x)
	cells := r.widen(cols)
	r.split(x)
	r.split(x + n)
	copy(cells[x:], cells[x+n:])
	for i := range n {
		cells[cols-n+i] = blank
	}
}
