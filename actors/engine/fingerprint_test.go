package engine

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestABrokenFingerprintFileNamesItsFault(t *testing.T) {
	for text, want := range map[string]string{
		"":                                  "line 1 (unexpected end",
		"{\r\n\"locale\": \"fr-FR\",\r\n}":  "line 3",
		"{}\n{\"locale\": \"fr-FR\"}":       "line 2",
		`{"geolocation": {"longitude": 2}}`: "geolocation.latitude",
		`{"timezone": "UTC"}`:               `"timezone"`,
		`{"timezoneId": "Mars/Olympus"}`:    "timezoneId",
	} {
		_, err := parseFingerprint([]byte(text))
		assert.ErrorContains(t, err, want)
	}
}
