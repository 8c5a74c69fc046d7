package httpapi

import (
	"context"
	"io"
	"net"
	"strconv"
	"sync"
	"time"

	"github.com/fasthttp/websocket"

	"github.com/troupe-project/troupe/actors/display/rfb"
	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/httpapi/api"
	"github.com/troupe-project/troupe/internal/fault"
)

// pairByAddress gives a shell that is started at terminal-N display N. Only
// POST /create takes its display from the caller alone.
func (x *exchange) pairByAddress() {
	if x.address.kind == msg.TerminalKind && x.address.id != 0 && x.op != api.CreateTerminal.Operation {
		x.input.Query.Set("display", strconv.Itoa(x.address.id))
	}
}

// serveDisplaySocket relays VNC between a WebSocket and a display's private socket.
func serveDisplaySocket(x *exchange) error {
	if err := x.requireUpgrade(); err != nil {
		return err
	}
	request := x.request.(msg.WatchDisplay)
	view, err := x.ask(request.ViewDisplay)
	if err != nil {
		return err
	}
	display, err := dialDisplay(view.(msg.DisplayView).Socket, request.Readonly)
	if err != nil {
		return fault.DisplayUnavailable.New("the display does not answer (%w); try again", err).With(fault.RetryAfter, 1)
	}
	grant := x.grant
	err = x.upgrade(func(ctx context.Context, socket *websocket.Conn) {
		relayDisplay(ctx, socket, display, grant, request.Readonly)
	}, "binary")
	if err != nil {
		display.Close()
	}
	return err
}

func dialDisplay(path string, readonly bool) (net.Conn, error) {
	display, err := net.Dial("unix", path)
	if err != nil || !readonly {
		return display, err
	}
	_ = display.SetDeadline(time.Now().Add(stallTimeout))
	if err := rfb.Watch(display); err != nil {
		display.Close()
		return nil, err
	}
	_ = display.SetDeadline(time.Time{})
	return display, nil
}

func relayDisplay(ctx context.Context, socket *websocket.Conn, display net.Conn, grant *msg.Grant, readonly bool) {
	defer display.Close()
	defer context.AfterFunc(ctx, func() { display.Close() })()
	var sending sync.Mutex
	send := func(p []byte) error {
		sending.Lock()
		defer sending.Unlock()
		_ = socket.SetWriteDeadline(time.Now().Add(stallTimeout))
		return socket.WriteMessage(websocket.BinaryMessage, p)
	}
	inputEnded := make(chan struct{})
	go func() {
		defer close(inputEnded)
		defer display.Close()
		if input := websocket.JoinMessages(socket, ""); !readonly {
			_, _ = io.Copy(display, input)
		} else if rfb.CopyReadonly(display, input, func(greeting string) { _ = send([]byte(greeting)) }) {
			sayGoodbye(socket, websocket.ClosePolicyViolation, "this view is read-only")
		}
	}()
	buffer := make([]byte, 64<<10)
	for {
		n, err := display.Read(buffer)
		if err != nil || send(buffer[:n]) != nil {
			break
		}
	}
	closeDisplay(ctx, socket, grant)
	display.Close()
	_ = socket.SetReadDeadline(time.Now().Add(goodbyeTimeout))
	<-inputEnded
}

// closeDisplay tells the viewer why it is being left.
func closeDisplay(ctx context.Context, socket *websocket.Conn, grant *msg.Grant) {
	if grant != nil {
		// An X server that dies drops its viewers before its actor hears of it, and ends the share.
		select {
		case <-ctx.Done():
		case <-time.After(goodbyeTimeout):
		}
	}
	if grant.Ended() {
		sayGoodbye(socket, websocket.CloseNormalClosure, shareEnded)
	} else {
		sayGoodbye(socket, websocket.CloseGoingAway, "the display has closed")
	}
}
