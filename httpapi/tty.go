package httpapi

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"time"

	"github.com/fasthttp/websocket"

	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/actors/terminal"
	"github.com/troupe-project/troupe/httpapi/api"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/pty/view"
)

const (
	helloTimeout   = 10 * time.Second
	maxHello       = 16 << 10
	closeNoProgram = 4404
	maxCloseReason = 123
)

// ttyHello is a viewer's first message. AuthToken is ttyd's name for the token.
type ttyHello struct {
	ttySize
	Backlog   int64  `json:"backlog"`
	Token     string `json:"token"`
	AuthToken string `json:"AuthToken"`
}

// serveTerminalSocket serves a viewer in ttyd's protocol.
func serveTerminalSocket(x *exchange) error {
	refusal := x.admitOwnerOrGuest()
	sentToken := x.input.Query.Has("token") || len(x.http.Request.Header.Peek("Authorization")) > 0
	if refusal == nil {
		refusal = x.confine()
	}
	if err := x.requireUpgrade(); err != nil || (refusal != nil && sentToken) {
		return cmp.Or(refusal, err)
	}
	server, id, request, grant := x.server, x.id, x.request.(msg.WatchTerminal), x.grant
	return x.upgrade(func(ctx context.Context, socket *websocket.Conn) {
		hello, err := readHello(ctx, socket)
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		if token := cmp.Or(hello.Token, hello.AuthToken); refusal != nil && !server.accepts(token) {
			grant, request, err = server.admitTerminalGuest(token, id, request)
			defer cancelWithShare(grant, cancel)()
		}
		var viewer *terminal.Viewer
		if err == nil {
			viewer, err = server.join(ctx, id, terminal.Join{WatchTerminal: request, Window: hello.size(), Lease: ctx, Guest: grant != nil})
		}
		if err != nil {
			closeTTY(ctx, socket, grant, err)
			return
		}
		relayTerminal(ctx, grant, &ttyLink{socket: socket, viewer: viewer, backlog: hello.Backlog, resumed: make(chan struct{}, 1)}, request.Readonly)
	}, "tty")
}

func readHello(ctx context.Context, socket *websocket.Conn) (hello ttyHello, err error) {
	socket.SetReadLimit(maxHello)
	defer socket.SetReadLimit(api.MaxJSONBody)
	_ = socket.SetReadDeadline(time.Now().Add(helloTimeout))
	defer context.AfterFunc(ctx, func() { _ = socket.NetConn().SetReadDeadline(time.Now()) })()
	if message, err := readMessage(socket); err != nil || json.Unmarshal(message, &hello) != nil {
		return hello, fault.Validation.New(`the first message must be like {"columns": 80, "rows": 24}, and come within %s`, helloTimeout)
	}
	return hello, nil
}

func (s *Server) join(ctx context.Context, id int, request terminal.Join) (*terminal.Viewer, error) {
	ctx, cancel := context.WithTimeout(ctx, s.config.RequestTimeout)
	defer cancel()
	id, release, err := s.occupy(ctx, api.TerminalSocket.Operation, id, request.WatchTerminal)
	if err != nil {
		return nil, err
	}
	defer release()
	answer, err := s.tree.Ask(ctx, msg.Terminals, id, request)
	viewer, _ := answer.(*terminal.Viewer)
	return viewer, err
}

// sessionOver says why a session's output has ended, or is empty if it will go on.
type sessionOver string

func (reason sessionOver) Error() string { return string(reason) }

func relayTerminal(ctx context.Context, grant *msg.Grant, link *ttyLink, readonly bool) {
	relaying, stop := context.WithCancelCause(ctx)
	socket, viewer := link.socket, link.viewer
	heard := make(chan struct{})
	go func() {
		defer close(heard)
		stop(link.listen())
	}()
	attend(relaying, socket)
	err := link.show(relaying, readonly)
	if errors.Is(err, io.EOF) && relaying.Err() == nil {
		err = sessionOver(viewer.Ending())
	}
	stop(err)
	closeTTY(ctx, socket, grant, err)
	// Closing with input unread would reset the link, and lose the last output.
	<-heard
}

// closeTTY tells the viewer why it is being left, and whether to come back.
func closeTTY(ctx context.Context, socket *websocket.Conn, grant *msg.Grant, err error) {
	code, reason := websocket.CloseGoingAway, "the server or the program is restarting; connect again"
	failure, failed := errors.AsType[*fault.Fault](err)
	over, _ := errors.AsType[sessionOver](err)
	switch {
	case grant.Ended():
		code, reason = websocket.CloseNormalClosure, shareEnded
	case ctx.Err() != nil, fault.Unavailable.Is(err):
	case fault.ProgramStopped.Is(err):
		code, reason = closeNoProgram, failure.Message
	case failed:
		code, reason = firstFaultCode+failure.Code.Status, failure.Message
	case over != "":
		code, reason = websocket.CloseNormalClosure, string(over)
	}
	if failed || len(reason) > maxCloseReason {
		whole, _ := json.Marshal(ttyPreferences{Error: reason})
		_ = socket.SetWriteDeadline(time.Now().Add(goodbyeTimeout))
		_ = socket.WriteMessage(websocket.BinaryMessage, append([]byte{ttySetPreferences}, whole...))
	}
	sayGoodbye(socket, code, strings.ToValidUTF8(reason[:min(len(reason), maxCloseReason)], ""))
}

type ttySize struct {
	Columns int `json:"columns"`
	Rows    int `json:"rows"`
}

func (s ttySize) size() view.Size { return view.Size{Cols: s.Columns, Rows: s.Rows} }
