// Package keeper lets terminals outlive the server. The keeper is a small
// process that spawns their programs, holds their pseudo-terminals and logs
// their output; Client is the server's side.
//
// Each connection to the keeper's socket opens with a request and its answer.
// One that spawns or attaches then carries that terminal alone, so no terminal
// waits for another.
package keeper

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"syscall"

	"github.com/troupe-project/troupe/pty"
)

// version changes when an old keeper could not serve a new server. Adding a
// JSON field or a kind of frame does not change it: both sides skip what they
// do not know.
const version = 2

type operation string

const (
	opHello    operation = "hello" // Lists terminals, and keeps the keeper alive while connected.
	opSpawn    operation = "spawn"
	opAttach   operation = "attach"
	opRetained operation = "retained" // The output follows the answer, unframed.
	opDiscard  operation = "discard"
	opSignal   operation = "signal"
	opClose    operation = "close"
)

type request struct {
	Version   int
	Operation operation
	Number    int               `json:",omitempty"`
	Pid       int               `json:",omitempty"` // Tells a terminal from a later one of the same number.
	Notes     map[string][]byte `json:",omitempty"`
	Program   *pty.Program      `json:",omitempty"`
	Target    pty.Target        `json:",omitempty"`
	Signal    syscall.Signal    `json:",omitempty"`
	Written   int64             `json:",omitempty"` // How much input this server has sent.
}

type answer struct {
	Error   string `json:",omitempty"`
	Numbers []int  `json:",omitempty"`
	State   State
}

// State is a terminal as it was when the server attached to it.
type State struct {
	Number     int
	Pid        int
	Cols, Rows int
	Start, End int64 // The offsets of the retained output.
	Notes      map[string][]byte
}

// A frame is its kind, a 32-bit length and a payload.
const (
	frameJSON   = 'j' // A request or an answer.
	frameInput  = 'i'
	frameResize = 'r' // 16-bit columns and rows.
	frameNote   = 'n' // The key, a zero byte, the value.
	frameOutput = 'o'
	frameExit   = 'x' // One byte of status, after the last output.

	headerSize = 5
)

// maxPayload is well above the notes of a terminal whose queue is full. Tests lower it.
var maxPayload = 1 << 30

func header(kind byte, length int) []byte {
	return binary.BigEndian.AppendUint32([]byte{kind}, uint32(length))
}

func frame(kind byte, payload []byte) []byte {
	return append(header(kind, len(payload)), payload...)
}

func readHeader(r io.Reader) (kind byte, length int, err error) {
	var head [headerSize]byte
	if _, err := io.ReadFull(r, head[:]); err != nil {
		return 0, 0, err
	}
	kind, length = head[0], int(binary.BigEndian.Uint32(head[1:]))
	if length > maxPayload || (kind == frameResize && length < 4) || (kind == frameExit && length < 1) {
		return 0, 0, fmt.Errorf("a frame %q cannot have %d bytes", kind, length)
	}
	return kind, length, nil
}

func readFrame(r io.Reader) (kind byte, payload []byte, err error) {
	kind, length, err := readHeader(r)
	if err != nil {
		return 0, nil, err
	}
	payload = make([]byte, length)
	_, err = io.ReadFull(r, payload)
	return kind, payload, err
}

func writeJSON(w io.Writer, value any) error {
	payload, err := json.Marshal(value)
	if err == nil {
		_, err = w.Write(frame(frameJSON, payload))
	}
	return err
}

func readJSON(r io.Reader, value any) error {
	kind, payload, err := readFrame(r)
	if err != nil {
		return err
	}
	if kind != frameJSON {
		return fmt.Errorf("unexpected frame %q", kind)
	}
	return json.Unmarshal(payload, value)
}
