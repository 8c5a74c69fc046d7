package redact_test

import (
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"

	"github.com/troupe-project/troupe/internal/redact"
)

func TestURL(t *testing.T) {
	for link, want := range map[string]string{
		"https://u:p@ss@example.com/a@b?q=1":         "https://example.com/a@b?q=1",
		"https://example.com/?code=1&page=2&State=x": "https://example.com/?code=REDACTED&page=2&State=REDACTED",
		"https://example.com/#access_token=a&x=1":    "https://example.com/#access_token=REDACTED&x=1",
		"https://example.com/#/cb?accessKey=a":       "https://example.com/#/cb?accessKey=REDACTED",
		"https://example.com/?%74oken=a b#top":       "https://example.com/?%74oken=REDACTED#top",
		"https://example.com/?X-Amz-Signature=a":     "https://example.com/?X-Amz-Signature=REDACTED",
		"https://example.com/?keyword=a&author=b":    "https://example.com/?keyword=a&author=b",
		"https://example.com/?token=&email=a@b.c":    "https://example.com/?token=&email=a@b.c",
		"data:text/html,<a href='?code=1'>":          "data:text/html,<a href='?code=1'>",
	} {
		assert.Equal(t, want, redact.URL(link))
	}
}

func TestTextKeepsWhatSurroundsAURL(t *testing.T) {
	assert.Equal(t, `GET "http://h/?token=REDACTED" failed`, redact.Text(`GET "http://u:p@h/?token=abc" failed`))
}

func TestSecretNeverSurvivesAndOtherParametersDo(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		other := rapid.String().Draw(t, "other")
		query := url.Values{"a": {other}, "token": {rapid.String().Draw(t, "secret") + "HUSH"}, "z": {other}}
		parsed, err := url.Parse(redact.URL("https://example.com/?" + query.Encode()))
		if assert.NoError(t, err) {
			assert.Equal(t, url.Values{"a": {other}, "token": {redact.Mask}, "z": {other}}, parsed.Query())
		}
	})
}
