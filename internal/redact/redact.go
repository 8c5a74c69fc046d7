// Package redact hides the secrets in URLs, wherever they are shown or stored.
package redact

import (
	"net/url"
	"regexp"
	"strings"
)

// Mask stands in for a secret.
const Mask = "REDACTED"

var (
	// Matched against a name in snake case, so that "accessKey" is secret and "keyword" is not.
	secretName = regexp.MustCompile(`token|secret|passw|credential|signature|apikey|sessid|sessionid|saml|authorization|cookie|` +
		`(^|[^a-z])(code|state|key|pass|pwd|auth|session|sid|sig|jwt|otp|nonce|ticket|assertion|bearer)([^a-z]|$)`)
	wordBreak = regexp.MustCompile(`([a-z0-9])([A-Z])`)
	userinfo  = regexp.MustCompile(`(://)[^/?#\s]*@`)
	parameter = regexp.MustCompile(`[?&#;][^=?&#;/\s]+=`)
)

// URL drops a URL's user name and password, and masks the value of each query
// or fragment parameter whose name looks secret.
func URL(link string) string {
	if strings.HasPrefix(link, "data:") {
		return link
	}
	return mask(link, "&#")
}

// Text does the same for every URL inside a text.
func Text(text string) string { return mask(text, "&# \t\r\n\"'<>") }

// mask takes a value to end at any of the terminators.
func mask(text, terminators string) string {
	if strings.Contains(text, "@") {
		text = userinfo.ReplaceAllString(text, "$1")
	}
	if !strings.Contains(text, "=") {
		return text
	}
	var masked strings.Builder
	done := 0
	for _, span := range parameter.FindAllStringIndex(text, -1) {
		if span[0] < done || !isSecret(text[span[0]+1:span[1]-1]) {
			continue
		}
		length := strings.IndexAny(text[span[1]:], terminators)
		if length < 0 {
			length = len(text) - span[1]
		}
		if length > 0 {
			masked.WriteString(text[done:span[1]] + Mask)
			done = span[1] + length
		}
	}
	return masked.String() + text[done:]
}

// Header masks the value of a secret header, and the secrets of URLs in any other.
func Header(name, value string) string {
	if isSecret(name) {
		return Mask
	}
	return Text(value)
}

func isSecret(name string) bool {
	if unescaped, err := url.QueryUnescape(name); err == nil {
		name = unescaped
	}
	return secretName.MatchString(strings.ToLower(wordBreak.ReplaceAllString(name, "${1}_$2")))
}
