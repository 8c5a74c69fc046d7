package keeper

import (
	"bytes"
	"net"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe-project/troupe/pty"
)

// Replacing it would strand the shells that it holds.
func TestKeeperOfAnotherVersionIsNamedAndLeftAlone(t *testing.T) {
	home, err := os.MkdirTemp("", "keeper") // Not t.TempDir, whose path can be too long for a socket.
	require.NoError(t, err)
	defer os.RemoveAll(home)
	client := NewClient(home)
	listener, err := net.Listen("unix", client.socket)
	require.NoError(t, err)
	defer listener.Close()
	go (&keeper{}).accept(otherVersion{listener})

	_, err = client.Spawn(1, pty.Program{Path: "/bin/sh"}, nil)
	assert.ErrorContains(t, err, "speaks protocol")
	_, err = client.Attach(1)
	assert.ErrorContains(t, err, "speaks protocol")
	_, err = client.List()
	assert.ErrorContains(t, err, "end them with: kill ")
}

// otherVersion makes each request look as if a later server had sent it.
type otherVersion struct{ net.Listener }

func (l otherVersion) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	near, far := net.Pipe()
	go func() {
		defer conn.Close()
		var req request
		var reply answer
		readJSON(conn, &req)
		req.Version++
		writeJSON(near, req)
		readJSON(near, &reply)
		writeJSON(conn, reply)
	}()
	return far, nil
}

// A discard has a connection of its own, and so can overtake input.
func TestInputThatADiscardOvertookIsDropped(t *testing.T) {
	var typed bytes.Buffer
	terminal := &held{input: pty.NewQueue(&typed)}
	terminal.discard(int64(len("old")))
	terminal.accept([]byte("old"))
	terminal.accept([]byte("new"))
	terminal.input.Flush()
	assert.Equal(t, "new", typed.String())
}
