package shell

import (
	"bytes"
	"regexp"
	"unicode/utf8"
)

// unfinishedLimit bounds the wait for the end of an escape sequence.
const unfinishedLimit = 4 << 10

var (
	// A string sequence also ends at a line end, so that a stray one cannot swallow the output.
	escape = regexp.MustCompile(`^\x1b(?:\[[0-?]*[ -/]*[@-~]|[\]PX^_][^\a\x1b\n]*(?:\a|\x1b\\)|[ -/]+[0-~]|[0-OQ-WYZ\\` + "`" + `-~])`)
	// unfinished matches all that could still become an escape.
	unfinished = regexp.MustCompile(`^\x1b(?:\[[0-?]*[ -/]*|[\]PX^_][^\a\x1b\n]*\x1b?|[ -/]*)$`)
)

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
	for whole := wholeRunes(p); ; {
		plain := 0
		for plain < whole && (p[plain] >= ' ' || p[plain] == '\t') {
			plain++
		}
		if plain > 0 {
			text = append(c.resume(text), p[:plain]...)
			c.midLine = true
		}
		size := 0
		if plain < whole {
			text, size = c.control(text, p[plain:])
		}
		p, whole = p[plain+size:], whole-plain-size
		if size == 0 {
			c.pending = bytes.Clone(p)
			return text
		}
	}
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
		if match := escape.FindIndex(p); match != nil {
			size = match[1]
		} else if len(p) < unfinishedLimit && unfinished.Match(p) {
			return text, 0
		}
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
