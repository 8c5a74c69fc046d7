package shell

import (
	"bytes"
	"strconv"
	"strings"
)

// A marker is an OSC sequence that the shell prints: ESC ] 7770;NONCE;KIND;A;B BEL.
// The nonce keeps another terminal's markers, in a file or a nested session, inert.
const (
	markerCode    = "7770;"
	markerBodyMax = 64
)

type markerKind string

const (
	markArmed  markerKind = "A" // The hooks are in place.
	markJobs   markerKind = "J" // The job table follows.
	markStart  markerKind = "S" // id
	markEnd    markerKind = "E" // id;status. An interrupt skips it in some shells.
	markBack   markerKind = "B" // status. The prompt is about to be drawn.
	markPrompt markerKind = "P" // dialect. The prompt is drawn.
)

type marker struct {
	kind    markerKind
	id      int64
	status  int
	dialect dialect
	// rest is the number of bytes that follow the marker in what was scanned.
	rest int
}

// parseMarker refuses what only resembles a marker, such as a printed $PS1.
func parseMarker(body string) (m marker, ok bool) {
	kind, arguments, _ := strings.Cut(body, ";")
	first, second, _ := strings.Cut(arguments, ";")
	var idErr, statusErr error
	switch m.kind = markerKind(kind); m.kind {
	case markArmed, markJobs:
	case markStart:
		m.id, idErr = strconv.ParseInt(first, 10, 64)
	case markEnd:
		m.id, idErr = strconv.ParseInt(first, 10, 64)
		m.status, statusErr = strconv.Atoi(second)
	case markBack:
		m.status, statusErr = strconv.Atoi(first)
	case markPrompt:
		m.dialect = dialect(first)
		return m, m.dialect == posix || m.dialect == bash || m.dialect == zsh || m.dialect == fish
	default:
		return m, false
	}
	return m, idErr == nil && statusErr == nil
}

// scanner splits output into text and markers, wherever its pieces were cut.
type scanner struct {
	prefix  []byte
	partial []byte
	text    func([]byte)
	marker  func(marker)
}

func markerPrefix(nonce string) []byte { return []byte("\x1b]" + markerCode + nonce + ";") }

func (s *scanner) scan(p []byte) {
	if len(s.partial) > 0 {
		p, s.partial = append(s.partial, p...), nil
	}
	for {
		at := bytes.Index(p, s.prefix)
		if at < 0 {
			s.keepFrom(p, s.possibleStart(p))
			return
		}
		bodyAt := at + len(s.prefix)
		length := bytes.IndexByte(p[bodyAt:min(len(p), bodyAt+markerBodyMax)], '\a')
		switch {
		case length >= 0:
			s.emit(p[:at])
			m, ok := parseMarker(string(p[bodyAt : bodyAt+length]))
			if p = p[bodyAt+length+1:]; ok {
				m.rest = len(p)
				s.marker(m)
			}
		case len(p)-bodyAt < markerBodyMax:
			s.keepFrom(p, at)
			return
		default:
			s.emit(p[:bodyAt])
			p = p[bodyAt:]
		}
	}
}

// possibleStart is where the tail of p begins to look like a marker, or len(p).
func (s *scanner) possibleStart(p []byte) int {
	from := max(0, len(p)-len(s.prefix))
	if at := bytes.LastIndexByte(p[from:], s.prefix[0]); at >= 0 && bytes.HasPrefix(s.prefix, p[from+at:]) {
		return from + at
	}
	return len(p)
}

func (s *scanner) keepFrom(p []byte, at int) {
	s.emit(p[:at])
	s.partial = append(s.partial, p[at:]...)
}

func (s *scanner) emit(text []byte) {
	if len(text) > 0 {
		s.text(text)
	}
}
