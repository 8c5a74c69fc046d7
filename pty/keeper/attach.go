package keeper

import (
	"bytes"
	"encoding/binary"
	"io"
	"maps"
	"net"
	"time"
)

const (
	// Past floodSize bytes in floodSpan, output is gathered for gatherTime before
	// each send: the kernel hands it over in pieces too small to pass on cheaply.
	floodSize  = 64 << 10
	floodSpan  = 20 * time.Millisecond
	gatherTime = time.Millisecond
)

// attach serves the terminal to a server, in place of any other, until either
// side hangs up.
func (h *held) attach(conn net.Conn, frames io.Reader) {
	h.mu.Lock()
	if h.server != nil {
		h.server.Close()
	}
	h.server, h.sent, h.received, h.outdated = conn, h.log.Start(), 0, 0
	h.changed.Broadcast()
	state := State{
		Number: h.number, Pid: h.process.Pid, Cols: h.cols, Rows: h.rows,
		Start: h.log.Start(), End: h.log.End(), Notes: maps.Clone(h.notes),
	}
	h.mu.Unlock()

	defer h.detach(conn)
	if writeJSON(conn, answer{State: state}) != nil {
		return
	}
	go h.send(conn)
	for {
		kind, payload, err := readFrame(frames)
		if err != nil {
			return
		}
		h.obey(kind, payload)
	}
}

// detach hangs up on conn, or on any server if it is nil.
func (h *held) detach(conn net.Conn) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.server != nil && (conn == nil || h.server == conn) {
		h.server.Close()
		h.server = nil
		h.changed.Broadcast()
	}
}

func (h *held) obey(kind byte, payload []byte) {
	switch kind {
	case frameInput:
		h.accept(payload)
		h.input.AwaitRoom()
	case frameResize:
		h.resize(int(binary.BigEndian.Uint16(payload)), int(binary.BigEndian.Uint16(payload[2:])))
	case frameNote:
		key, value, _ := bytes.Cut(payload, []byte{0})
		h.mu.Lock()
		defer h.mu.Unlock()
		if len(value) == 0 {
			delete(h.notes, string(key))
		} else {
			h.notes[string(key)] = value
		}
	}
}

func (h *held) send(conn net.Conn) {
	var burst int
	var burstStart time.Time
	for {
		output, attached := h.nextOutput(conn)
		if !attached {
			return
		}
		if output == nil {
			_, _ = conn.Write(frame(frameExit, []byte{byte(h.process.ExitCode())}))
			return
		}
		if _, err := (&net.Buffers{header(frameOutput, len(output)), output}).WriteTo(conn); err != nil {
			return
		}
		if now := time.Now(); now.Sub(burstStart) > floodSpan {
			burst, burstStart = 0, now
		}
		if burst += len(output); burst > floodSize && h.unsent() < floodSize {
			time.Sleep(gatherTime)
		}
	}
}

func (h *held) unsent() int64 {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.log.End() - h.sent
}

// nextOutput waits for bytes that conn has not had. There are none at the end.
func (h *held) nextOutput(conn net.Conn) (output []byte, attached bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for h.server == conn && h.sent == h.log.End() && !h.ended {
		h.changed.Wait()
	}
	if h.server != conn {
		return nil, false
	}
	output = h.log.At(h.sent)
	h.sent += int64(len(output))
	h.changed.Broadcast()
	return output, true
}
