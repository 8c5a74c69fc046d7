package web_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/web"
)

func TestParseChord(t *testing.T) {
	for written, want := range map[string]string{
		"a":                "0 a KeyA 65",
		"A":                "0 A KeyA 65",
		"+":                "0 + Equal 187",
		"Control++":        "1 + Equal 187",
		"ctrl+A":           "1 a KeyA 65",
		"Control+Shift+a":  "2 A KeyA 65",
		"Shift+1":          "1 ! Digit1 49",
		"Space":            "0   Space 32",
		"KeyZ":             "0 z KeyZ 90",
		"arrow_down":       "0 ArrowDown ArrowDown 40",
		"esc":              "0 Escape Escape 27",
		"F12":              "0 F12 F12 123",
		"Shift":            "0 Shift ShiftLeft 16",
		"ControlOrMeta+Up": "1 ArrowUp ArrowUp 38",
		"é":                "0 é  0",
	} {
		chord, err := web.ParseChord(written)
		require.NoError(t, err, written)
		assert.Equal(t, want, fmt.Sprintf("%d %s %s %d", len(chord.Held), chord.Key.Key, chord.Key.Code, chord.Key.KeyCode), written)
	}
	for _, written := range []string{"", "hello", "a+b", "Control+", "F0", "F+1", "__", "cmd command", "\n"} {
		_, err := web.ParseChord(written)
		assert.True(t, fault.Validation.Is(err), "%q", written)
	}
}

func TestParseChordGivesAKeyOrRefuses(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		chord, err := web.ParseChord(rapid.StringMatching(`(Shift|ctrl|F|1|_|\+| |.){0,5}`).Draw(t, "written"))
		require.NotEqual(t, err != nil, chord.Key.Key != "")
	})
}
