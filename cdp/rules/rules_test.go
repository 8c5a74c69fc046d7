package rules_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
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

func TestSocketPatternsMatchWhatTheirStarsDo(t *testing.T) {
	parts := regexp.MustCompile(`^(.*)://(.*?):(.*?)/(.*?)\\\?(.*)$`)
	asRegexp := strings.NewReplacer("{*}", ".*", "{s}", "s", ".", `\.`)
	rapid.Check(t, func(t *rapid.T) {
		pattern := rapid.StringMatching(`(\*|ws://|wss://|\*s:/|\*//)([ab*]|\*|/|:1|\?a){0,6}`).Draw(t, "pattern")
		url := []string{"ws", "[ab]{1,2}", "1?", "[ab/]{0,3}", "(a[ab/?]?)?"}
		for i, form := range url {
			url[i] = rapid.StringMatching(strings.Replace(form, "ws", "wss?", 1)).Draw(t, "part")
		}
		address := url[0] + "://" + strings.TrimSuffix(url[1]+":"+url[2], ":") + "/" + url[3]
		if url[4] != "" {
			address += "?" + url[4]
		}
		patterns, err := rules.SocketPatterns([]string{pattern})
		require.NoError(t, err)
		matched := slices.ContainsFunc(patterns, func(pattern string) bool {
			for i, part := range parts.FindStringSubmatch(pattern)[1:] {
				if !regexp.MustCompile("^" + asRegexp.Replace(part) + "$").MatchString(url[i]) {
					return false
				}
			}
			return true
		})
		assert.Equal(t, rules.New(web.RequestRules{BlockURLs: []string{pattern}}).Blocks(address, ""), matched, "%s among %q", address, patterns)
	})
}

func TestSocketPatternsAreBounded(t *testing.T) {
	usual, err := rules.SocketPatterns([]string{"*://*.ads.test/*"})
	require.NoError(t, err)
	assert.Len(t, usual, 3, "one each for the host, the path and the query")
	for _, blocked := range [][]string{{strings.Repeat("*1", 33)}, {strings.Repeat("*"+strings.Repeat("1", 99), 32)}} {
		_, err := rules.SocketPatterns(blocked)
		assert.ErrorContains(t, err, "blockUrls")
	}
}
