package pty_test

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe-project/troupe/pty"
)

func TestLogKeepsTheNewestBytesAtTheirOffsets(t *testing.T) {
	source := rand.NewChaCha8([32]byte{})
	random := rand.New(source)
	stream := make([]byte, pty.OutputLimit+1<<20)
	source.Read(stream)

	var log pty.Log
	assert.Empty(t, log.Since(0))
	log.Append(stream[:10])
	early := log.At(3)
	for end := 10; end < len(stream); {
		next := min(len(stream), end+random.IntN(200_000))
		log.Append(stream[end:next])
		end = next
		offset := max(log.Start(), int64(end-random.IntN(100_000)))
		require.True(t, bytes.Equal(stream[offset:end], bytes.Join(log.Since(offset), nil)))
	}
	assert.True(t, bytes.Equal(stream[1<<20:], bytes.Join(log.Since(0), nil)))
	assert.Equal(t, stream[3:10], early)
}
