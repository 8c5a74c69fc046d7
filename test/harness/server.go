// Package harness runs the built troupe binary, and calls it as a user would.
package harness

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Token is the access token of every test server.
const Token = "test-token-3f9a1c2b7d4e"

// Binary is the path of the program under test.
var Binary string

// Main builds the binary, with the race detector if the tests have it, runs the
// tests, and stops the shared server.
func Main(m *testing.M) {
	dir, err := os.MkdirTemp("", "troupe-test")
	if err != nil {
		panic(err)
	}
	Binary = filepath.Join(dir, "troupe")
	code := 1
	build := exec.Command("go", "build", fmt.Sprint("-race=", raceEnabled), "-o", Binary, "github.com/troupe-project/troupe/cmd/troupe")
	build.Stderr = os.Stderr
	if build.Run() == nil {
		code = m.Run()
	}
	if shared != nil {
		if err := shared.close(); err != nil {
			fmt.Println("FAIL: the shared server:", err)
			code = 1
		}
	}
	_ = os.RemoveAll(dir)
	os.Exit(code)
}

// Server is a troupe server with a home folder of its own.
type Server struct {
	URL  string
	Home string
	// Env is added to the environment of the server, and of commands run beside it.
	Env []string

	cmd    *exec.Cmd
	exited chan struct{}
	log    lockedBuffer
}

var (
	shared     *Server
	sharedOnce sync.Once
	lastID     atomic.Int32
)

// Shared returns the server that all tests without special settings use. Each
// takes its own browsers and terminals with NewID.
func Shared(t testing.TB) *Server {
	sharedOnce.Do(func() {
		shared = prepare(t)
		shared.Serve(t)
	})
	return shared
}

// NewID returns a number that no other test uses.
func NewID() int { return 1000 + int(lastID.Add(1)) }

// Start runs a server for this test alone.
func Start(t testing.TB, flags ...string) *Server {
	s := New(t)
	s.Serve(t, flags...)
	return s
}

// New returns a server that is not running yet, so that files can be put in its home.
func New(t testing.TB) *Server {
	s := prepare(t)
	t.Cleanup(func() {
		if err := s.close(); err != nil {
			t.Error(err)
		} else if t.Failed() {
			t.Log("server log:\n" + s.Log())
		}
	})
	return s
}

func prepare(t testing.TB) *Server {
	// Not t.TempDir, whose path can be too long for a Unix socket.
	home, err := os.MkdirTemp("", "troupe-home")
	require.NoError(t, err)
	return &Server{Home: home}
}

// Command returns a troupe command that uses the server's home.
func (s *Server) Command(args ...string) *exec.Cmd {
	cmd := exec.Command(Binary, args...)
	cmd.Env = append(os.Environ(), "TROUPE_HOME="+s.Home, "TROUPE_TOKEN="+Token, "TROUPE_LISTEN=127.0.0.1:0", "GORACE=atexit_sleep_ms=0")
	cmd.Env = append(append(cmd.Env, offline...), s.Env...)
	return cmd
}

// Serve starts the server, or starts it again, and returns once it listens.
func (s *Server) Serve(t testing.TB, flags ...string) {
	s.Run(t, s.Command(append([]string{"serve"}, flags...)...))
}

// Run is Serve for a command that the test has prepared.
func (s *Server) Run(t testing.TB, cmd *exec.Cmd) {
	reader, writer, err := os.Pipe()
	require.NoError(t, err)
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = writer, &s.log, time.Second
	require.NoError(t, cmd.Start())
	writer.Close()
	exited := make(chan struct{})
	s.cmd, s.exited = cmd, exited
	go func() {
		_ = cmd.Wait()
		close(exited)
	}()
	output := bufio.NewReader(reader)
	greeting, _ := output.ReadString('\n')
	url, ok := strings.CutPrefix(strings.TrimSpace(greeting), "troupe is serving on ")
	if !ok {
		<-exited
		require.Fail(t, "the server did not start", s.Log())
	}
	s.URL = url
	go func() {
		defer reader.Close()
		_, _ = io.Copy(&s.log, output)
	}()
}

// Pid is the server's process id.
func (s *Server) Pid() int { return s.cmd.Process.Pid }

// Signal signals the server, and returns its exit code once it has exited.
func (s *Server) Signal(signal syscall.Signal) int {
	_ = s.cmd.Process.Signal(signal)
	return s.Wait()
}

// Wait returns the server's exit code once it has exited.
func (s *Server) Wait() int {
	<-s.exited
	return s.cmd.ProcessState.ExitCode()
}

// Log is all that the server has printed after its first line.
func (s *Server) Log() string { return s.log.String() }

// close ends the server as Ctrl+C would, and reports a race or a panic in it.
func (s *Server) close() error {
	defer os.RemoveAll(s.Home)
	if s.cmd == nil {
		return nil
	}
	// A server that hangs dumps its goroutines.
	stuck := time.AfterFunc(Patience, func() { _ = s.cmd.Process.Signal(syscall.SIGQUIT) })
	s.Signal(syscall.SIGINT)
	if log := s.Log(); !stuck.Stop() || strings.Contains(log, "DATA RACE") || strings.Contains(log, "msg=panic") {
		return fmt.Errorf("the server hung, raced or panicked:\n%s", log)
	}
	return nil
}

type lockedBuffer struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.Write(p)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.String()
}
