package screen

import "strings"

// Frame is a copy of what the screen shows.
type Frame struct {
	Cols       int
	Rows       [][]Run
	Cursor     Cursor
	Title      string
	Alternate  bool
	Scrollback int
}

// Run is neighbouring text in one style. A row's runs leave out its blank end.
type Run struct {
	Col, Width int
	Text       string
	Style      Style
}

// Cursor is the cursor's place, counted from 0 at the top left.
type Cursor struct {
	Row, Col int
	Visible  bool
}

// Frame copies the screen as it looks when scrolled back by offset rows, or as
// far as the scrollback goes.
func (s *Screen) Frame(offset int) Frame {
	g := s.active
	offset = clamp(offset, 0, g.history())
	frame := Frame{Cols: s.cols, Rows: make([][]Run, s.rows), Title: s.title, Alternate: s.Alternate(), Scrollback: g.history()}
	frame.Cursor = Cursor{Row: g.y + offset, Col: min(g.x, s.cols-1), Visible: s.modes.has(cursorVisible) && g.y+offset < s.rows}
	for y := range frame.Rows {
		frame.Rows[y] = s.runs(g.row(y - offset))
	}
	return frame
}

func (s *Screen) runs(line *row) []Run {
	var runs []Run
	var buffer [256]byte
	for x, end := 0, line.used(); x < end; {
		run, text := Run{Col: x, Style: line.at(x).style}, buffer[:0]
		for ; x < end && line.at(x).style == run.Style; x++ {
			text = s.appendText(text, line.at(x))
		}
		run.Width, run.Text = x-run.Col, string(text)
		runs = append(runs, run)
	}
	return runs
}

// Chars yields each character of the run, with its combining marks, and the
// columns that it takes.
func (r Run) Chars(yield func(char string, width int) bool) {
	start, width := 0, 0
	for i, c := range r.Text {
		if next := runeWidth(c); next > 0 {
			if i > 0 && !yield(r.Text[start:i], width) {
				return
			}
			start, width = i, next
		}
	}
	yield(r.Text[start:], width)
}

// Lines returns the text of each row, without trailing spaces.
func (f Frame) Lines() []string {
	lines := make([]string, len(f.Rows))
	for y, runs := range f.Rows {
		var line strings.Builder
		for _, run := range runs {
			line.WriteString(run.Text)
		}
		lines[y] = strings.TrimRight(line.String(), " ")
	}
	return lines
}

// ColoredLines returns each row with the SGR sequences that style it.
func (f Frame) ColoredLines() []string {
	lines := make([]string, len(f.Rows))
	for y, runs := range f.Rows {
		var p painter
		for _, run := range runs {
			p.useStyle(run.Style)
			p.out = append(p.out, run.Text...)
		}
		p.useStyle(Style{})
		lines[y] = string(p.out)
	}
	return lines
}

// Highlights returns the stretches in inverse video, which is how programs mark
// the chosen item of a menu.
func (f Frame) Highlights() []Span {
	var spans []Span
	for y, runs := range f.Rows {
		open := false
		for _, run := range runs {
			inverse := run.Style.Attrs&Inverse != 0
			if inverse && !open {
				spans = append(spans, Span{Row: y, Col: run.Col})
			}
			if open = inverse; open {
				spans[len(spans)-1].Length += run.Width
				spans[len(spans)-1].Text += run.Text
			}
		}
	}
	return spans
}
