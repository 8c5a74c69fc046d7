package bidi

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/fasthttp/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe-project/troupe/cdp/wire"
)

// answer plays a browser whose messages may have their keys in any order.
func answer(w http.ResponseWriter, r *http.Request) {
	socket, err := new(websocket.Upgrader).Upgrade(w, r, nil)
	if err != nil {
		return
	}
	defer socket.Close()
	forms := map[string]string{
		"usual":    `{"type":"success","id":%d,"result":%s}`,
		"shuffled": `{"id":%d, "result":%s, "type":"success"}`,
		"refused":  `{"type":"error","id":%d,"error":"no such frame","message":"Error: gone","data":%s}`,
	}
	var command struct {
		ID     int
		Method string
		Params json.RawMessage
	}
	for socket.ReadJSON(&command) == nil && forms[command.Method] != "" {
		_ = socket.WriteMessage(websocket.TextMessage, []byte(`{"type":"event","method":"heard","params":{"n":1}}`))
		_ = socket.WriteMessage(websocket.TextMessage, fmt.Appendf(nil, forms[command.Method], command.ID, command.Params))
	}
}

func TestRepliesEventsRefusalsAndTheEnd(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(answer))
	defer server.Close()
	session, err := Dial(t.Context(), "ws"+strings.TrimPrefix(server.URL, "http"))
	require.NoError(t, err)
	events := make(chan string, 10)
	session.Listen(func(method string, params []byte) { events <- method + string(params) })

	sent := map[string]string{"text": strings.Repeat("\x00é\"", 100_000)}
	for _, method := range []string{"usual", "shuffled"} {
		var echoed map[string]string
		require.NoError(t, session.Call(t.Context(), method, sent, &echoed))
		assert.True(t, sent["text"] == echoed["text"], method)
		assert.Equal(t, `heard{"n":1}`, <-events)
	}
	code, words := Refusal(session.Call(t.Context(), "refused", struct{}{}, nil))
	assert.Equal(t, []string{NoSuchFrame, "gone"}, []string{code, words})
	assert.ErrorIs(t, session.Call(t.Context(), "hang up", struct{}{}, nil), wire.ErrClosed)
}
