package quick

import (
	"syscall"
	"unsafe"
)

// maxWords keeps a request within a socket's buffer, so that it is sent whole even to a frozen server.
const maxWords = 16 << 10

func init() {
	// A person at a terminal is in no such hurry, and what is shown there is filtered.
	words := arguments()
	if words == "" || env("TROUPE_URL") != "" || env("TROUPE_DAEMON_PID") != "" || isTerminal(syscall.Stdout) {
		return
	}
	socket, ok := send(env("TROUPE_WHO") + "\x00" + words)
	if !ok {
		return
	}
	// A slow answer is left to the whole program, which can tell a frozen server from a busy one.
	if !answers(socket) {
		Sent = socket
	} else if code, ran := Deliver(readAll(socket)); ran {
		syscall.Exit(code)
	}
}

func env(name string) string {
	value, _ := syscall.Getenv(name)
	return value
}

// arguments returns the words after `troupe`, or nothing for a command that no server would run.
func arguments() string {
	file, err := syscall.Open("/proc/self/cmdline", syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return ""
	}
	line := string(readAll(file))
	for line != "" && line[0] != 0 {
		line = line[1:]
	}
	for _, start := range []string{"\x00browser\x00", "\x00terminal\x00"} {
		if len(line) > len(start) && len(line) <= maxWords && line[:len(start)] == start {
			return line[1:]
		}
	}
	return ""
}

func isTerminal(fd int) bool {
	var settings syscall.Termios
	_, _, errno := syscall.Syscall(syscall.SYS_IOCTL, uintptr(fd), syscall.TCGETS, uintptr(unsafe.Pointer(&settings)))
	return errno == 0
}

// send writes to the socket that package home would name.
func send(words string) (socket int, ok bool) {
	dir := env("TROUPE_HOME")
	if dir == "" {
		dir = env("HOME") + "/.troupe"
	}
	socket, err := syscall.Socket(syscall.AF_UNIX, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC|syscall.SOCK_NONBLOCK, 0)
	if err != nil {
		return 0, false
	}
	if syscall.Connect(socket, &syscall.SockaddrUnix{Name: dir + "/troupe.sock"}) != nil || !writeAll(socket, request(words)) {
		_ = syscall.Close(socket)
		return 0, false
	}
	return socket, true
}

// request returns the HTTP request for words, each of which ends in a NUL: the
// caller's name, and then the arguments.
func request(words string) []byte {
	length := ""
	for n := len(words); n > 0; n /= 10 {
		length = string(rune('0'+n%10)) + length
	}
	return []byte("POST /api/v1/server/command HTTP/1.0\r\nHost: localhost\r\nContent-Length: " + length + "\r\n\r\n" + words)
}

// answers reports whether the response begins within a second.
func answers(socket int) bool {
	_ = syscall.SetNonblock(socket, false)
	_ = syscall.SetsockoptTimeval(socket, syscall.SOL_SOCKET, syscall.SO_RCVTIMEO, &syscall.Timeval{Sec: 1})
	_, _, err := syscall.Recvfrom(socket, make([]byte, 1), syscall.MSG_PEEK)
	// The rest may take as long as a frozen server is given.
	_ = syscall.SetsockoptTimeval(socket, syscall.SOL_SOCKET, syscall.SO_RCVTIMEO, &syscall.Timeval{Sec: 30})
	return err == nil
}

// readAll reads until the end or a failure, and closes the file.
func readAll(fd int) (data []byte) {
	defer syscall.Close(fd)
	for buffer := make([]byte, 4096); ; {
		n, err := syscall.Read(fd, buffer)
		if n > 0 {
			data = append(data, buffer[:n]...)
		} else if err != syscall.EINTR {
			return data
		}
	}
}

func pause() { _ = syscall.Nanosleep(&syscall.Timespec{Nsec: 1e6}, nil) }
