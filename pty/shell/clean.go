package shell

import (
	"bytes"
	"unicode/utf8"
)

// unfinishedLimit bounds the wait for the end of an escape sequence.
const unfinishedLimit = 4 << 10

// Cleaner turns terminal output into text with LF line ends, piece by piece. A
// line that is redrawn after a carriage return becomes a further line.
type Cleaner struct {
	// KeepEscapes leaves all but the line ends as they are.
	KeepEscapes bool

	pending  []byte
	midLine  bool
	returned bool // A carriage return has come since the last text.
}

// Clean returns the text of the next piece. What could be the start of an escape
// or a character waits for the next call.
func (c *Cleaner) Clean(p []byte) []byte {
	if len(c.pending) > 0 {
		p, c.pending = append(c.pending, p...), nil
	}
	text := make([]byte, 0, len(p))
	at, whole := 0, wholeRunes(p)
	for at < whole {
		from, size := at, 0
		for at < whole && (p[at] >= ' ' || p[at] == '\t') {
			at++
		}
		if at > from {
			text = append(c.resume(text), p[from:at]...)
			c.midLine = true
		} else if text, size = c.control(text, p[at:]); size == 0 {
			break
		}
		at += size
	}
	c.pending = bytes.Clone(p[at:])
	return text
}

// Rest returns the start of a character that never came whole.
func (c *Cleaner) Rest() []byte {
	if bytes.HasPrefix(c.pending, []byte("\x1b")) && !c.KeepEscapes {
		return nil
	}
	return c.pending
}

// control handles the control character or sequence that p starts with, and
// returns its size: 0 if it is unfinished.
func (c *Cleaner) control(text, p []byte) (_ []byte, size int) {
	size = 1
	switch p[0] {
	case '\n':
		c.midLine, c.returned = false, false
		return append(text, '\n'), size
	case '\r':
		c.returned = true
		return text, size
	case '\x1b':
		if size = escapeSize(p); size == 0 && len(p) < unfinishedLimit {
			return text, 0
		}
		size = max(size, 1)
	case '\b':
		if last, width := utf8.DecodeLastRune(text); !c.KeepEscapes && last != '\n' {
			text = text[:len(text)-width]
		}
	case '\a':
	default:
		return append(c.resume(text), p[0]), size
	}
	if c.KeepEscapes {
		text = append(text, p[:size]...)
	}
	return text, size
}

// escapeSize measures the ECMA-48 sequence that p starts with: 0 if it is
// unfinished, and 1 if it is broken. A regexp takes ten times as long.
func escapeSize(p []byte) int {
	at, lowestFinal := 1, byte('0')
	skip := func(low, high byte) {
		for at < len(p) && p[at] >= low && p[at] <= high {
			at++
		}
	}
	if len(p) > 1 {
		switch p[1] {
		case ']', 'P', 'X', '^', '_':
			return stringSize(p)
		case '[':
			at, lowestFinal = 2, '@'
			skip('0', '?')
		}
	}
	switch skip(' ', '/'); {
	case at == len(p):
		return 0
	case p[at] >= lowestFinal && p[at] <= '~':
		return at + 1
	}
	return 1
}

// stringSize takes a line end as breaking the sequence, so that a stray one cannot swallow the output.
func stringSize(p []byte) int {
	switch end := 2 + bytes.IndexAny(p[2:], "\a\x1b\n"); {
	case end < 2, string(p[end:]) == "\x1b":
		return 0
	case p[end] == '\a':
		return end + 1
	case p[end] == '\x1b' && p[end+1] == '\\':
		return end + 2
	}
	return 1
}

func (c *Cleaner) resume(text []byte) []byte {
	if c.returned && c.midLine {
		text = append(text, '\n')
	}
	c.returned = false
	return text
}

// wholeRunes is the length of p without a last character that is cut short.
func wholeRunes(p []byte) int {
	for at := len(p) - 1; at >= max(0, len(p)-utf8.UTFMax); at-- {
		if utf8.RuneStart(p[at]) {
			if !utf8.FullRune(p[at:]) {
				return at
			}
			break
		}
	}
	return len(p)
}
