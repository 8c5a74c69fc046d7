package pty

import "golang.org/x/sys/unix"

// The requests that read and write a terminal's modes.
const GetModes, SetModes = unix.TIOCGETA, unix.TIOCSETA
