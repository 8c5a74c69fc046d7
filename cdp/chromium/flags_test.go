package chromium

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/troupe-project/troupe/internal/fault"
)

func TestCheckArguments(t *testing.T) {
	for _, argument := range []string{
		"--remote-debugging-port=9222", "-remote-debugging-port=0", "--Remote-Debugging-Address=::", "--user-data-dir=/x",
		"--renderer-cmd-prefix=sh", "--gpu-launcher=sh ", "--utility-cmd-prefix=sh", "--browser-subprocess-path=/bin/sh",
		"-g", "--", "", " --lang=de", "file:///etc/hostname",
	} {
		assert.True(t, fault.Validation.Is(CheckArguments([]string{"--lang=de", argument})), argument)
	}
	assert.NoError(t, CheckArguments([]string{"--disable-gpu", "--window-size=1,1", "--debug-print", "--js-flags=--expose-gc"}))
}

func TestRepeatedFeatureListsAreMergedAndTheLaterWins(t *testing.T) {
	assert.Equal(t,
		[]string{"--other", "--enable-features=A,B,D", "--disable-features=C"},
		mergeLists([]string{"--enable-features=A", "--disable-features=B,C", "--other", "-enable-features=B,D"}))
}
