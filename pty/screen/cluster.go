package screen

import "unicode/utf8"

const (
	maxClusterBytes = 64 // marks past this are dropped
	minClusterLimit = 4096
)

// clusters holds the characters that carry combining marks, so that a cell
// needs only an index.
type clusters struct {
	texts []string
	index map[string]rune
	limit int // the count at which unused ones are swept out
}

func (c *clusters) intern(text string) rune {
	i, known := c.index[text]
	if !known {
		if c.index == nil {
			c.index = map[string]rune{}
		}
		i = rune(len(c.texts))
		c.texts, c.index[text] = append(c.texts, text), i
	}
	return i
}

// appendText appends what a cell shows: nothing for the tail of a wide character.
func (s *Screen) appendText(out []byte, c cell) []byte {
	switch {
	case c.cluster:
		return append(out, s.clusters.texts[c.char]...)
	case c.part == tail:
		return out
	case c.char == 0:
		return append(out, ' ')
	default:
		return utf8.AppendRune(out, c.char)
	}
}

// combine adds a zero-width code point to the character before the cursor.
func (s *Screen) combine(mark rune) {
	g := s.active
	if g.x == 0 {
		return
	}
	if len(s.clusters.texts) >= max(s.clusters.limit, minClusterLimit) {
		s.sweepClusters()
	}
	cells := g.row(g.y).widen(g.x)
	base := &cells[g.x-1]
	if base.part == tail {
		base = &cells[g.x-2]
	}
	var buffer [maxClusterBytes + utf8.UTFMax]byte
	if text := utf8.AppendRune(s.appendText(buffer[:0], *base), mark); len(text) <= maxClusterBytes {
		base.char, base.cluster = s.clusters.intern(string(text)), true
	}
}

func (s *Screen) sweepClusters() {
	var kept clusters
	for _, g := range s.grids() {
		for _, line := range g.ring {
			for x, c := range line.cells {
				if c.cluster {
					line.cells[x].char = kept.intern(s.clusters.texts[c.char])
				}
			}
		}
	}
	kept.limit = 2 * len(kept.texts)
	s.clusters = kept
}

func (s *Screen) grids() []*grid {
	if s.Alternate() {
		return []*grid{s.primary, s.active}
	}
	return []*grid{s.primary}
}
