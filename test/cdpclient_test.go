package test

import (
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/fasthttp/websocket"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/troupe-project/troupe/test/harness"
)

// cdpClient is a bare client of the relay.
type cdpClient struct {
	*websocket.Conn
	t      testing.TB
	lastID int
}

func cdpOf(server *harness.Server, browser harness.API) harness.API {
	return server.At(browser.T, "cdp", browser.ID, "")
}

func dialCDP(t testing.TB, url string) *cdpClient {
	t.Helper()
	socket, _, err := websocket.DefaultDialer.Dial(strings.Replace(url, "http://", "ws://", 1), http.Header{"Authorization": {"Bearer " + harness.Token}})
	require.NoError(t, err)
	t.Cleanup(func() { socket.Close() })
	socket.SetReadDeadline(time.Now().Add(harness.Patience))
	return &cdpClient{Conn: socket, t: t}
}

// until returns the next message that has a value at a path.
func (c *cdpClient) until(path string) gjson.Result {
	c.t.Helper()
	for {
		_, frame, err := c.ReadMessage()
		require.NoError(c.t, err)
		if message := gjson.ParseBytes(frame); message.Get(path).Exists() {
			return message
		}
	}
}

func (c *cdpClient) callIn(session, method string, params JSON) gjson.Result {
	c.t.Helper()
	c.lastID++
	require.NoError(c.t, c.WriteJSON(JSON{"id": c.lastID, "method": method, "params": params, "sessionId": session}))
	for {
		if reply := c.until("id"); reply.Get("id").Int() == int64(c.lastID) {
			return reply
		}
	}
}

func (c *cdpClient) call(method string, params JSON) gjson.Result {
	c.t.Helper()
	return c.callIn("", method, params)
}

// ending reads to the close frame.
func (c *cdpClient) ending() websocket.CloseError {
	c.t.Helper()
	for {
		if _, _, err := c.ReadMessage(); err != nil {
			closed, ok := errors.AsType[*websocket.CloseError](err)
			require.True(c.t, ok, err)
			return *closed
		}
	}
}
