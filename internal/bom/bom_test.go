package bom_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/troupe-project/troupe/internal/bom"
)

func TestDecode(t *testing.T) {
	for saved, want := range map[string]string{
		"": "", "1": "1", "\uFEFF": "", "\uFEFFé\uFEFF": "é\uFEFF", "a\xffb": "a\xffb",
		"\xff\xfea\x00\xe9\x00": "aé", "\xfe\xff\x00a\x00\xe9": "aé", "\xff\xfea\x00b": "a\uFFFD",
	} {
		assert.Equal(t, want, string(bom.Decode([]byte(saved))), "%q", saved)
	}
}
