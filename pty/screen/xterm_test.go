package screen

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// script is output and resizes, played on a Screen and on xterm.js.
type script struct {
	Cols  int    `json:"cols"`
	Rows  int    `json:"rows"`
	Steps []step `json:"steps"`
}

type step struct {
	Output []byte `json:"output,omitempty"`
	Cols   int    `json:"cols,omitempty"`
	Rows   int    `json:"rows,omitempty"`
}

func (s script) String() string {
	text := fmt.Sprintf("%dx%d", s.Cols, s.Rows)
	for _, step := range s.Steps[max(0, len(s.Steps)-40):] {
		if text += fmt.Sprintf(" %.300q", step.Output); step.Cols > 0 {
			text += fmt.Sprintf(" resize %dx%d", step.Cols, step.Rows)
		}
	}
	return text
}

func colorNumber(c Color) int {
	switch c.kind {
	case defaultColor:
		return -1
	case rgbColor:
		return int(c.r)<<16 | int(c.g)<<8 | int(c.b)
	default:
		return int(c.r)
	}
}

// describe gives every cell, wrap, the cursor and the modes, as testdata/xterm.mjs does.
func describe(s *Screen) (state []string) {
	g := s.active
	for y := -g.history(); y < s.rows; y++ {
		text, style := []byte("|"), Style{}
		if g.row(y).continues && y > -g.history() {
			text[0] = '+'
		}
		for x := range s.cols {
			c := g.row(y).at(x)
			if c.style != style {
				style = c.style
				text = fmt.Appendf(text, "{%d,%d,%d}", style.Attrs, colorNumber(style.Fg), colorNumber(style.Bg))
			}
			text = s.appendText(text, c)
		}
		state = append(state, strings.TrimRight(string(text), " "))
	}
	m := s.modes
	return append(state, fmt.Sprintf("cursor %d,%d alternate %t", g.x, g.y, s.Alternate()),
		fmt.Sprint(m.has(appCursor), m.has(appKeypad), m.has(bracketedPaste), m.has(insertMode),
			m.has(originMode), m.has(autoWrap), m.has(focusEvents), m.TracksMouse()))
}

// requireSameAsXterm plays the scripts on a Screen, and on xterm.js through the
// Screen's relay. Both must agree after each step, and so must an xterm.js that
// is given only the Redraw; none may answer a query.
func requireSameAsXterm(t *testing.T, scripts []script) {
	var played []script
	var want [][][]string
	for _, original := range scripts {
		s := New(original.Cols, original.Rows)
		viewer := script{Cols: s.cols, Rows: s.rows}
		joiner := viewer
		var states [][]string
		for _, next := range original.Steps {
			relay, _ := s.Feed(next.Output)
			if next.Cols > 0 {
				s.Resize(next.Cols, next.Rows)
			}
			viewer.Steps = append(viewer.Steps, step{bytes.Clone(relay), next.Cols, next.Rows})
			joiner.Steps = append(joiner.Steps, step{[]byte("\x1bc"), s.cols, s.rows}, step{Output: s.Redraw()})
			states = append(states, describe(s))
		}
		played, want = append(played, viewer, joiner), append(want, states)
	}
	got := playOnXterm(t, played)
	for i, original := range scripts {
		for n, state := range want[i] {
			original.Steps = scripts[i].Steps[:n+1]
			require.Equal(t, got[2*i][n], state, "after %s", original)
			require.Equal(t, got[2*i+1][2*n+1], state, "redrawn after %s", original)
		}
	}
}

func playOnXterm(t *testing.T, scripts []script) (states [][][]string) {
	input, err := json.Marshal(scripts)
	require.NoError(t, err)
	node := exec.Command("node", "testdata/xterm.mjs")
	node.Stdin, node.Stderr = bytes.NewReader(input), os.Stderr
	output, err := node.Output()
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(output, &states))
	return states
}

func randomScripts(seed uint64, n int, pieces []string, resizes bool) (scripts []script) {
	random := rand.New(rand.NewPCG(seed, 0))
	for range n {
		next := script{Cols: 6 + random.IntN(12), Rows: 3 + random.IntN(5)}
		for range 25 {
			piece := pieces[random.IntN(len(pieces))]
			for strings.Contains(piece, "#") {
				piece = strings.Replace(piece, "#", fmt.Sprint(random.IntN(9)), 1)
			}
			next.Steps = append(next.Steps, step{Output: []byte(piece)})
			if resizes && random.IntN(4) == 0 {
				next.Steps = append(next.Steps, step{Cols: 6 + random.IntN(12), Rows: 3 + random.IntN(5)})
			}
		}
		scripts = append(scripts, next)
	}
	return scripts
}

func TestRandomSequencesAsXterm(t *testing.T) {
	pieces := strings.Split(strings.ReplaceAll(
		"abc|a long run of plain text|x|Ωmega|e\u0301|\r|\n|\r\n|\r\n|\b|\t|^[#A|^[#B|^[#C|^[#D|^[#E|^[#F|^[#G|^[#;#H|^[#d|^[#I|^[#Z|"+
			"^[J|^[4G^[1J|^[2J|^[3J|^[K|^[1K|^[2K|^[#X|^[#@|^[#P|^[#L|^[#M|^[#;#r|^[r|z^[#b|^D|^E|^M|^H|^[g|^7^[#;#Hs^8|"+
			"^[m|^[3#m|^[4#m|^[9#;1m|^[38;5;1#m|^[48;2;#;#;#m|^[38:2::#:#:#m|^[#m|^[2#m|^(0lqk^(B|^)0\x0ex\x0f|"+
			"^[4h|^[4l|^[?7l|^[?7h|^[?1h|^=|^>|^[?2004h|^[?1002h|^[?1002l|^[?1049hfull^[#;#r\n^[?1049l|^[!p|^c|"+
			"^[6n|^[c|^]11;?\x07|^P$qm^\\|^[?2004$p|^]2;title\x07|\xff", "^", "\x1b"), "|")
	requireSameAsXterm(t, randomScripts(1, 150, pieces, false))
}

func TestWideCharactersAsXterm(t *testing.T) {
	pieces := []string{"漢字", "a", "😀", "한글 text", "か\u3099", "ที่", "हिन्दी", "🇫🇷", "\r\n", "\r", "\x1b[#G", "\x1b[K", "\x1b[#P", "\x1b[#X", "\x1b[A"}
	requireSameAsXterm(t, randomScripts(2, 60, pieces, false))
}

func TestReflowAsXterm(t *testing.T) {
	pieces := []string{"short\r\n", "\r\n", "one-line-that-runs-over-several-rows\r\n", "漢字かな交じり文はwide\r\n", "\x1b[31mred-red-red\x1b[m-plain\r\n"}
	requireSameAsXterm(t, randomScripts(3, 60, pieces, true))
}
