package rules

import (
	"iter"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/troupe-project/troupe/internal/fault"
)

const (
	// maxSocketPatterns bounds, in bytes, what a browser is sent for each page.
	maxSocketPatterns = 1 << 20
	maxStars          = 32
)

// SocketPatterns returns URL patterns (https://urlpattern.spec.whatwg.org/) for the
// WebSocket addresses that patterns with stars match. A star can span the parts of
// a URL and their wildcards cannot, so there is one for each way that it may lie.
func SocketPatterns(blocked []string) (patterns []string, err error) {
	size := 0
	for _, given := range blocked {
		if strings.Count(given, "*") > maxStars {
			return nil, fault.Invalid("blockUrls", "has a pattern with over %d stars; use fewer", maxStars)
		}
		given = stars.ReplaceAllLiteralString(given, "*")
		plain, secure := widest(after(given, "ws://")), widest(after(given, "wss://"))
		for _, rest := range unique(slices.Concat(plain, secure)) {
			scheme := "ws{s}?://"
			if !slices.Contains(secure, rest) {
				scheme = "ws://"
			} else if !slices.Contains(plain, rest) {
				scheme = "wss://"
			}
			for pattern := range layouts(rest) {
				if size += len(pattern); size > maxSocketPatterns {
					return nil, fault.Invalid("blockUrls", "is too much for the browser to apply to WebSockets; use fewer patterns, or fewer stars in each")
				}
				patterns = append(patterns, scheme+pattern)
			}
		}
	}
	return unique(patterns), nil
}

// layouts yields each way to read a pattern as host:port/path?query.
func layouts(pattern string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, halves := range cuts(pattern, '/') {
			if !serverText.MatchString(halves[0]) {
				return
			}
			for _, server := range withOptional(halves[0], ':') {
				if server[0] == "" || !portText.MatchString(server[1]) {
					continue
				}
				for _, resource := range withOptional(halves[1], '?') {
					if !respelled.MatchString(resource[0]) &&
						!yield(part(server[0])+":"+part(server[1])+"/"+part(resource[0])+`\?`+part(resource[1])) {
						return
					}
				}
			}
		}
	}
}

var (
	serverText = regexp.MustCompile(`^[a-z0-9._*:-]*$`)
	portText   = regexp.MustCompile(`^[0-9*]*$`)
	// respelled is what a browser would tidy out of a path, and so match too much.
	respelled = regexp.MustCompile(`\\|(^|/)\.\.?([*/]|$)`)
	stars     = regexp.MustCompile(`\*+`)
	syntax    = regexp.MustCompile(`[\\:?+(){}#@]`)
)

// after returns what may be left of a pattern once it has matched prefix.
func after(pattern, prefix string) []string {
	rest, starred := strings.CutPrefix(pattern, "*")
	switch {
	case prefix == "":
		return []string{pattern}
	case starred:
		rests := []string{pattern}
		for i := range prefix {
			rests = append(rests, after(rest, prefix[i:])...)
		}
		return rests
	case pattern != "" && pattern[0] == prefix[0]:
		return after(pattern[1:], prefix[1:])
	}
	return nil
}

// widest drops the ends of one pattern that a shorter end covers by starting
// with a star. The browser compiles every pattern anew for each page.
func widest(rests []string) []string {
	limit := math.MaxInt
	for _, rest := range rests {
		if strings.HasPrefix(rest, "*") {
			limit = min(limit, len(rest))
		}
	}
	return slices.DeleteFunc(rests, func(rest string) bool { return len(rest) > limit })
}

// cuts returns the patterns for what is before and after a text's first separator.
func cuts(pattern string, separator byte) (halves [][2]string) {
	for i := range len(pattern) {
		switch pattern[i] {
		case '*':
			halves = append(halves, [2]string{pattern[:i+1], pattern[i:]})
		case separator:
			return append(halves, [2]string{pattern[:i], pattern[i+1:]})
		}
	}
	return halves
}

// withOptional is cuts for a text that may have no separator, and then nothing after it.
func withOptional(pattern string, separator byte) [][2]string {
	halves := cuts(pattern, separator)
	if strings.IndexByte(pattern, separator) < 0 && !strings.HasSuffix(pattern, "*") {
		halves = append(halves, [2]string{pattern, ""})
	}
	return halves
}

// part writes one part of a URL. Without braces, a star would take in the dot or slash before it.
func part(pattern string) string {
	return strings.ReplaceAll(syntax.ReplaceAllString(pattern, `\$0`), "*", "{*}")
}

func unique(texts []string) []string { return slices.Compact(slices.Sorted(slices.Values(texts))) }
