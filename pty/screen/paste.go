package screen

import (
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// bracketedText has CR for line ends, as a terminal sends them. ESC and
// Ctrl+C are dropped, since either could end the paste and run the rest.
func bracketedText(text string) string {
	return strings.NewReplacer("\r\n", "\r", "\n", "\r", "\x1b", "", "\x03", "").Replace(text)
}

// Paste returns what pasting text sends.
func Paste(text string, bracketed bool) []byte {
	if bracketed {
		return []byte(ansi.BracketedPasteStart + bracketedText(text) + ansi.BracketedPasteEnd)
	}
	return []byte(strings.ReplaceAll(text, "\r\n", "\n"))
}
