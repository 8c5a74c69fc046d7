package httpapi

import (
	"bufio"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"
	"testing/synctest"
	"time"

	"github.com/fasthttp/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type hijackable struct {
	http.ResponseWriter
	conn net.Conn
}

func (h hijackable) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	return h.conn, bufio.NewReadWriter(bufio.NewReader(h.conn), bufio.NewWriter(h.conn)), nil
}

// socketPair is in memory, so that its deadlines follow a test's own clock.
func socketPair(t *testing.T) (server, client *websocket.Conn) {
	near, far := net.Pipe()
	t.Cleanup(func() { near.Close() })
	upgraded := make(chan *websocket.Conn)
	go func() {
		request, _ := http.ReadRequest(bufio.NewReader(near))
		socket, _ := new(websocket.Upgrader).Upgrade(hijackable{httptest.NewRecorder(), near}, request, nil)
		upgraded <- socket
	}()
	dialer := websocket.Dialer{NetDial: func(string, string) (net.Conn, error) { return far, nil }}
	client, _, err := dialer.Dial("ws://localhost/", nil)
	require.NoError(t, err)
	return <-upgraded, client
}

func TestIdleViewerStaysWhileItAnswersPings(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const answered = 10
		server, client := socketPair(t)
		pings, pong := 0, client.PingHandler()
		client.SetPingHandler(func(data string) error {
			if pings++; pings > answered {
				return nil
			}
			return pong(data)
		})
		go client.ReadMessage()
		go ping(t.Context(), server)

		began := time.Now()
		assert.ErrorContains(t, (&ttyLink{socket: server}).listen(), os.ErrDeadlineExceeded.Error())
		assert.Equal(t, answered*pingInterval+silenceLimit, time.Since(began))
	})
}

func TestViewerThatSendsTooMuchCanFinishAndIsToldSo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server, client := socketPair(t)
		server.SetReadLimit(10)
		client.SetCloseHandler(func(int, string) error { return nil })
		sent := make(chan error)
		go func() { sent <- client.WriteMessage(websocket.BinaryMessage, make([]byte, 1<<20)) }()
		go func() {
			defer server.Close()
			assert.ErrorIs(t, (&ttyLink{socket: server}).listen(), websocket.ErrReadLimit)
		}()

		_, _, err := client.ReadMessage()
		assert.True(t, websocket.IsCloseError(err, websocket.CloseMessageTooBig), "%v", err)
		assert.NoError(t, <-sent)
		time.Sleep(2 * goodbyeTimeout)
	})
}
