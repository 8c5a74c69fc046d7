package screen

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Modifiers are the keys held during a key press or a mouse event. The values
// are xterm's.
type Modifiers uint8

// The modifiers.
const (
	Shift Modifiers = 1 << iota
	Alt
	Ctrl
)

var modifierNames = map[string]Modifiers{
	"shift": Shift, "alt": Alt, "meta": Alt, "option": Alt, "ctrl": Ctrl, "control": Ctrl,
}

// ParseModifier reads the name of a modifier, in any case.
func ParseModifier(name string) (Modifiers, bool) {
	modifier, ok := modifierNames[strings.ToLower(name)]
	return modifier, ok
}

// Key is one key press: a character, or a key that sends a sequence.
type Key struct {
	char      rune
	number    int  // as in CSI number ~
	final     byte // as in CSI final, or SS3 final
	modifiers Modifiers
}

var namedKeys = map[string]Key{
	"enter": {char: '\r'}, "tab": {char: '\t'}, "escape": {char: 0x1b}, "backspace": {char: 0x7f},
	"space": {char: ' '}, "backtab": {char: '\t', modifiers: Shift},
	"arrow_up": {final: 'A'}, "arrow_down": {final: 'B'}, "arrow_right": {final: 'C'}, "arrow_left": {final: 'D'},
	"home": {final: 'H'}, "end": {final: 'F'},
	"insert": {number: 2}, "delete": {number: 3}, "page_up": {number: 5}, "page_down": {number: 6},
	"f1": {final: 'P'}, "f2": {final: 'Q'}, "f3": {final: 'R'}, "f4": {final: 'S'},
	"f5": {number: 15}, "f6": {number: 17}, "f7": {number: 18}, "f8": {number: 19},
	"f9": {number: 20}, "f10": {number: 21}, "f11": {number: 23}, "f12": {number: 24},
}

var keyAliases = map[string]string{
	"return": "enter", "esc": "escape", "del": "delete", "ins": "insert",
	"up": "arrow_up", "down": "arrow_down", "right": "arrow_right", "left": "arrow_left",
	"arrowup": "arrow_up", "arrowdown": "arrow_down", "arrowright": "arrow_right", "arrowleft": "arrow_left",
	"pageup": "page_up", "pagedown": "page_down", "pgup": "page_up", "pgdn": "page_down",
}

// KeyNames lists the names that ParseKey knows, and the control letters.
func KeyNames() []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(namedKeys)), maps.Keys(keyAliases))
	slices.Sort(names)
	for letter := 'a'; letter <= 'z'; letter++ {
		names = append(names, "ctrl+"+string(letter))
	}
	return names
}

// ParseKey reads a key's name or a single character, after any modifiers:
// "enter", "Ctrl+C", "alt+shift+left", "G". Only a lone character keeps its case.
func ParseKey(name string) (Key, bool) {
	var modifiers Modifiers
	for {
		cut := strings.IndexAny(name, "+-")
		modifier, ok := ParseModifier(name[:max(cut, 0)])
		if !ok {
			break
		}
		modifiers, name = modifiers|modifier, name[cut+1:]
	}
	if modifiers != 0 || utf8.RuneCountInString(name) != 1 {
		name = strings.ToLower(name)
	}
	if alias, ok := keyAliases[name]; ok {
		name = alias
	}
	key, ok := namedKeys[name]
	if chars := []rune(name); len(chars) == 1 {
		key, ok = Key{char: chars[0]}, true
	}
	key.modifiers |= modifiers
	return key, ok
}

// AppendKey appends what the key sends under these modes.
func (m Modes) AppendKey(out []byte, key Key) []byte {
	switch {
	case key.number != 0 && key.modifiers != 0:
		return fmt.Appendf(out, "\x1b[%d;%d~", key.number, key.modifiers+1)
	case key.number != 0:
		return fmt.Appendf(out, "\x1b[%d~", key.number)
	case key.final != 0 && key.modifiers != 0:
		return fmt.Appendf(out, "\x1b[1;%d%c", key.modifiers+1, key.final)
	case key.final >= 'P', key.final != 0 && m.has(appCursor):
		return append(out, 0x1b, 'O', key.final)
	case key.final != 0:
		return append(out, 0x1b, '[', key.final)
	}
	if key.modifiers&Alt != 0 {
		out = append(out, 0x1b)
	}
	switch char := key.char; {
	case char == '\t' && key.modifiers&Shift != 0:
		return append(out, "\x1b[Z"...)
	case char == '\r' && m.has(newlineMode):
		return append(out, "\r\n"...)
	case key.modifiers&Ctrl != 0:
		return utf8.AppendRune(out, controlOf(char))
	case key.modifiers&Shift != 0:
		return utf8.AppendRune(out, unicode.ToUpper(char))
	default:
		return utf8.AppendRune(out, char)
	}
}

// controlOf is what a character becomes with Ctrl held; many stay themselves.
func controlOf(char rune) rune {
	switch {
	case char == ' ', char == '2':
		return 0
	case char >= '3' && char <= '7':
		return 0x1b + char - '3'
	case char == '8', char == '?':
		return 0x7f
	case char == '/', char == '-':
		return 0x1f
	case char == 0x7f:
		return '\b'
	case char >= '@' && char <= '~':
		return char & 0x1f
	default:
		return char
	}
}
