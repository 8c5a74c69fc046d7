// Package xvnc runs TigerVNC's X server on demand. Troupe listens on a display's
// sockets itself and hands them to the server as systemd would, so a display that
// nothing draws on costs no process, and a client that comes early just waits.
package xvnc

import (
	"errors"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/troupe-project/troupe/internal/fault"
)

const socketDir = "/tmp/.X11-unix"

// Seat is a display number that troupe holds.
type Seat struct {
	number    int
	dir       string
	program   string
	listeners []*os.File
	closeOnce sync.Once
}

// Reserve takes a display number. Its private files go in dir. Until Close, knock
// is called from another goroutine when a client connects.
func Reserve(dir string, number int, knock func()) (*Seat, error) {
	program, found := findProgram("Xtigervnc", "Xvnc")
	if !found || runtime.GOOS != "linux" {
		return nil, fault.DisplayUnavailable.New("displays need Linux and TigerVNC's Xvnc on PATH; install the package tigervnc-standalone-server")
	}
	seat := &Seat{number: number, dir: dir, program: program}
	err := writeCookie(seat.authority())
	if err == nil {
		err = seat.claim()
	}
	if err != nil {
		seat.closeListeners()
		if errors.Is(err, syscall.EADDRINUSE) {
			return nil, fault.DisplayUnavailable.New("display :%d belongs to another X server on this machine; end that one, or use another number", number)
		}
		return nil, fault.DisplayUnavailable.New("cannot open display :%d: %w", number, err)
	}
	for _, listener := range seat.listeners {
		go watch(listener, knock)
	}
	return seat, nil
}

func (s *Seat) claim() error {
	// Only one process can hold the abstract name, which settles a race for the number.
	if err := s.listen("@" + s.socket()); err != nil {
		return err
	}
	if conn, err := net.Dial("unix", s.socket()); err == nil {
		conn.Close()
		return syscall.EADDRINUSE
	}
	if os.Mkdir(socketDir, 0o777) == nil {
		_ = os.Chmod(socketDir, 0o777|fs.ModeSticky)
	}
	_ = os.Remove(s.socket())
	if err := s.listen(s.socket()); err != nil {
		return err
	}
	return os.Chmod(s.socket(), 0o777) // As with any X server, it is the cookie that admits.
}

func (s *Seat) listen(name string) error {
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: name})
	if err != nil {
		return err
	}
	listener.SetUnlinkOnClose(false)
	defer listener.Close()
	file, err := listener.File()
	if err == nil {
		s.listeners = append(s.listeners, file)
	}
	return err
}

// watch returns once the listener is closed.
func watch(listener *os.File, knock func()) {
	if raw, err := listener.SyscallConn(); err == nil {
		_ = raw.Read(func(fd uintptr) (done bool) {
			if hasClient(fd) {
				knock()
			}
			return false
		})
	}
}

func hasClient(listener uintptr) bool {
	for {
		ready, err := unix.Poll([]unix.PollFd{{Fd: int32(listener), Events: unix.POLLIN}}, 0)
		if !errors.Is(err, unix.EINTR) {
			return ready > 0
		}
	}
}

func (s *Seat) eachListener(use func(fd uintptr)) {
	for _, listener := range s.listeners {
		if raw, err := listener.SyscallConn(); err == nil {
			_ = raw.Control(use)
		}
	}
}

// HasClient reports whether a client waits for a server.
func (s *Seat) HasClient() (waiting bool) {
	s.eachListener(func(fd uintptr) { waiting = waiting || hasClient(fd) })
	return waiting
}

// TurnAway hangs up on the waiting clients. No server may be running.
func (s *Seat) TurnAway() {
	s.eachListener(func(fd uintptr) {
		for hasClient(fd) {
			client, _, err := unix.Accept(int(fd))
			if err != nil {
				return
			}
			_ = unix.Close(client)
		}
	})
}

// Name is the value of DISPLAY for a display's number.
func Name(number int) string { return ":" + strconv.Itoa(number) }

// Env is the environment that makes a program draw on the display, even on a Wayland desktop.
func (s *Seat) Env() []string {
	return []string{"DISPLAY=" + Name(s.number), "XAUTHORITY=" + s.authority(), "WAYLAND_DISPLAY=", "XDG_SESSION_TYPE=x11"}
}

// VNCSocket is where a running server speaks RFB, to its own user alone.
func (s *Seat) VNCSocket() string { return s.private(".sock") }

func (s *Seat) socket() string    { return socketDir + "/X" + strconv.Itoa(s.number) }
func (s *Seat) authority() string { return authorityIn(s.dir) }

func (s *Seat) private(extension string) string {
	return filepath.Join(s.dir, strconv.Itoa(s.number)+extension)
}

// Close gives the number up.
func (s *Seat) Close() {
	s.closeOnce.Do(func() {
		for _, path := range []string{s.socket(), s.VNCSocket(), s.private(".log"), s.private(".auth"), s.private(".passwords")} {
			_ = os.Remove(path)
		}
		s.closeListeners()
	})
}

func (s *Seat) closeListeners() {
	for _, listener := range s.listeners {
		listener.Close()
	}
}
