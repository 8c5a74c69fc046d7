// Package clip bounds text that is kept or shown.
package clip

import "strings"

// Text returns at most limit bytes of text, in whole characters, and then an ellipsis if there was more.
func Text(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}
