// Package bidi carries WebDriver BiDi over a WebSocket. Its commands, replies and
// events are those of the DevTools protocol in another envelope, so the package
// changes the envelope and leaves queues and pending calls to cdp/wire.
package bidi

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"strings"

	"github.com/fasthttp/websocket"

	"github.com/troupe-project/troupe/cdp/wire"
)

// The protocol's error codes that drivers tell apart.
const (
	NoSuchAlert          = "no such alert"
	NoSuchFrame          = "no such frame"
	NoSuchHistoryEntry   = "no such history entry"
	UnknownCommand       = "unknown command"
	UnsupportedOperation = "unsupported operation"
)

// Dial connects to a browser. The session ends when the browser hangs up or exits.
func Dial(ctx context.Context, url string) (*wire.Session, error) {
	dialer := websocket.Dialer{ReadBufferSize: 64 << 10, WriteBufferSize: 64 << 10}
	socket, _, err := dialer.DialContext(ctx, url, nil) //nolint:bodyclose // An upgrade has no body.
	if err != nil {
		return nil, err
	}
	conn := wire.New(&incoming{socket: socket}, &outgoing{socket: socket})
	go func() {
		<-conn.Done()
		socket.Close()
	}()
	return conn.Session(""), nil
}

// Refusal returns the code and the words of the browser's refusal of a command,
// or nothing if err is something else.
func Refusal(err error) (code, words string) {
	if refused, ok := errors.AsType[*wire.Error](err); ok {
		return refused.Data, strings.TrimPrefix(refused.Message, "Error: ")
	}
	return "", ""
}

// Is reports whether err is a refusal with this code.
func Is(err error, code string) bool {
	actual, _ := Refusal(err)
	return actual == code
}

// outgoing sends each NUL-ended command as one message.
type outgoing struct {
	socket  *websocket.Conn
	partial []byte
}

func (o *outgoing) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0; {
		piece, after, ended := bytes.Cut(rest, []byte{0})
		o.partial, rest = append(o.partial, piece...), after
		if !ended {
			break
		}
		if err := o.socket.WriteMessage(websocket.TextMessage, o.partial); err != nil {
			return 0, err
		}
		o.partial = nil
	}
	return len(p), nil
}

// incoming reads messages as a stream of NUL-ended ones.
type incoming struct {
	socket *websocket.Conn
	unread bytes.Reader
}

func (i *incoming) Read(p []byte) (int, error) {
	if i.unread.Len() == 0 {
		_, message, err := i.socket.ReadMessage()
		if err != nil {
			return 0, io.EOF
		}
		i.unread.Reset(append(rewrap(message), 0))
	}
	n, err := i.unread.Read(p)
	if i.unread.Len() == 0 {
		i.unread.Reset(nil)
	}
	return n, err
}

// rewrap drops a message's type, and gives an error the form that wire knows.
// Results and events are not parsed, whatever their size.
func rewrap(message []byte) []byte {
	for _, head := range []string{`{"type":"success",`, `{"type":"event",`} {
		if bytes.HasPrefix(message, []byte(head)) {
			message[len(head)-1] = '{'
			return message[len(head)-1:]
		}
	}
	var failure struct {
		ID             int
		Error, Message string
	}
	if json.Unmarshal(message, &failure) != nil || failure.Error == "" {
		return message
	}
	rewrapped, _ := json.Marshal(map[string]any{
		"id": failure.ID, "error": wire.Error{Code: wire.CodeServerError, Message: failure.Message, Data: failure.Error},
	})
	return rewrapped
}
