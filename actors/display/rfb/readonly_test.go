package rfb

import (
	"bytes"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func ignore(string) {}

func TestCopyReadonlyPassesWatchingAndStopsAtTheFirstInput(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		filler := func(n int) []byte { return rapid.SliceOfN(rapid.Byte(), n, n).Draw(t, "filler") }
		allowed := []byte(version + "\x01\x01")
		for range rapid.IntRange(0, 6).Draw(t, "messages") {
			n := rapid.IntRange(0, 20).Draw(t, "length")
			allowed = append(allowed, rapid.SampledFrom([][]byte{
				append([]byte{0}, filler(19)...),
				append([]byte{2, 0, 0, byte(n)}, filler(4*n)...),
				append([]byte{3}, filler(9)...),
				append([]byte{150}, filler(9)...),
				slices.Concat([]byte{248}, filler(7), []byte{byte(n)}, filler(n)),
			}).Draw(t, "message")...)
		}
		// A key, the pointer, a resize, a QEMU key.
		input := append([]byte{rapid.SampledFrom([]byte{4, 5, 251, 255}).Draw(t, "input")}, filler(12)...)

		var passed bytes.Buffer
		require.True(t, CopyReadonly(&passed, iotest.OneByteReader(bytes.NewReader(slices.Concat(allowed, input))), ignore))
		require.Equal(t, allowed[len(version)+1:], passed.Bytes())
		require.False(t, CopyReadonly(&passed, bytes.NewReader(allowed), ignore))
	})
}

func TestCopyReadonlyDropsTheClipboard(t *testing.T) {
	const handshake, update = version + "\x01\x01", "\x03123456789"
	const plain, extended = "\x06...\x00\x00\x00\x02hi", "\x06...\xff\xff\xff\xfccaps"
	var passed bytes.Buffer
	assert.False(t, CopyReadonly(&passed, strings.NewReader(handshake+extended+update+plain+update), ignore))
	assert.Equal(t, "\x01"+update+update, passed.String())
}

func TestCopyReadonlyRefusesAnOlderHandshake(t *testing.T) {
	var passed bytes.Buffer
	assert.True(t, CopyReadonly(&passed, strings.NewReader("RFB 003.003\n\x01\x04"), ignore))
	assert.Empty(t, passed.Bytes())
}
