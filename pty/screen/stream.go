package screen

import (
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/ansi/parser"
)

// maxSequence bounds what is kept of one escape sequence. A longer one (an
// image, a clipboard) is passed on to viewers and is not a title or a query.
const maxSequence = 4096

// stream is the state of reading output that arrives cut at any byte.
type stream struct {
	held     []byte // an unfinished sequence or character, not yet passed on
	overlong bool   // the start of the unfinished sequence was passed on
	payload  []byte // the text of the current OSC or DCS
	asked    bool   // the sequence just dispatched was a query
	answers  []byte
}

func (s *Screen) newParser() *ansi.Parser {
	p := new(ansi.Parser)
	p.SetParamsSize(parser.MaxParamsSize)
	p.SetDataSize(1) // payloads are collected here: see advance
	p.SetHandler(ansi.Handler{
		Execute:   s.control,
		HandleEsc: s.escape,
		HandleCsi: s.csi,
		HandleOsc: func(int, []byte) { s.osc(string(s.stream.payload)) },
		HandleDcs: func(cmd ansi.Cmd, _ ansi.Params, _ []byte) { s.dcs(cmd, string(s.stream.payload)) },
	})
	return p
}

// Feed draws a program's output. It returns the answers to the queries in it,
// and the output as other terminals should get it: without those queries, lest
// they answer too, and ending between sequences, so that a Redraw can precede
// the next part. Relay may share memory with output.
func (s *Screen) Feed(output []byte) (relay, answers []byte) {
	data, i := output, 0
	if held := s.stream.held; len(held) > 0 {
		data = append(held, output...)
		if !s.atGround() {
			i = len(held)
		}
	}
	copied, start := 0, 0 // data[:copied] is in relay; the current sequence began at start
	for i < len(data) {
		if s.atGround() {
			if i += s.text(data[i:]); i == len(data) || data[i] != ansi.ESC {
				break
			}
		}
		b := data[i]
		if !s.advance(b) {
			continue
		}
		i++
		if s.stream.asked {
			// ST does nothing, but ends an open sequence as the query's ESC did.
			relay = append(append(relay, data[copied:start]...), "\x1b\\"...)
			copied, s.stream.asked = i, false
			if b == ansi.ESC {
				copied--
			}
		}
		if b == ansi.ESC {
			start, s.stream.overlong = i-1, false
		}
	}
	end := s.hold(data, i, start)
	answers, s.stream.answers = s.stream.answers, nil
	if relay == nil {
		return data[:end], answers
	}
	return append(relay, data[copied:end]...), answers
}

// hold keeps the unfinished end of data for the next Feed, and returns where it begins.
func (s *Screen) hold(data []byte, parsed, sequenceStart int) int {
	end := parsed
	if !s.atGround() {
		s.stream.overlong = s.stream.overlong || len(data)-sequenceStart > maxSequence
		if !s.stream.overlong {
			end = sequenceStart
		}
	}
	s.stream.held = append([]byte(nil), data[end:]...)
	return end
}

func (s *Screen) atGround() bool { return s.parser.State() == parser.GroundState }

// text handles the characters and controls up to an ESC or an unfinished
// character, and returns how many bytes they took.
func (s *Screen) text(data []byte) int {
	i := 0
	for i < len(data) {
		switch b := data[i]; {
		case isPrintableASCII(b):
			from := i
			for i++; i < len(data) && isPrintableASCII(data[i]); {
				i++
			}
			s.printASCII(data[from:i])
		case b == ansi.ESC:
			return i
		case b < utf8.RuneSelf:
			s.control(b)
			i++
		default:
			r, size := utf8.DecodeRune(data[i:])
			if size == 1 && !utf8.FullRune(data[i:]) {
				return i
			}
			if size > 1 && r >= 0xa0 { // invalid bytes and C1 controls show nothing
				s.print(r)
			}
			i += size
		}
	}
	return i
}

func isPrintableASCII(b byte) bool { return b-' ' < ansi.DEL-' ' }

// advance gives one byte of a sequence to the parser. It reports false when the
// byte broke the sequence off and is to be read as text. The parser takes bytes
// past ASCII for 8-bit controls, which in UTF-8 they are not, so it sees none.
func (s *Screen) advance(b byte) bool {
	state := s.parser.State()
	switch {
	case isStringState(state) && b >= ' ':
		if len(s.stream.payload) < maxSequence {
			s.stream.payload = append(s.stream.payload, b)
		}
	case b >= utf8.RuneSelf:
		s.parser.Reset()
		return false
	default:
		if s.parser.Advance(b) == parser.StartAction {
			s.stream.payload = s.stream.payload[:0]
		}
	}
	return true
}

func isStringState(state parser.State) bool {
	const states = 1<<parser.OscStringState | 1<<parser.DcsStringState |
		1<<parser.SosStringState | 1<<parser.PmStringState | 1<<parser.ApcStringState
	return states>>state&1 != 0
}
