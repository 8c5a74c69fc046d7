package keeper

import (
	"bufio"
	"encoding/binary"
	"io"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/pty"
)

// Terminal is a pty.Terminal that the keeper holds.
type Terminal struct {
	State
	client  *Client
	conn    net.Conn
	frames  *pty.Queue
	written atomic.Int64
}

// buffers are borrowed frame by frame, so an idle terminal has none.
var buffers = sync.Pool{New: func() any { return new([]byte) }}

func (t *Terminal) Write(input []byte) error {
	err := t.frames.Offer(frame(frameInput, input))
	if err == nil {
		t.written.Add(int64(len(input)))
	}
	return err
}

func (t *Terminal) Resize(cols, rows int) {
	size := binary.BigEndian.AppendUint16(nil, uint16(cols))
	t.frames.Put(frame(frameResize, binary.BigEndian.AppendUint16(size, uint16(rows))))
}

func (t *Terminal) Note(key string, value []byte) {
	t.frames.Put(frame(frameNote, slices.Concat([]byte(key), []byte{0}, value)))
}

func (t *Terminal) DiscardInput() {
	t.tell(request{Operation: opDiscard, Written: t.written.Load()})
	t.frames.Flush()
}

func (t *Terminal) Signal(target pty.Target, signal syscall.Signal) {
	t.tell(request{Operation: opSignal, Target: target, Signal: signal})
}

func (t *Terminal) Close() {
	t.conn.Close()
	t.tell(request{Operation: opClose})
}

// Detach leaves the terminal running for another server, and ends Follow.
func (t *Terminal) Detach() {
	_ = t.conn.SetWriteDeadline(time.Now().Add(time.Second))
	t.frames.Flush()
	t.conn.Close()
}

// tell uses a connection of its own, so that it never waits behind input. It
// can fail only for a terminal that has ended, which Follow reports.
func (t *Terminal) tell(req request) {
	req.Number, req.Pid = t.Number, t.Pid
	if conn, _, err := t.client.call(req); err == nil {
		conn.Close()
	}
}

func (t *Terminal) Retained() ([]byte, error) {
	conn, _, err := t.client.call(request{Operation: opRetained, Number: t.Number, Pid: t.Pid})
	if err != nil {
		return nil, fault.TerminalEnded.New("the terminal's output went with its keeper; run a command to get a new shell")
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(answerTimeout))
	return io.ReadAll(conn)
}

func (t *Terminal) Follow(receive func(offset int64, output []byte)) pty.Exit {
	reader := bufio.NewReaderSize(t.conn, 2<<10)
	offset := t.Start
	for {
		kind, length, err := readHeader(reader)
		if err != nil {
			break
		}
		buffer := buffers.Get().(*[]byte)
		*buffer = slices.Grow((*buffer)[:0], length)[:length]
		if _, err := io.ReadFull(reader, *buffer); err != nil {
			break
		}
		switch kind {
		case frameExit:
			return pty.Exit{Code: int((*buffer)[0])}
		case frameOutput:
			receive(offset, *buffer)
			offset += int64(length)
		}
		buffers.Put(buffer)
	}
	return pty.Exit{Lost: fault.TerminalEnded.New("the keeper process that held this terminal has gone; the next command gets a new shell")}
}
