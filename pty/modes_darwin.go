package pty

import "golang.org/x/sys/unix"

// The requests that read and write a terminal's modes.
const GetModes, SetModes = unix.TIOCGETA, unix.TIOCSETA

// FlushInput discards what a terminal has been sent and nobody has read.
func FlushInput(fd int) error { return unix.IoctlSetPointerInt(fd, unix.TIOCFLUSH, unix.TCIFLUSH) }
