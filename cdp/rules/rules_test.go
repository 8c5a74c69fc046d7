package rules_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"

	"github.com/troupe-project/troupe/cdp/rules"
	"github.com/troupe-project/troupe/internal/web"
)

func TestAllowedDomains(t *testing.T) {
	matcher := rules.New(web.RequestRules{AllowDomains: []string{"Example.com", "*.bücher.test", "::1"}})
	for address, blocked := range map[string]bool{
		"https://example.com/":                    false,
		"wss://a.b.example.com:8443/%zz":          false,
		"http://example.com./":                    false,
		"http://xn--bcher-kva.test/":              false,
		"http://[::1]:80/":                        false,
		"data:text/html,http://other.test/":       false,
		"https://notexample.com/":                 true,
		"https://example.com.other.test/":         true,
		"https://example.com@other.test/":         true,
		"https://other.test/?https://example.com": true,
	} {
		assert.Equal(t, blocked, matcher.Blocks(address, "document"), address)
	}
}

func TestAStarMatchesAnyTextAndNothingElseIsSpecial(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pattern := rapid.StringMatching(`[ab?*]{0,6}`).Draw(t, "pattern")
		address := rapid.StringMatching(`[ab?]{0,6}`).Draw(t, "address")
		want := regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*") + "$").MatchString(address)
		assert.Equal(t, want, rules.New(web.RequestRules{BlockURLs: []string{pattern}}).Blocks(address, "image"))
	})
}
