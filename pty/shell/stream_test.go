package shell

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// cutUp draws a stream made of fragments, and the same stream cut at any places.
func cutUp(t *rapid.T, fragments ...string) (whole string, pieces []string) {
	whole = strings.Join(rapid.SliceOf(rapid.SampledFrom(fragments)).Draw(t, "stream"), "")
	for rest := whole; rest != ""; {
		n := rapid.IntRange(1, len(rest)).Draw(t, "cut")
		pieces, rest = append(pieces, rest[:n]), rest[n:]
	}
	return whole, pieces
}

func scanned(pieces ...string) string {
	var events strings.Builder
	s := scanner{
		prefix: markerPrefix("N"),
		text:   func(p []byte) { events.Write(p) },
		marker: func(m marker) { fmt.Fprintf(&events, "<%s %d %d>", m.kind, m.id, m.status) },
	}
	for _, piece := range pieces {
		s.scan([]byte(piece))
	}
	return events.String()
}

func TestOnlyWellFormedMarkersWithTheNonceCount(t *testing.T) {
	assert.Equal(t, "a<S 5 0>b<E 5 42>", scanned("a\x1b]7770;N;S;5\ab\x1b]7770;N;E;5;42\a"))
	assert.Equal(t, "\x1b]7770;other;E;5;0\a", scanned("\x1b]7770;other;E;5;0\a"))
	assert.Equal(t, "PS1=$ ", scanned("PS1=\x1b]7770;N;B;${__troupe:+$?}\a$ \x1b]7770;N;P;${__troupe_dialect-}\a"))
}

func TestMarkersAreFoundWhereverOutputIsCut(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		whole, pieces := cutUp(t, "\x1b]7770;N;S;5\a", "\x1b]7770;N;", "\x1b]77", "\x1b", "E;5;1", "\a", strings.Repeat("x", 30))
		require.Equal(t, scanned(whole), scanned(pieces...))
	})
}

func cleaned(pieces ...string) string {
	var c Cleaner
	var text []byte
	for _, piece := range pieces {
		text = append(text, c.Clean([]byte(piece))...)
	}
	return string(append(text, c.Rest()...))
}

func TestCleanerGivesPlainText(t *testing.T) {
	for raw, text := range map[string]string{
		"a\r\nb\r\r\n":                     "a\nb\n",
		"\r10%\r\x1b[K100%\r\n":            "10%\n100%\n",
		"\x1b[1;31mred\x1b(B\x1b[m\x1b=\t": "red\t",
		"\x1b]8;;url\x1b\\link\x1b]0;t\a":  "link",
		"B\bBé\béld\a":                     "Béld",
		"\x1b]never ended\r\nnext":         "]never ended\nnext",
		"\x9b\x00\xff\xe4":                 "\x9b\x00\xff\xe4",
	} {
		assert.Equal(t, text, cleaned(raw), "%q", raw)
	}
}

func TestCleanerGivesTheSameTextWhereverOutputIsCut(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		whole, pieces := cutUp(t, "\x1b", "[", "]", "31", "m", "\\", "(", "\a", "\r", "\n", "世", "\xe4", "text")
		require.Equal(t, cleaned(whole), cleaned(pieces...))
	})
}

func TestOnlyNoticesOfListedJobsAreDropped(t *testing.T) {
	notices := noticesOf([]byte("[1]-  Running                 sleep 9 | cat &  (wd: /a)\r\n[2]+  Stopped                 vi\r\n"))
	output := "[1]-  Exit 3                  sleep 9 | cat  (wd: /a)\r\n(wd now: /b)\r\n[1]+  Done   another\r\n[2]+  Killed                  vi\r\n"
	var kept []byte
	for _, piece := range strings.Split(strings.ReplaceAll(output, "\r\n", "\x00\r\n"), "\x00") {
		kept = append(kept, notices.remove([]byte(piece))...)
	}
	assert.Equal(t, "[1]+  Done   another\r\n", string(kept), "each line end comes apart from its line")
}

func TestAPromptFromBeforeTheHooksIsNotTakenForTheirs(t *testing.T) {
	s := NewSession(Config{})
	s.arming = true
	s.mark(marker{kind: markPrompt, dialect: zsh}, 0)
	assert.False(t, s.prompted)
	s.mark(marker{kind: markArmed}, 0)
	s.mark(marker{kind: markPrompt, dialect: fish}, 0)
	assert.True(t, s.prompted)
}

func TestRetainedOutputGoesToTheJobWhoseEndFollowsIt(t *testing.T) {
	ran, queued := &Job{ID: 5, Output: &Capture{}}, &Job{ID: 6, Output: &Capture{}}
	listener := Listener{Started: func(int64, int64) {}, Ended: func(int64, int) {}}
	s := NewSession(Config{Nonce: "N", Listener: listener, Past: &Past{Jobs: []*Job{ran, queued}}})
	s.newFramer(func([]byte) {}).feed(0, []byte("the rest\x1b]7770;N;E;5;0\a$ \x1b]7770;N;S;6\anext\x1b]7770;N;E;6;0\a"))
	for want, job := range map[string]*Job{"the rest": ran, "next": queued} {
		output, _ := job.Output.Since(0)
		assert.Equal(t, want, string(output))
	}
}
