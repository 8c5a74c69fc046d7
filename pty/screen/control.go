package screen

import (
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/ansi/parser"
)

// A sequence is known by its final byte plus these prefixes and intermediates.
const (
	private   = '?' << parser.PrefixShift
	secondary = '>' << parser.PrefixShift
	tertiary  = '=' << parser.PrefixShift
	space     = ' ' << parser.IntermedShift
	bang      = '!' << parser.IntermedShift
	hash      = '#' << parser.IntermedShift
	dollar    = '$' << parser.IntermedShift
	plus      = '+' << parser.IntermedShift
)

const maxTitleStack = 10

func (s *Screen) control(b byte) {
	s.lastPrinted = 0
	switch b {
	case ansi.CR:
		s.active.x = 0
	case ansi.LF, ansi.VT, ansi.FF:
		s.lineFeed()
	case ansi.BS:
		s.backspace()
	case ansi.HT:
		s.tab(1)
	case ansi.SO:
		s.charsets.current = 1
	case ansi.SI:
		s.charsets.current = 0
	}
}

func (s *Screen) escape(cmd ansi.Cmd) {
	s.lastPrinted = 0
	if slot := strings.IndexByte("()*+", cmd.Intermediate()); slot >= 0 {
		s.charsets.lineDrawing[slot] = cmd.Final() == '0'
		return
	}
	switch cmd {
	case '7':
		s.saveCursor()
	case '8':
		s.restoreCursor()
	case 'D':
		s.settle()
		s.index()
	case 'E':
		s.active.x = 0
		s.index()
	case 'M':
		s.reverseIndex()
	case 'H':
		s.setTab(true)
	case '=', '>':
		s.modes.set(appKeypad, cmd == '=')
	case 'n', 'o':
		s.charsets.current = 2 + int(cmd-'n')
	case 'c':
		s.reset()
	case hash | '8':
		s.fillWithE()
	}
}

func (s *Screen) csi(cmd ansi.Cmd, params ansi.Params) {
	switch cmd {
	case 'm':
		s.pen.apply(params)
	case 'b':
		s.repeat(count(params, 0))
	case 'h', 'l', private | 'h', private | 'l':
		for i := range params {
			s.setMode(modeNumber(cmd, param(params, i)), cmd.Final() == 'h')
		}
	case bang | 'p':
		s.softReset()
	case space | 'q':
		s.cursorShape = param(params, 0)
	case 't':
		s.window(param(params, 0))
	default:
		if !s.moveCursor(cmd, params) && !s.edit(cmd, params) {
			s.query(cmd, param(params, 0))
		}
	}
	s.lastPrinted = 0
}

func param(params ansi.Params, i int) int {
	value, _, _ := params.Param(i, 0)
	return value
}

// count reads a parameter for which 0 and nothing both mean 1.
func count(params ansi.Params, i int) int { return max(1, param(params, i)) }

func (s *Screen) osc(payload string) {
	s.lastPrinted = 0
	switch command, text, _ := strings.Cut(payload, ";"); command {
	case "0", "2":
		s.title = strings.ToValidUTF8(text, "")
	default:
		s.queryOSC(command, text)
	}
}

// window is XTWINOPS.
func (s *Screen) window(operation int) {
	switch last := len(s.titleStack) - 1; {
	case operation == 22:
		s.titleStack = append(s.titleStack[max(0, last+2-maxTitleStack):], s.title)
	case operation == 23 && last >= 0:
		s.title, s.titleStack = s.titleStack[last], s.titleStack[:last]
	default:
		s.queryWindow(operation)
	}
}
