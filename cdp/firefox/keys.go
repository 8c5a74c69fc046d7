package firefox

import (
	"unicode"

	"github.com/troupe-project/troupe/cdp/driver"
)

// namedKeys has WebDriver's character for each key that types none:
// https://w3c.github.io/webdriver/#keyboard-actions
var namedKeys = map[string]string{
	"Cancel": "\uE001", "Help": "\uE002", "Backspace": "\uE003", "Tab": "\uE004", "Clear": "\uE005", "Enter": "\uE006",
	"Shift": "\uE008", "Control": "\uE009", "Alt": "\uE00A", "Meta": "\uE03D", "Pause": "\uE00B", "Escape": "\uE00C",
	"PageUp": "\uE00E", "PageDown": "\uE00F", "End": "\uE010", "Home": "\uE011", "Insert": "\uE016", "Delete": "\uE017",
	"ArrowLeft": "\uE012", "ArrowUp": "\uE013", "ArrowRight": "\uE014", "ArrowDown": "\uE015",
	"F1": "\uE031", "F2": "\uE032", "F3": "\uE033", "F4": "\uE034", "F5": "\uE035", "F6": "\uE036",
	"F7": "\uE037", "F8": "\uE038", "F9": "\uE039", "F10": "\uE03A", "F11": "\uE03B", "F12": "\uE03C",
}

var modifierKeys = []struct {
	name string
	bit  driver.Modifiers
}{{"Control", driver.Control}, {"Alt", driver.Alt}, {"Meta", driver.Meta}, {"Shift", driver.Shift}}

func modifierNamed(name string) driver.Modifiers {
	for _, key := range modifierKeys {
		if key.name == name {
			return key.bit
		}
	}
	return 0
}

// keyValue returns how the protocol spells a key, or "" if it has no such key.
func keyValue(e driver.Key) string {
	// WebDriver would take a private character for another key, such as Control or Insert.
	if key := []rune(e.Key); len(key) == 1 && !unicode.Is(unicode.Co, key[0]) {
		return e.Key
	}
	return namedKeys[e.Key]
}
