package httpapi

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"time"

	"github.com/fasthttp/websocket"

	"github.com/troupe-project/troupe/actors/live"
	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/httpapi/api"
	"github.com/troupe-project/troupe/internal/fault"
)

// maxLiveOrder is enough for a long paste.
const maxLiveOrder = 1 << 20

// serveLiveSocket serves a browser's live view. docs/pages.md has the protocol.
// A plain request gets as far as the upgrade, so that the page can learn why it is refused.
func serveLiveSocket(x *exchange) error {
	stay, leave := context.WithCancel(x.server.life)
	grant := x.grant
	viewer, err := x.ask(live.Join{WatchBrowser: x.request.(msg.WatchBrowser), Guest: grant != nil, Stay: stay})
	serve := func(ctx context.Context, socket *websocket.Conn) {
		defer leave()
		relayLive(ctx, socket, viewer.(*live.Viewer), grant)
	}
	if err == nil {
		err = x.upgrade(serve)
	}
	if err != nil {
		leave()
	}
	return err
}

func relayLive(ctx context.Context, socket *websocket.Conn, viewer *live.Viewer, grant *msg.Grant) {
	ctx, stop := context.WithCancelCause(ctx)
	orders, heard := make(chan msg.LiveOrder), make(chan struct{})
	go func() {
		defer close(heard)
		stop(readOrders(ctx, socket, orders))
	}()
	attend(ctx, socket)
	err := viewer.Run(ctx, orders, liveScreen{socket})
	stop(err)
	switch {
	case grant.Ended():
		sayGoodbye(socket, websocket.CloseNormalClosure, shareEnded)
	case errors.Is(err, errBadOrder):
		sayGoodbye(socket, firstFaultCode+errBadOrder.Code.Status, errBadOrder.Message)
	default:
		sayGoodbye(socket, websocket.CloseGoingAway, "the browser or the server has stopped")
	}
	// Closing with orders unread would reset the link, and lose the goodbye.
	<-heard
}

var errBadOrder = fault.Validation.New(`each message must be a JSON object, like {"type": "show", "tabId": 2}`)

func readOrders(ctx context.Context, socket *websocket.Conn, orders chan<- msg.LiveOrder) error {
	// Only a pong shows that the viewer reads.
	alive := func(string) error { return socket.SetReadDeadline(time.Now().Add(silenceLimit)) }
	_ = alive("")
	socket.SetPongHandler(alive)
	socket.SetReadLimit(maxLiveOrder)
	for {
		message, err := readMessage(socket)
		if err != nil {
			return err
		}
		var order msg.LiveOrder
		if json.Unmarshal(message, &order) != nil {
			return errBadOrder
		}
		select {
		case orders <- order:
		case <-ctx.Done():
		}
	}
}

// liveScreen is a live.Screen at the far end of a socket.
type liveScreen struct{ socket *websocket.Conn }

func (s liveScreen) writer() *websocket.Conn {
	_ = s.socket.SetWriteDeadline(time.Now().Add(silenceLimit))
	return s.socket
}

func (s liveScreen) ShowState(state msg.LiveState) error {
	return s.writer().WriteJSON(struct {
		Type string `json:"type"`
		msg.LiveState
	}{"state", state})
}

func (s liveScreen) ShowOutcome(err error) error {
	if err == nil {
		return s.writer().WriteJSON(map[string]string{"type": "done"})
	}
	return s.writer().WriteJSON(struct {
		Type string `json:"type"`
		api.Failure
	}{"failed", failureOf(fault.From(err))})
}

func (s liveScreen) ShowPicture(tabID int, picture driver.Picture) error {
	frame := make([]byte, 0, 12+len(picture.JPEG))
	for _, number := range []int{tabID, picture.Width, picture.Height} {
		frame = binary.BigEndian.AppendUint32(frame, uint32(number))
	}
	return s.writer().WriteMessage(websocket.BinaryMessage, append(frame, picture.JPEG...))
}
