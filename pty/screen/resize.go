package screen

// Resize changes the size. The primary screen's lines are wrapped anew; the
// alternate screen is cut, since its program draws it again.
func (s *Screen) Resize(cols, rows int) {
	cols, rows = clampSize(cols, rows)
	if cols == s.cols && rows == s.rows {
		return
	}
	for _, g := range s.grids() {
		cursorWas := g.y
		g.setHeight(rows)
		if g == s.primary && cols != s.cols {
			g.reflow(s.cols, cols)
		}
		for i := range g.ring {
			g.ring[i].truncate(cols)
		}
		if cols != s.cols {
			g.x = min(g.x, cols-1)
		}
		g.saved.y = clamp(g.saved.y+g.y-cursorWas, 0, rows-1)
		g.top, g.bottom = 0, rows-1
	}
	s.cols, s.rows = cols, rows
}

// setHeight gives up the rows under the cursor before any above it, and brings
// scrollback down only when the cursor is on the last row.
func (g *grid) setHeight(height int) {
	rows, cursor := g.rowsFrom(-g.history()), g.history()+g.y
	switch change := height - g.height; {
	case change < 0:
		rows = rows[:max(cursor+1, len(rows)+change)]
	case g.y < g.height-1:
		rows = append(rows, make([]row, change)...)
	}
	g.height = height
	g.replace(rows, cursor)
}

// replace makes rows the grid's content, with the cursor in sight on rows[cursor].
func (g *grid) replace(rows []row, cursor int) {
	rows = rows[:min(len(rows), cursor+g.height)]
	rows = append(rows, make([]row, max(0, g.height-len(rows)))...)
	g.y = cursor - (len(rows) - g.height)
	g.ring, g.oldest = rows, 0
	if g.history() > g.maxHistory {
		g.ring = g.rowsFrom(-g.maxHistory)
	}
}

// reflow wraps every line at the new width, but for the line that the cursor is
// on: a shell draws that again, counting on the rows that it had.
func (g *grid) reflow(from, to int) {
	old, oldCursor := g.rowsFrom(-g.history()), g.history()+g.y
	rows, cursor := make([]row, 0, len(old)), 0
	for first, end := 0, 0; first < len(old); first = end {
		for end++; end < len(old) && old[end].continues; {
			end++
		}
		switch line := old[first:end]; {
		case first <= oldCursor && oldCursor < end:
			cursor = len(rows) + oldCursor - first
			rows = append(rows, line...)
		case len(line) == 1 && line[0].used() <= to:
			rows = append(rows, line[0])
		default:
			rows = appendRewrapped(rows, line, from, to)
		}
	}
	if g.history() == 0 { // use the empty rows at the bottom before scrolling
		for len(rows) > max(g.height, cursor+1) && rows[len(rows)-1].used() == 0 {
			rows = rows[:len(rows)-1]
		}
	}
	g.replace(rows, cursor)
}

// appendRewrapped appends the text of a line, laid out in rows of a new width.
func appendRewrapped(rows, line []row, from, to int) []row {
	var current row
	for i := range line {
		width := from
		if i == len(line)-1 {
			width = line[i].used()
		}
		for x := range width {
			c := line[i].at(x)
			if c.part == gap {
				continue
			}
			if c.part == head && current.length() == to-1 {
				current.push(cell{part: gap})
			}
			if current.length() == to {
				rows, current = append(rows, current), row{continues: true}
			}
			current.push(c)
		}
	}
	return append(rows, current)
}

func (r *row) push(c cell) {
	if len(r.cells) == 0 && c == (cell{char: c.char}) && c.char < 0x7f {
		r.plain = append(r.plain, byte(max(c.char, ' ')))
		return
	}
	n := r.length()
	r.widen(n + 1)[n] = c
}
