package pty

import (
	"os"
	"syscall"
)

// drainLimit is more than a pipe or a terminal holds, and ends a Drain that a
// writer keeps feeding.
const drainLimit = 1 << 20

// Drain passes on what a non-blocking file holds now, whatever its deadline.
func Drain(file *os.File, receive func([]byte)) {
	raw, err := file.SyscallConn()
	if err != nil {
		return
	}
	buffer := make([]byte, 8<<10)
	for total := 0; total < drainLimit; {
		n := 0
		_ = raw.Control(func(fd uintptr) { n, _ = syscall.Read(int(fd), buffer) })
		if n <= 0 {
			return
		}
		receive(buffer[:n])
		total += n
	}
}
