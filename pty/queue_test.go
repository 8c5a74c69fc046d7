package pty_test

import (
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/pty"
)

func TestFullQueueRefusesInputUntilItIsDiscarded(t *testing.T) {
	reader, writer := io.Pipe()
	queue := pty.NewQueue(writer)
	require.NoError(t, queue.Offer([]byte("ab")))
	_, err := reader.Read(make([]byte, 1))
	require.NoError(t, err)

	big := make([]byte, 20<<20)
	require.NoError(t, queue.Offer(big))
	assert.True(t, fault.InputBacklog.Is(queue.Offer(big)))
	queue.Discard()
	require.NoError(t, queue.Offer([]byte("c")))
	queue.Do(func() { writer.Close() })
	rest, err := io.ReadAll(reader)
	require.NoError(t, err)
	assert.Equal(t, "bc", string(rest))
}
