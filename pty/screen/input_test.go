package screen

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func modesAfter(output string) Modes { return fed(10, 2, output).Modes() }

func TestKeys(t *testing.T) {
	sends := func(modes Modes, name string) string {
		key, ok := ParseKey(name)
		assert.True(t, ok, name)
		return string(modes.AppendKey(nil, key))
	}
	for name, want := range map[string]string{
		"Enter": "\r", "CTRL+C": "\x03", "ctrl-[": "\x1b", "ctrl+space": "\x00", "G": "G", "é": "é", "+": "+", "alt++": "\x1b+",
		"Alt+X": "\x1bx", "shift+a": "A", "shift+tab": "\x1b[Z", "Down": "\x1b[B", "ctrl+shift+left": "\x1b[1;6D",
		"f2": "\x1bOQ", "F12": "\x1b[24~", "alt+delete": "\x1b[3;3~", "ctrl+alt+a": "\x1b\x01",
	} {
		assert.Equal(t, want, sends(Modes{}, name), name)
	}
	assert.Equal(t, "\x1bOA", sends(modesAfter("\x1b[?1h"), "arrow_up"))
	for _, name := range KeyNames() {
		assert.NotEmpty(t, sends(Modes{}, name))
	}
	for _, name := range []string{"", "ctrl+", "f13", "hyper+a", "hello"} {
		_, ok := ParseKey(name)
		assert.False(t, ok, name)
	}
}

func TestMouse(t *testing.T) {
	events := []Mouse{
		{Action: Move, Button: NoButton}, {Action: Press, Button: Right, Row: 1, Col: 2, Modifiers: Ctrl},
		{Action: Move, Button: Right, Col: 300}, {Action: Release, Button: Right}, {Action: Press, Button: WheelDown},
	}
	for modes, want := range map[string]string{
		"":                 "",
		"\x1b[?9h":         "\x1b[M\"#\"",
		"\x1b[?1002h":      "\x1b[M2#\"\x1b[M#!!\x1b[Ma!!",
		"\x1b[?1000;1006h": "\x1b[<18;3;2M\x1b[<2;1;1m\x1b[<65;1;1M",
		"\x1b[?1003;1006h": "\x1b[<35;1;1M\x1b[<18;3;2M\x1b[<34;301;1M\x1b[<2;1;1m\x1b[<65;1;1M",
	} {
		var sent []byte
		for _, event := range events {
			sent = modesAfter(modes).AppendMouse(sent, event)
		}
		assert.Equal(t, want, string(sent), "%q", modes)
	}
}

func TestPasteCannotEndItsOwnBrackets(t *testing.T) {
	assert.Equal(t, "\x1b[200~a\r[201~b\r\x1b[201~", string(Paste("a\r\n\x1b[201~b\n", true)))
	assert.Equal(t, "a\nb\n", string(Paste("a\r\nb\n", false)))
}
