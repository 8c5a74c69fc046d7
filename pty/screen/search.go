package screen

import (
	"regexp"
	"sort"
)

// Scope is the part of a screen to search.
type Scope int

// The scopes.
const (
	Visible Scope = iota
	History
	Everything
)

// Span is text at a place. Rows of the scrollback are negative: -1 is the one
// just above the screen. Length counts columns.
type Span struct {
	Row, Col, Length int
	Text             string
}

// Text is a copy of a screen's text for searching. A line that ran over several
// rows is one line here, and ends without spaces, but for those before the cursor.
type Text struct {
	bytes    []byte
	firstRow int
	starts   []int // where each row begins in bytes
}

// Text copies the text of a scope.
func (s *Screen) Text(scope Scope) Text {
	g := s.active
	from, to := -g.history(), s.rows
	switch scope {
	case Visible:
		from = 0
	case History:
		to = 0
	case Everything:
	}
	text := Text{firstRow: from, starts: make([]int, 0, to-from)}
	for y := from; y < to; y++ {
		text.starts = append(text.starts, len(text.bytes))
		line := g.row(y)
		if y+1 < to && g.row(y+1).continues {
			text.bytes = s.appendRowText(text.bytes, line, s.wrappedLength(g, y))
			continue
		}
		length := line.length()
		for length > 0 && line.at(length-1).isSpace() {
			length--
		}
		if y == g.y {
			length = max(length, g.x)
		}
		if text.bytes = s.appendRowText(text.bytes, line, length); y+1 < to {
			text.bytes = append(text.bytes, '\n')
		}
	}
	return text
}

func (s *Screen) appendRowText(out []byte, line *row, length int) []byte {
	plain := min(length, len(line.plain))
	out = append(out, line.plain[:plain]...)
	for x := plain; x < length; x++ {
		out = s.appendText(out, line.at(x))
	}
	return out
}

// Find returns the first limit matches that are not empty, and how many there are.
func (t Text) Find(pattern *regexp.Regexp, limit int) (hits []Span, total int) {
	// This is regexp's only way to visit matches without keeping them all. Each is
	// a slice of the text, so its capacity tells where it begins.
	pattern.ReplaceAllFunc(t.bytes, func(match []byte) []byte {
		if len(match) == 0 {
			return nil
		}
		if total++; total <= limit {
			from := cap(t.bytes) - cap(match)
			hits = append(hits, t.span(from, from+len(match)))
		}
		return nil
	})
	return hits, total
}

// First returns the first match, or nil.
func (t Text) First(pattern *regexp.Regexp) *Span {
	match := pattern.FindIndex(t.bytes)
	if match == nil || len(t.starts) == 0 {
		return nil
	}
	return new(t.span(match[0], match[1]))
}

func (t Text) span(from, to int) Span {
	row := sort.SearchInts(t.starts, from+1) - 1
	text := string(t.bytes[from:to])
	return Span{Row: t.firstRow + row, Col: columns(string(t.bytes[t.starts[row]:from])), Length: columns(text), Text: text}
}

func columns(text string) int {
	n := 0
	for _, r := range text {
		if r != '\n' {
			n += runeWidth(r)
		}
	}
	return n
}
