package harness

import (
	"context"
	"io"
	"net"
	"net/http"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// Etcd is a real etcd, on loopback, for one test.
type Etcd struct {
	URL string

	t         testing.TB
	peer, dir string
	cmd       *exec.Cmd
}

// StartEtcd returns once etcd takes writes.
func StartEtcd(t testing.TB) *Etcd {
	e := &Etcd{URL: "http://" + FreeAddress(t), peer: "http://" + FreeAddress(t), dir: t.TempDir(), t: t}
	e.Start()
	t.Cleanup(e.Kill)
	return e
}

// FreeAddress returns a port of a loopback address from which nothing dials, so that it stays free.
func FreeAddress(t testing.TB) string {
	listener, err := net.Listen("tcp", "127.0.0.77:0")
	require.NoError(t, err)
	defer listener.Close()
	return listener.Addr().String()
}

// Start starts etcd again, with the data that it had.
func (e *Etcd) Start() {
	e.cmd = exec.Command("../.tools/bin/etcd", "--data-dir", e.dir,
		"--listen-client-urls", e.URL, "--advertise-client-urls", e.URL, "--listen-peer-urls", e.peer,
		"--initial-advertise-peer-urls", e.peer, "--initial-cluster", "default="+e.peer, "--heartbeat-interval", "50", "--election-timeout", "250")
	require.NoError(e.t, e.cmd.Start(), "scripts/setup test unpacks etcd")
	Eventually(e.t, "etcd answers", e.answers)
}

// Kill ends etcd at once.
func (e *Etcd) Kill() {
	_ = e.cmd.Process.Kill()
	_ = e.cmd.Wait()
}

func (e *Etcd) answers() bool {
	response, err := http.Post(e.URL+"/v3/kv/range", "", strings.NewReader(`{"key": "AA=="}`))
	if err != nil {
		return false
	}
	defer response.Body.Close()
	return response.StatusCode == http.StatusOK
}

// Cable carries TCP connections to a server, until it is cut.
type Cable struct {
	URL string

	mu     sync.Mutex
	intact context.Context
	cut    context.CancelFunc
}

// NewCable returns a cable to the server at an http URL.
func NewCable(t testing.TB, to string) *Cable {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	cable := &Cable{URL: "http://" + listener.Addr().String()}
	cable.Mend()
	t.Cleanup(func() { listener.Close(); cable.Cut() })
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			go cable.carry(near, strings.TrimPrefix(to, "http://"))
		}
	}()
	return cable
}

func (c *Cable) carry(near net.Conn, address string) {
	defer near.Close()
	c.mu.Lock()
	intact := c.intact
	c.mu.Unlock()
	far, err := new(net.Dialer).DialContext(intact, "tcp", address)
	if err != nil {
		return
	}
	defer context.AfterFunc(intact, func() { far.Close() })()
	go func() {
		defer far.Close()
		_, _ = io.Copy(far, near)
	}()
	_, _ = io.Copy(near, far)
}

// Cut ends the connections, and turns new ones away.
func (c *Cable) Cut() { c.cut() }

// Mend lets connections through.
func (c *Cable) Mend() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.intact, c.cut = context.WithCancel(context.Background())
}
