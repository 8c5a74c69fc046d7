// Package pty says what a running terminal is to the rest of troupe, whether a
// keeper holds it or it is at the far end of an SSH connection.
package pty

import "syscall"

// OutputLimit is how much of its latest output a terminal, or a command, keeps.
const OutputLimit = 8 << 20

// Terminal is a program that runs on a pseudo-terminal.
type Terminal interface {
	// Write queues input and never blocks. It fails when the program has left
	// too much unread.
	Write(input []byte) error
	// Resize never blocks, and keeps its place among the writes.
	Resize(cols, rows int)
	// DiscardInput drops what was written and the program has not read. It blocks.
	DiscardInput()
	Signal(target Target, signal syscall.Signal)
	// Note leaves a value for whoever adopts the terminal; nil removes it. It
	// never blocks, and keeps its place among the writes.
	Note(key string, value []byte)
	// Follow passes on all retained and future output, in order and with its
	// offset from the terminal's first byte. The slice is valid during the call,
	// and the program is held up while the call lasts. Follow is called once.
	Follow(receive func(offset int64, output []byte)) Exit
	// Retained returns the latest output, up to OutputLimit.
	Retained() ([]byte, error)
	// Close hangs up on the program, kills it if it lingers, and ends Follow.
	Close()
}

// Target is a process group on a terminal.
type Target int

// The program that was started, and whatever it has put in the foreground.
const (
	Leader Target = iota
	Foreground
)

// Exit is how a terminal ended.
type Exit struct {
	Code int
	// Lost, when set, says why the program's status is unknown.
	Lost error
	// Unknown says that the program ended in good order, but Code is not its shell's.
	Unknown bool
}

// Program is what to run on a new local terminal.
type Program struct {
	Path       string
	Args       []string // The first is the program's name.
	Env        []string
	Dir        string
	User       *syscall.Credential // nil for the server's own
	Cols, Rows int
}
