package web

import (
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/go-rod/rod/lib/input"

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

// characterKeys has the key for each character that the keyboard types.
var characterKeys = sync.OnceValue(func() map[rune]Key {
	keys := map[rune]Key{}
	for _, character := range "`1234567890-=qwertyuiop[]\\asdfghjkl;'zxcvbnm,./ " {
		info := input.Key(character).Info()
		keys[character] = Key{Key: info.Key, Code: info.Code, KeyCode: info.KeyCode, Text: info.Key}
		if shifted, ok := input.Key(character).Shift(); ok {
			text := string(rune(shifted))
			keys[rune(shifted)] = Key{Key: text, Code: info.Code, KeyCode: info.KeyCode, Text: text, Shifted: true}
		}
	}
	return keys
})

// namedKeys has the keys that are written by name, each with its other names.
var namedKeys = map[input.Key]string{
	input.ShiftLeft: "", input.ControlLeft: "ctrl", input.AltLeft: "option", input.MetaLeft: "cmd command win",
	input.Backspace: "", input.Tab: "", input.Enter: "return", input.Pause: "", input.CapsLock: "",
	input.Escape: "esc", input.PageUp: "", input.PageDown: "", input.End: "", input.Home: "",
	input.ArrowLeft: "left", input.ArrowUp: "up", input.ArrowRight: "right", input.ArrowDown: "down",
	input.PrintScreen: "", input.Insert: "", input.Delete: "del", input.ContextMenu: "",
}

// KeyFor returns the key that types a character, if the keyboard has one.
func KeyFor(character rune) (Key, bool) {
	if key, ok := characterKeys()[character]; ok {
		return key, true
	}
	return Key{Key: string(character), Text: string(character)}, false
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
	return slices.Contains([]string{"Shift", "Control", "Alt", "Meta"}, k.Key)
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
	for named, aliases := range namedKeys {
		info := named.Info()
		key := Key{Key: info.Code, Code: info.Code, KeyCode: info.KeyCode}
		if named.Modifier() != 0 {
			key.Key = info.Key
		} else if named == input.Enter {
			key.Text = info.Key
		}
		if strings.EqualFold(key.Key, name) || slices.Contains(strings.Fields(aliases), name) {
			return key, true
		}
	}
	for character := ' '; character <= '~'; character++ {
		if key, _ := KeyFor(character); !key.Shifted && strings.EqualFold(key.Code, name) {
			return key, true
		}
	}
	return Key{}, false
}
