package keeper

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
	"sync"
	"syscall"
	"time"

	creack "github.com/creack/pty"
	"golang.org/x/sys/unix"

	"github.com/troupe-project/troupe/internal/child"
	"github.com/troupe-project/troupe/pty"
)

const (
	// window is how far a program may run ahead of an attached server. It is
	// also what Ctrl+C has to wait behind.
	window = 512 << 10
	// hangUpGrace is how long a program has to exit once its terminal closes.
	hangUpGrace = time.Second
)

// held is a terminal inside the keeper.
type held struct {
	number  int
	master  *os.File
	device  string // The path of the program's side.
	process *child.Process
	input   *pty.Queue

	mu         sync.Mutex
	changed    sync.Cond
	log        pty.Log
	ended      bool // All output is in the log.
	cols, rows int
	notes      map[string][]byte
	server     net.Conn
	sent       int64 // How much of the log the server has been sent.
	// Of the attached server's input, so much has come, and so much is discarded.
	received, outdated int64
}

func spawn(number int, program pty.Program) (*held, error) {
	master, slave, err := openTerminal()
	if err != nil {
		return nil, fmt.Errorf("no pseudo-terminal could be opened; close some terminals: %w", err)
	}
	defer slave.Close()
	h := &held{number: number, master: master, device: slave.Name(), input: pty.NewQueue(master), notes: map[string][]byte{}}
	h.changed.L = &h.mu
	h.resize(program.Cols, program.Rows)
	if program.User != nil {
		_ = slave.Chown(int(program.User.Uid), -1) // For programs that reopen it by name.
	}
	h.process, err = child.Start(&exec.Cmd{
		Path: program.Path, Args: program.Args, Env: program.Env, Dir: program.Dir,
		Stdin: slave, Stdout: slave, Stderr: slave,
		SysProcAttr: &syscall.SysProcAttr{Setsid: true, Setctty: true, Credential: program.User},
	})
	if err != nil {
		master.Close()
		return nil, err
	}
	go h.read()
	go func() {
		// Jobs may keep the terminal open for ever, so the reader needs waking.
		<-h.process.Done()
		_ = master.SetReadDeadline(time.Now())
	}()
	return h, nil
}

// openTerminal returns a non-blocking master, whose Close ends a Read.
func openTerminal() (master, slave *os.File, err error) {
	blocking, slave, err := creack.Open()
	if err != nil {
		return nil, nil, err
	}
	defer blocking.Close()
	fd, err := unix.FcntlInt(blocking.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		slave.Close()
		return nil, nil, err
	}
	_ = unix.SetNonblock(fd, true)
	if modes, err := unix.IoctlGetTermios(fd, pty.GetModes); err == nil {
		modes.Iflag |= unix.IUTF8 // Backspace erases a whole character.
		_ = unix.IoctlSetTermios(fd, pty.SetModes, modes)
	}
	return os.NewFile(uintptr(fd), "terminal"), slave, nil
}

// control uses the master's descriptor, unless it is closed.
func (h *held) control(use func(fd int)) {
	if raw, err := h.master.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { use(int(fd)) })
	}
}

func (h *held) read() {
	buffer := make([]byte, 8<<10)
	for {
		n, err := h.master.Read(buffer)
		h.record(buffer[:n])
		if errors.Is(err, syscall.EIO) {
			// Nothing has the terminal open, though the program may open it again.
			select {
			case <-h.process.Done():
			case <-time.After(100 * time.Millisecond):
				continue
			}
		}
		if err != nil {
			break
		}
	}
	<-h.process.Done()
	pty.Drain(h.master, h.record)
	h.master.Close()
	h.mu.Lock()
	defer h.mu.Unlock()
	h.ended = true
	h.changed.Broadcast()
}

func (h *held) record(output []byte) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for h.server != nil && h.log.End()-h.sent > window {
		h.changed.Wait()
	}
	h.log.Append(output)
	h.changed.Broadcast()
}

func (h *held) retained() [][]byte {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.log.Since(0)
}

func (h *held) resize(cols, rows int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.cols, h.rows = cols, rows
	h.control(func(fd int) {
		_ = unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Col: uint16(cols), Row: uint16(rows)})
	})
}

// accept queues input, but not what was discarded on its way here.
func (h *held) accept(input []byte) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.received += int64(len(input)); h.received > h.outdated {
		for piece := range slices.Chunk(input, pty.Piece) {
			h.input.Put(piece)
		}
	}
}

// discard drops the first bytes of the server's input, as far as they are unread, wherever they wait.
func (h *held) discard(written int64) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.outdated = written
	h.input.Discard()
	h.flush() // This lets a write that is under way finish.
	h.input.Do(h.flush)
}

// flush holds the master open meanwhile, or the device could become another terminal's.
func (h *held) flush() {
	h.control(func(int) {
		if fd, err := unix.Open(h.device, unix.O_RDONLY|unix.O_NOCTTY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0); err == nil {
			_ = pty.FlushInput(fd)
			_ = unix.Close(fd)
		}
	})
}

func (h *held) signal(target pty.Target, signal syscall.Signal) {
	if target == pty.Leader {
		h.process.Signal(signal)
	} else if group := h.foregroundGroup(); group > 0 {
		_ = syscall.Kill(-group, signal)
	}
}

func (h *held) foregroundGroup() (group int) {
	h.control(func(fd int) { group, _ = unix.IoctlGetInt(fd, unix.TIOCGPGRP) })
	return group
}

// close returns once the program is reaped.
func (h *held) close() {
	h.detach(nil)
	job := h.foregroundGroup()
	h.signal(pty.Foreground, syscall.SIGHUP)
	h.master.Close()
	select {
	case <-h.process.Done():
		return
	default:
	}
	deadline := time.Now().Add(hangUpGrace)
	h.process.Stop(syscall.SIGHUP, hangUpGrace)
	for job > 0 && syscall.Kill(-job, 0) == nil {
		if time.Now().After(deadline) {
			_ = syscall.Kill(-job, syscall.SIGKILL)
			return
		}
		time.Sleep(5 * time.Millisecond)
	}
}
