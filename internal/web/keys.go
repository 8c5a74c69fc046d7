package web

import (
	"runtime"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/troupe-project/troupe/internal/fault"
)

// Key is a key of a US keyboard, as KeyboardEvent reports it.
type Key struct {
	Key, Code string
	KeyCode   int
	// Text is what it types, if anything.
	Text string
	// Shifted says that it is typed with Shift held.
	Shifted bool
}

// Chord is a key, and the modifiers that are held for it.
type Chord struct {
	Held []Key
	Key  Key
}

// characterKeys lists the keys that type: without Shift, and with it.
var characterKeys = []struct {
	characters, code string
	keyCode          int
}{
	{"  ", "Space", 32}, {"`~", "Backquote", 192}, {"-_", "Minus", 189}, {"=+", "Equal", 187},
	{"[{", "BracketLeft", 219}, {"]}", "BracketRight", 221}, {`\|`, "Backslash", 220}, {";:", "Semicolon", 186},
	{`'"`, "Quote", 222}, {",<", "Comma", 188}, {".>", "Period", 190}, {"/?", "Slash", 191},
}

var namedKeys = []struct {
	name, aliases string
	keyCode       int
}{
	{"Shift", "", 16}, {"Control", "ctrl", 17}, {"Alt", "option", 18}, {"Meta", "cmd command win", 91},
	{"Backspace", "", 8}, {"Tab", "", 9}, {"Enter", "return", 13}, {"Pause", "", 19}, {"CapsLock", "", 20},
	{"Escape", "esc", 27}, {"PageUp", "", 33}, {"PageDown", "", 34}, {"End", "", 35}, {"Home", "", 36},
	{"ArrowLeft", "left", 37}, {"ArrowUp", "up", 38}, {"ArrowRight", "right", 39}, {"ArrowDown", "down", 40},
	{"PrintScreen", "", 44}, {"Insert", "", 45}, {"Delete", "del", 46}, {"ContextMenu", "", 93},
}

const (
	shiftedDigits = ")!@#$%^&*("
	lastModifier  = 3 // in namedKeys
)

// KeyFor returns the key that types a character, if the keyboard has one.
func KeyFor(character rune) (Key, bool) {
	key := Key{Key: string(character), Text: string(character)}
	if digit := strings.IndexRune("0123456789"+shiftedDigits, character); digit >= 0 {
		key.Code, key.KeyCode, key.Shifted = "Digit"+strconv.Itoa(digit%10), '0'+digit%10, digit >= 10
	} else if upper := unicode.ToUpper(character); character < utf8.RuneSelf && unicode.IsLetter(character) {
		key.Code, key.KeyCode, key.Shifted = "Key"+string(upper), int(upper), character == upper
	}
	for _, row := range characterKeys {
		if level := strings.IndexRune(row.characters, character); level >= 0 {
			key.Code, key.KeyCode, key.Shifted = row.code, row.keyCode, level == 1
		}
	}
	return key, key.Code != ""
}

// ParseChord reads a key's name or character, after any modifiers: "Control+Shift+a".
func ParseChord(written string) (Chord, error) {
	if written == "" {
		return Chord{}, fault.Missing("key")
	}
	var chord Chord
	shift := false
	for {
		name, rest, _ := strings.Cut(written, "+")
		modifier, ok := keyNamed(name)
		if rest == "" || !ok || !modifier.IsModifier() {
			break
		}
		chord.Held, written, shift = append(chord.Held, modifier), rest, shift || modifier.Key == "Shift"
	}
	key, ok := keyNamed(written)
	if !ok {
		return Chord{}, fault.Invalid("key", "must be one key, after any modifiers, like Enter, ArrowDown, F5, a or Control+a; to enter text, use type")
	}
	if chord.Key = key; key.Code != "" && key.Text != "" && len(chord.Held) > 0 {
		// Control+A means the A key, and not Control+Shift+A.
		chord.Key = sameKey(key, shift || (key.Shifted && !strings.HasPrefix(key.Code, "Key")))
	}
	return chord, nil
}

// IsModifier reports whether the key changes what others do while it is held.
func (k Key) IsModifier() bool {
	for _, row := range namedKeys[:lastModifier+1] {
		if row.name == k.Key {
			return true
		}
	}
	return false
}

// sameKey returns what a key types with or without Shift.
func sameKey(key Key, shifted bool) Key {
	for character := ' '; character <= '~'; character++ {
		if other, _ := KeyFor(character); other.Code == key.Code && other.Shifted == shifted {
			return other
		}
	}
	return key
}

func keyNamed(name string) (Key, bool) {
	if character, size := utf8.DecodeRuneInString(name); size == len(name) && unicode.IsGraphic(character) && name != "" {
		key, _ := KeyFor(character)
		return key, true
	}
	name = strings.ToLower(strings.ReplaceAll(name, "_", ""))
	if name == "controlormeta" {
		if name = "control"; runtime.GOOS == "darwin" {
			name = "meta"
		}
	}
	for number := 1; number <= 24; number++ {
		if function := "F" + strconv.Itoa(number); strings.EqualFold(function, name) {
			return Key{Key: function, Code: function, KeyCode: 111 + number}, true
		}
	}
	for i, row := range namedKeys {
		if !strings.EqualFold(row.name, name) && !slices.Contains(strings.Fields(row.aliases), name) {
			continue
		}
		key := Key{Key: row.name, Code: row.name, KeyCode: row.keyCode}
		if i <= lastModifier {
			key.Code += "Left"
		} else if row.name == "Enter" {
			key.Text = "\r"
		}
		return key, true
	}
	for character := ' '; character <= '~'; character++ {
		if key, _ := KeyFor(character); !key.Shifted && strings.EqualFold(key.Code, name) {
			return key, true
		}
	}
	return Key{}, false
}
