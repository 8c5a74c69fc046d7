package proxy

import (
	"net"
	"os"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAConnectionIsTracedToItsUser(t *testing.T) {
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	users := []int{os.Geteuid()}
	if os.Geteuid() == 0 { // only root can give a socket away
		users = append(users, 65534)
	}
	for _, user := range users {
		dialer := net.Dialer{Control: func(_, _ string, raw syscall.RawConn) error {
			return raw.Control(func(fd uintptr) { syscall.Fchown(int(fd), user, -1) })
		}}
		client, err := dialer.Dial("tcp4", listener.Addr().String())
		require.NoError(t, err)
		accepted, err := listener.Accept()
		require.NoError(t, err)
		defer accepted.Close()
		for _, owner := range []func(from, to *net.TCPAddr) (int, bool){ownerByNetlink, ownerByProc} {
			uid, found := owner(client.LocalAddr().(*net.TCPAddr), client.RemoteAddr().(*net.TCPAddr))
			assert.True(t, found)
			assert.Equal(t, user, uid)
		}
		assert.Equal(t, user == os.Geteuid(), isOwnUser(t.Context(), accepted))
		client.Close()
		assert.False(t, isOwnUser(t.Context(), accepted), "a closed socket has no owner")
	}
}
