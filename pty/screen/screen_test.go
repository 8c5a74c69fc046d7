package screen

import (
	"bytes"
	"fmt"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func fed(cols, rows int, output string) *Screen {
	s := New(cols, rows)
	s.Feed([]byte(output))
	return s
}

func shown(s *Screen) string { return strings.Join(s.Frame(0).Lines(), "\n") }

func TestQueriesAreAnsweredAndNotRelayed(t *testing.T) {
	for query, want := range map[string]string{
		"\x1b[6n": "\x1b[1;2R", "\x1b[5n": "\x1b[0n", "\x1b[c": "\x1b[?1;2c", "\x1b[>c": "\x1b[>0;276;0c",
		"\x1b[18t": "\x1b[8;5;20t", "\x1b[?7$p": "\x1b[?7;1$y", "\x1b[?9999$p": "\x1b[?9999;0$y",
		"\x1b]11;?\x07":       "\x1b]11;rgb:1212/1515/1b1b\x1b\\",
		"\x1b]4;196;?\x1b\\":  "\x1b]4;196;rgb:ffff/0000/0000\x1b\\",
		"\x1bP$qr\x1b\\":      "\x1bP1$r1;5r\x1b\\",
		"\x1b]52;c;?\x07":     "",
		"\x1b[21t":            "",
		"\x1bP+q544e\x1b\\":   "",
		"\x1b[1\x1b[5n\x1b\\": "\x1b[0n",
	} {
		for cut := range len(query) {
			s := fed(20, 5, "")
			first, early := s.Feed([]byte("a" + query[:cut]))
			second, late := s.Feed([]byte(query[cut:] + "b"))
			assert.Equal(t, want, string(early)+string(late), "%q cut at %d", query, cut)
			assert.Regexp(t, `^a(\x1b\[1)?(\x1b\\)+b$`, string(first)+string(second), "%q cut at %d", query, cut)
		}
	}
}

// The second byte of ✳ is also the 8-bit string terminator.
func TestTitle(t *testing.T) {
	s := fed(20, 2, "\x1b]0;✳ work\x07\x1b[22t\x1b]2;vim\x1b\\")
	assert.Equal(t, "vim", s.Title())
	s.Feed([]byte("\x1b[23t"))
	assert.Equal(t, "✳ work", s.Title())
	assert.Equal(t, "\n", shown(s))
}

func TestFrame(t *testing.T) {
	s := fed(12, 2, "old\r\n漢 \x1b[7mone\x1b[1m!\x1b[m \r\n\x1b[31mred")
	frame := s.Frame(0)
	assert.Equal(t, []string{"漢 one!", "red"}, frame.Lines())
	assert.Equal(t, []Span{{Row: 0, Col: 3, Length: 4, Text: "one!"}}, frame.Highlights())
	assert.Equal(t, "\x1b[0;31mred\x1b[0m", frame.ColoredLines()[1])
	assert.Equal(t, Cursor{Row: 1, Col: 3, Visible: true}, frame.Cursor)

	back := s.Frame(99)
	assert.Equal(t, []string{"old", "漢 one!"}, back.Lines())
	assert.False(t, back.Cursor.Visible)
}

func TestFind(t *testing.T) {
	s := fed(10, 3, "needle\r\n漢字 a needle   \r\n>>> ")
	find := func(scope Scope, pattern string) []Span {
		hits, _ := s.Text(scope).Find(regexp.MustCompile("(?m)"+pattern), 5)
		return hits
	}
	assert.Equal(t, []Span{{0, 7, 6, "needle"}}, find(Visible, "needle$"), "a match runs over a wrapped row")
	assert.Equal(t, []Span{{-1, 0, 6, "needle"}}, find(History, "needle"))
	assert.Equal(t, []Span{{2, 0, 4, ">>> "}}, find(Everything, "^>>> $"), "spaces before the cursor count")
	hits, total := s.Text(Everything).Find(regexp.MustCompile("e*"), 1)
	assert.Equal(t, []Span{{-1, 1, 2, "ee"}}, hits)
	assert.Equal(t, 4, total)
}

func TestFindAgreesWithAListOfAllMatches(t *testing.T) {
	text := fed(10, 3, "aab a\r\n漢字 ab baa\r\nba").Text(Everything)
	for _, source := range []string{".", "a*", "a*?", `\ba`, "(?m)^.|$", "|b", "(?s).+", "a$", "z"} {
		pattern := regexp.MustCompile(source)
		var want []Span
		for _, match := range pattern.FindAllIndex(text.bytes, -1) {
			if match[0] < match[1] {
				want = append(want, text.span(match[0], match[1]))
			}
		}
		hits, total := text.Find(pattern, 5)
		assert.Equal(t, want[:min(5, len(want))], hits, source)
		assert.Equal(t, len(want), total, source)
	}
}

func TestJoinerSkipsTheRestOfALongString(t *testing.T) {
	s := fed(20, 2, "a\x1b]52;c;"+strings.Repeat("Q", 2*maxSequence))
	joiner := fed(20, 2, string(s.Redraw()))
	relay, _ := s.Feed([]byte("QQQ\x07b"))
	joiner.Feed(relay)
	assert.Equal(t, "ab\n", shown(joiner))
}

func heapInUse() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestEndlessOutputTakesBoundedMemory(t *testing.T) {
	for name, piece := range map[string]func(int) string{
		"lines":      func(i int) string { return fmt.Sprintf("\x1b[38;5;%dmline\r\n", i%256) },
		"title":      func(i int) string { return map[bool]string{true: "\x1b]2;"}[i == 0] + strings.Repeat("t", 50) },
		"parameters": func(i int) string { return map[bool]string{true: "\x1b["}[i == 0] + strings.Repeat("1;", 20) },
		"titles":     func(int) string { return "\x1b]2;a title\x07\x1b[22t" },
		"marks":      func(int) string { return " \b\x1b[C" + strings.Repeat("\u0301", 3) },
		"clusters":   func(i int) string { return "\r" + string([]rune{0x4e00 + rune(i%20000), 0x300 + rune(i/20000)}) },
	} {
		s, before := New(40, 10), heapInUse()
		for i := range 60_000 {
			s.Feed([]byte(piece(i)))
		}
		assert.Less(t, heapInUse()-before, 1<<20, name)
		runtime.KeepAlive(s)
	}
}

func TestSweepKeepsClustersInUse(t *testing.T) {
	s := fed(10, 2, "e\u0301\r\n")
	for i := range rune(2 * minClusterLimit) {
		s.Feed([]byte("\r" + string(0x4e00+i) + "\u0302"))
	}
	assert.Equal(t, "e\u0301\n"+string(rune(0x4e00+2*minClusterLimit-1))+"\u0302", shown(s))
}

// checkAnyOutput plays bytes whole and in pieces. A NUL resizes, by the two bytes after it.
func checkAnyOutput(t require.TestingT, data []byte) {
	whole, pieces, viewer := New(9, 4), New(9, 4), New(9, 4)
	for part := range bytes.SplitSeq(data, []byte{0}) {
		if len(part) >= 2 {
			for _, s := range []*Screen{whole, pieces, viewer} {
				s.Resize(int(part[0]%20), int(part[1]%8))
			}
			part = part[2:]
		}
		whole.Feed(part)
		for i := range part {
			pieces.Feed(part[i : i+1])
		}
		viewer.Feed(whole.Redraw())
		whole.Text(Everything).Find(regexp.MustCompile("."), 9)
		whole.Frame(1).Highlights()
	}
	require.Equal(t, describe(whole), describe(pieces))
	require.Equal(t, shown(whole), shown(viewer))
}

func TestAnyOutput(t *testing.T) {
	piece := rapid.OneOf(
		rapid.StringMatching(`\x1b\[[?]?([0-9]{0,2}|1049|99999999999999999999)([;:][0-9]?)?[@A-MPSTXZbdhlmnrsu]`),
		rapid.StringMatching(`[a漢😀\x{301}\r\n\t\x08]{1,12}`),
		rapid.StringMatching(`\x1b[78DEMc\]P\\]|\x00[a-z]{2}`),
		rapid.Map(rapid.SliceOfN(rapid.Byte(), 1, 3), func(b []byte) string { return string(b) }),
	)
	rapid.Check(t, func(t *rapid.T) {
		checkAnyOutput(t, []byte(strings.Join(rapid.SliceOfN(piece, 20, 80).Draw(t, "output"), "")))
	})
}

func FuzzAnyOutput(f *testing.F) {
	f.Add([]byte("\x09\x04漢字e\u0301\x1b[2;3r\x1b[?1049h\x1b[3@\x1b[4h\x1b[?6;7l\x00\x05\x02\x1b]0;t\x07\x1b[41m\x1b[2P\x1b7\x1bM"))
	f.Fuzz(func(t *testing.T, data []byte) { checkAnyOutput(t, data) })
}

func BenchmarkFeed(b *testing.B) {
	for name, line := range map[string]string{
		"text":   "The quick brown fox jumps over the lazy dog, and then it rests a while.\r\n",
		"yes":    "y\r\n",
		"colour": "drwxr-xr-x 2 root root 4096 Jan  2 \x1b[01;34mfolder\x1b[0m \x1b[38;5;208marchive.tar\x1b[0m\r\n",
		"wide":   "漢字かな交じり文と Ελληνικά и кириллица\r\n",
	} {
		b.Run(name, func(b *testing.B) {
			s, output := New(80, 24), bytes.Repeat([]byte(line), 64<<10/len(line))
			b.SetBytes(int64(len(output)))
			for b.Loop() {
				s.Feed(output)
			}
		})
	}
}
