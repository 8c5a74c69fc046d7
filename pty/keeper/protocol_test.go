package keeper

import (
	"bytes"
	"io"
	"net"
	"os"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe-project/troupe/pty"
)

// replay is a connection whose peer sent some bytes and left.
type replay struct {
	net.Conn
	sent io.Reader
}

func (r replay) Read(p []byte) (int, error) { return r.sent.Read(p) }

// A keeper that crashed on a frame would take every shell with it.
func FuzzFrames(f *testing.F) {
	for _, kind := range []byte{frameJSON, frameInput, frameResize, frameNote, frameOutput, frameExit, '?'} {
		f.Add(frame(kind, nil))
		f.Add(frame(kind, []byte("{}\x00a")))
		f.Add(header(kind, 1<<31))
	}
	maxPayload = 1 << 12
	null, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	require.NoError(f, err)
	defer null.Close()
	f.Fuzz(func(t *testing.T, sent []byte) {
		_ = readJSON(bytes.NewReader(sent), &request{})
		(&Terminal{conn: replay{sent: bytes.NewReader(sent)}}).Follow(func(int64, []byte) {})

		terminal := &held{master: null, input: pty.NewQueue(null), notes: map[string][]byte{}}
		read := []byte{}
		for frames := iotest.OneByteReader(bytes.NewReader(sent)); ; {
			kind, payload, err := readFrame(frames)
			if err != nil {
				break
			}
			read = append(read, frame(kind, payload)...)
			terminal.obey(kind, payload)
		}
		assert.True(t, bytes.HasPrefix(sent, read))
	})
}
