package httpapi

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/fasthttp/websocket"
	"github.com/valyala/fasthttp"

	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/internal/fault"
)

const (
	// goodbyeTimeout is how long a peer gets to take a close frame.
	goodbyeTimeout = 2 * time.Second
	pingInterval   = 30 * time.Second
	// silenceLimit is how long a viewer may send nothing, not even a pong.
	silenceLimit = 3 * pingInterval
	// A fault closes the socket with this plus its HTTP status.
	firstFaultCode = 4000
)

// requireUpgrade refuses a plain request, before anything is started for it.
func (x *exchange) requireUpgrade() error {
	if !websocket.FastHTTPIsWebSocketUpgrade(x.http) {
		return fault.Validation.New("this is a WebSocket endpoint; connect to it with a WebSocket client")
	}
	return nil
}

// upgrade answers with a WebSocket. Unless it fails, serve runs once the handler
// has returned, so it must not use x. Its context carries the caller, and ends
// at shutdown, with the caller's share and when serve returns. The socket is closed then: reads in other
// goroutines fail, and writes must have ended.
func (x *exchange) upgrade(serve func(ctx context.Context, socket *websocket.Conn), subprotocols ...string) error {
	var refusal error
	upgrader := websocket.FastHTTPUpgrader{
		Subprotocols: subprotocols,
		// No credential is ambient, so a foreign page gains nothing.
		CheckOrigin: func(*fasthttp.RequestCtx) bool { return true },
		Error: func(_ *fasthttp.RequestCtx, _ int, reason error) {
			refusal = fault.Validation.New("this is a WebSocket endpoint, and the handshake is not valid (%w)", reason)
		},
	}
	var handshake []byte
	server, caller, grant, tenure := x.server, x.caller(), x.grant, x.tenure
	err := upgrader.Upgrade(x.http, func(socket *websocket.Conn) {
		defer server.sockets.Done()
		defer socket.Close()
		defer func() {
			if reason := recover(); reason != nil {
				_ = fault.Panicked(reason)
			}
		}()
		ctx, cancel := whileTenured(msg.WithCaller(server.life, caller), tenure)
		defer cancel()
		defer cancelWithShare(grant, cancel)()
		_, _ = socket.NetConn().Write(handshake)
		serve(ctx, socket)
	})
	if err != nil {
		return refusal
	}
	// fasthttp skips the hijack if it cannot send the handshake, and what was
	// opened for the socket would leak.
	x.http.HijackSetNoResponse(true)
	handshake = x.http.Response.Header.AppendBytes(nil)
	server.sockets.Add(1)
	return nil
}

// attend pings a viewer until ctx ends, and then cuts it off if it neither reads nor answers the goodbye.
func attend(ctx context.Context, socket *websocket.Conn) {
	go ping(ctx, socket)
	context.AfterFunc(ctx, func() { time.AfterFunc(goodbyeTimeout, func() { socket.Close() }) })
}

func ping(ctx context.Context, socket *websocket.Conn) {
	ticker := time.NewTicker(pingInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			_ = socket.WriteControl(websocket.PingMessage, nil, time.Now().Add(silenceLimit))
		case <-ctx.Done():
			return
		}
	}
}

// readMessage lets a peer finish sending a message that is over the read limit.
// Closing on unread data would reset the link, and lose the library's 1009.
func readMessage(socket *websocket.Conn) ([]byte, error) {
	_, message, err := socket.ReadMessage()
	if errors.Is(err, websocket.ErrReadLimit) {
		_ = socket.SetReadDeadline(time.Now().Add(goodbyeTimeout))
		_, _ = io.Copy(io.Discard, socket.NetConn())
	}
	return message, err
}

// sayGoodbye sends a close frame. It is safe beside other writes.
func sayGoodbye(socket *websocket.Conn, code int, reason string) {
	_ = socket.WriteControl(websocket.CloseMessage, websocket.FormatCloseMessage(code, reason), time.Now().Add(goodbyeTimeout))
}

// awaitSockets waits for the sockets to say goodbye, or for ctx.
func (s *Server) awaitSockets(ctx context.Context) error {
	closed := make(chan struct{})
	go func() {
		s.sockets.Wait()
		close(closed)
	}()
	select {
	case <-closed:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
