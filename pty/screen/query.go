package screen

import (
	"fmt"
	"image/color"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// maxAnswers bounds the answers to one piece of output, such as a binary file.
const maxAnswers = 16 << 10

// The size of a cell in pixels, for programs that ask.
const cellWidth, cellHeight = 8, 17

// answer replies to the current sequence, which viewers then do not get.
func (s *Screen) answer(format string, args ...any) {
	s.withhold()
	if len(s.stream.answers) < maxAnswers {
		s.stream.answers = fmt.Appendf(s.stream.answers, format, args...)
	}
}

// withhold leaves a query unanswered, by viewers too.
func (s *Screen) withhold() { s.stream.asked = true }

func (s *Screen) query(cmd ansi.Cmd, n int) {
	g := s.active
	row, col := g.y-s.originRow()+1, min(g.x+1, s.cols)
	switch {
	case cmd == 'c' && n == 0:
		s.answer("\x1b[?1;2c")
	case cmd == secondary|'c' && n == 0:
		s.answer("\x1b[>0;276;0c")
	case cmd == 'n' && n == 5:
		s.answer("\x1b[0n")
	case cmd == 'n' && n == 6:
		s.answer("\x1b[%d;%dR", row, col)
	case cmd == private|'n' && n == 6:
		s.answer("\x1b[?%d;%dR", row, col)
	case cmd == secondary|'q':
		s.answer("\x1bP>|troupe\x1b\\")
	case cmd == dollar|'p':
		s.answer("\x1b[%d;%d$y", n, s.modeReport(-n))
	case cmd == private|dollar|'p':
		s.answer("\x1b[?%d;%d$y", n, s.modeReport(n))
	case cmd == private|'n', cmd == private|'u', cmd == private|'m', cmd == private|'S', cmd == tertiary|'c':
		s.withhold()
	}
}

// modeReport is DECRPM's value: unknown, set or reset.
func (s *Screen) modeReport(number int) int {
	switch on, known := s.modeState(number); {
	case !known:
		return 0
	case on:
		return 1
	default:
		return 2
	}
}

func (s *Screen) queryWindow(operation int) {
	switch operation {
	case 14:
		s.answer("\x1b[4;%d;%dt", s.rows*cellHeight, s.cols*cellWidth)
	case 16:
		s.answer("\x1b[6;%d;%dt", cellHeight, cellWidth)
	case 18:
		s.answer("\x1b[8;%d;%dt", s.rows, s.cols)
	case 11, 13, 15, 19, 20, 21: // reporting the title would let output type commands
		s.withhold()
	}
}

func (s *Screen) queryOSC(command, text string) {
	if text != "?" && !strings.HasSuffix(text, ";?") {
		return
	}
	switch command {
	case "10", "12":
		s.answerColor(command, Foreground)
	case "11":
		s.answerColor(command, Background)
	case "4":
		s.withhold()
		for fields := strings.Split(text, ";"); len(fields) >= 2; fields = fields[2:] {
			if index, err := strconv.ParseUint(fields[0], 10, 8); err == nil && fields[1] == "?" {
				s.answerColor("4;"+fields[0], paletteColor(uint8(index)))
			}
		}
	default: // among these is reading a viewer's clipboard
		s.withhold()
	}
}

func (s *Screen) answerColor(name string, c color.RGBA) {
	r, g, b, _ := c.RGBA()
	s.answer("\x1b]%s;rgb:%04x/%04x/%04x\x1b\\", name, r, g, b)
}

func (s *Screen) dcs(cmd ansi.Cmd, payload string) {
	switch cmd {
	case dollar | 'q':
		s.querySetting(payload)
	case plus | 'q': // XTGETTCAP
		s.withhold()
	}
}

// querySetting is DECRQSS.
func (s *Screen) querySetting(name string) {
	switch name {
	case "m":
		s.answer("\x1bP1$r%s\x1b\\", s.pen.appendSGR(nil)[len("\x1b["):])
	case "r":
		s.answer("\x1bP1$r%d;%dr\x1b\\", s.active.top+1, s.active.bottom+1)
	case " q":
		s.answer("\x1bP1$r%d q\x1b\\", s.cursorShape)
	default:
		s.answer("\x1bP0$r\x1b\\")
	}
}
