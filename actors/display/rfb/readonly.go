// Package rfb lets a VNC client watch and do nothing else. See RFC 6143.
package rfb

import (
	"bufio"
	"encoding/binary"
	"io"
)

// Older versions have another handshake, after which messages would be misread.
const version = "RFB 003.008\n"

// message is the size of a message: a fixed head, and a tail that the head gives.
type message struct {
	head int
	tail func(head []byte) int
}

// watching has the messages, by type, that change nothing on the display.
var watching = map[byte]message{
	0:   {head: 20},                                                                             // SetPixelFormat
	2:   {head: 4, tail: func(h []byte) int { return 4 * int(binary.BigEndian.Uint16(h[2:])) }}, // SetEncodings
	3:   {head: 10},                                                                             // FramebufferUpdateRequest
	150: {head: 10},                                                                             // EnableContinuousUpdates
	248: {head: 9, tail: func(h []byte) int { return int(h[8]) }},                               // Fence
}

// Clipboard messages are dropped, not refused: noVNC sends one as it connects,
// even when it only watches. A negative length marks the extended form.
const cutText = 6

var clipboard = message{head: 8, tail: func(h []byte) int {
	length := int(int32(binary.BigEndian.Uint32(h[4:])))
	return max(length, -length)
}}

// CopyReadonly copies a client's bytes to a server that Watch has logged in to, until
// either fails. First it greets the client, through say, as a server without a password would.
// It reports true if it stopped because the client tried to do more than watch.
func CopyReadonly(server io.Writer, client io.Reader, say func(string)) (refused bool) {
	input := bufio.NewReader(client)
	to := server
	pass := func(size int) bool {
		_, err := io.CopyN(to, input, int64(size))
		return err == nil
	}
	say(version)
	if given, err := input.Peek(len(version)); string(given) != version {
		return err == nil
	}
	say("\x01" + noSecurity)
	_, _ = input.Discard(len(version + noSecurity))
	say(accepted)
	for size := 1; pass(size); { // The flag that asks to share comes first.
		kind, err := input.Peek(1)
		if err != nil {
			break
		}
		next, harmless := watching[kind[0]]
		if to = server; kind[0] == cutText {
			next, to = clipboard, io.Discard
		} else if !harmless {
			return true
		}
		head, err := input.Peek(next.head)
		if err != nil {
			break
		}
		if size = next.head; next.tail != nil {
			size += next.tail(head)
		}
	}
	return false
}
