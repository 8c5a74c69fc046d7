package shell

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// The grammar of a sequence, and of all that could still become one.
var (
	escape     = regexp.MustCompile(`^\x1b(?:\[[0-?]*[ -/]*[@-~]|[\]PX^_][^\a\x1b\n]*(?:\a|\x1b\\)|[ -/]+[0-~]|[0-OQ-WYZ\\` + "`" + `-~])`)
	unfinished = regexp.MustCompile(`^\x1b(?:\[[0-?]*[ -/]*|[\]PX^_][^\a\x1b\n]*\x1b?|[ -/]*)$`)
)

func FuzzEscapeSize(f *testing.F) {
	for _, seed := range []string{"", "[", "[1;2 qx", "[1\n", "[ 1", "(B", "( ", "7", "\x1b", "]0;t\a", "P\xff\x1b\\", "]a\x1b", "]a\x1b[", "_\n", "é"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, rest string) {
		p, size := []byte("\x1b"+rest), 1
		if match := escape.Find(p); match != nil {
			size = len(match)
		} else if unfinished.Match(p) {
			size = 0
		}
		require.Equal(t, size, escapeSize(p))
	})
}

// framed gives what a session makes of output: the ends of its job, and the job's text.
func framed(output []byte, pieceSize int) (statuses []int, text string) {
	job := &Job{ID: 5, Output: &Capture{}}
	s := NewSession(Config{Nonce: "N", Past: &Past{Jobs: []*Job{job}}, Listener: Listener{
		Started: func(int64, int64) {},
		Ended:   func(_ int64, status int) { statuses = append(statuses, status) },
	}})
	framer := s.newFramer(func([]byte) {})
	s.echo.replay(true)
	for piece := range slices.Chunk(output, pieceSize) {
		framer.feed(0, piece)
	}
	captured, _ := job.Output.Since(0)
	return statuses, cleaned(string(captured))
}

// In the seeds, < stands for the start of a marker.
func FuzzFraming(f *testing.F) {
	f.Add(" . '/x'\r\n<A\a$ <P;bash\a"+commandLoader+"\r\n<S;5\a\x1b[1mé\b\r\n<E;5;7\a<B;7\a", uint8(2))
	f.Add("<J\a[1]+  Running   a(b &\r\n<S;5\a[1]+  Done   a(b\r\nx\r\n% <P;zsh\a<S;6\a<B;1\a", uint8(0))
	f.Fuzz(func(t *testing.T, stream string, pieceSize uint8) {
		output := []byte(strings.ReplaceAll(stream, "<", string(markerPrefix("N"))))
		wholeStatuses, wholeText := framed(output, len(output)+1)
		statuses, text := framed(output, int(pieceSize)+1)
		require.Equal(t, wholeStatuses, statuses)
		if !strings.Contains(stream, ";J") && !strings.Contains(stream, "<J") { // A notice is found only if it comes whole.
			require.Equal(t, wholeText, text)
		}
	})
}
