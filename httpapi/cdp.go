package httpapi

import (
	"context"
	"io"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/fasthttp/websocket"

	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/cdp/relay"
	"github.com/troupe-project/troupe/internal/fault"
)

// lastFramesTimeout is how long a CDP client gets to take what was on its way
// when the connection ended, and the close frame.
const lastFramesTimeout = 10 * time.Second

var encodedSeparator = regexp.MustCompile(`(?i)%2f|%2e|%5c|\\`)

// resolveCDPPath refuses a path that a proxy in front could read as another, and
// tells the browser's endpoint from the page that shares its URL.
func (x *exchange) resolveCDPPath() error {
	switch {
	case x.address.kind != msg.CDPKind:
	case encodedSeparator.MatchString(x.address.path):
		return fault.CDPBadPath.New("the path has a backslash or an encoded separator (%%2F, %%2E, %%5C); write it plainly")
	case x.address.path == "/" && websocket.FastHTTPIsWebSocketUpgrade(x.http):
		x.address.path = "/devtools/browser"
	}
	return nil
}

// serveNewTarget also takes Chromium's form, /json/new?https://example.com.
func serveNewTarget(x *exchange) error {
	request := x.request.(msg.OpenCDPTarget)
	first, _, _ := strings.Cut(string(x.http.URI().QueryString()), "&")
	bare, _ := url.PathUnescape(first)
	if key, _, _ := strings.Cut(bare, "="); strings.Contains(key, ":") {
		request.URL = msg.Address(bare)
	}
	answer, err := x.ask(request)
	if err != nil {
		return err
	}
	return x.respond(answer)
}

func serveBrowserSocket(x *exchange) error {
	return x.joinRelay(func(stay context.Context) (any, error) {
		return x.ask(msg.JoinRelay{AutoStart: x.request.(msg.ConnectBrowser).AutoStart, Stay: stay})
	})
}

func serveTargetSocket(x *exchange) error {
	return x.joinRelay(func(stay context.Context) (any, error) {
		// A new browser would not have the target.
		running := msg.AutoStart{Start: new(false)}
		return x.ask(msg.JoinRelay{AutoStart: running, TargetID: x.request.(msg.ConnectCDPTarget).TargetID, Stay: stay})
	})
}

func serveThrowawaySocket(x *exchange) error {
	return x.joinRelay(func(stay context.Context) (any, error) {
		created, err := x.ask(msg.CreateBrowser{StartOptions: x.request.(msg.ConnectThrowaway).StartOptions, Life: stay})
		if err != nil {
			return nil, err
		}
		meta := created.(msg.Metadata)
		x.id = meta.Number()
		return x.ask(msg.JoinRelay{AutoStart: meta.Same(), Stay: stay})
	})
}

// joinRelay carries the frames of the *relay.Client that join returns. stay ends with the socket.
func (x *exchange) joinRelay(join func(stay context.Context) (any, error)) error {
	if err := x.requireUpgrade(); err != nil {
		return err
	}
	stay, leave := context.WithCancel(context.Background())
	defer func() {
		if !x.http.Hijacked() {
			leave()
		}
	}()
	client, err := join(stay)
	if err != nil {
		return err
	}
	// rod, known by this key, takes a close frame for JSON and panics.
	closeFrames := string(x.http.Request.Header.Peek("Sec-WebSocket-Key")) != "nil"
	return x.upgrade(func(ctx context.Context, socket *websocket.Conn) {
		defer leave()
		carryCDP(ctx, socket, client.(*relay.Client), closeFrames)
	})
}

// carryCDP moves frames both ways until the client has ended and been told why.
func carryCDP(ctx context.Context, socket *websocket.Conn, client *relay.Client, closeFrames bool) {
	heard := make(chan struct{})
	go func() {
		defer close(heard)
		readCommands(socket, client)
	}()
	go func() {
		defer socket.Close()
		select {
		case <-client.Done():
		case <-ctx.Done():
			client.End(relay.Ending{Code: relay.CodeGoingAway, Reason: "server shutting down"})
		}
		select {
		case <-heard:
		case <-time.After(lastFramesTimeout):
		}
	}()

	ending, ok := writeFrames(socket, client)
	if !ok || !closeFrames {
		return
	}
	sayGoodbye(socket, ending.Code, ending.Reason)
	// Closing on unread data would reset the connection, and lose the close frame.
	select {
	case <-heard:
	case <-time.After(goodbyeTimeout):
	}
}

func writeFrames(socket *websocket.Conn, client *relay.Client) (ending *relay.Ending, ok bool) {
	for ending == nil {
		var frames [][]byte
		frames, ending = client.Next()
		for _, frame := range frames {
			if socket.WriteMessage(websocket.TextMessage, frame) != nil {
				return nil, false
			}
		}
	}
	return ending, true
}

func readCommands(socket *websocket.Conn, client *relay.Client) {
	defer client.End(relay.Normal)
	for {
		_, message, err := socket.NextReader()
		if err != nil {
			return
		}
		frame, err := io.ReadAll(io.LimitReader(message, relay.MaxFrame+1))
		switch {
		case err != nil:
			return
		case len(frame) > relay.MaxFrame:
			client.End(relay.TooLarge)
		default:
			client.Handle(frame)
		}
	}
}
