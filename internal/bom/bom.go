// Package bom reads text as editors and shells save it.
package bom

import (
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode returns text as UTF-8 without its byte order mark, which may say that it is UTF-16. Text without one is unchanged.
func Decode(text []byte) []byte {
	// Bad UTF-16 becomes U+FFFD, so this cannot fail.
	decoded, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	return decoded
}
