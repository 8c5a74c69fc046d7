package relay

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"go.uber.org/goleak"
	"pgregory.net/rapid"

	"github.com/troupe-project/troupe/cdp/wire"
)

// These tests script the browser's end of the pipe, to stall it at will. Real
// browsers and clients meet the relay in the end-to-end tests.
func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type scripted struct {
	*Relay
	commands *bufio.Reader
	out      io.Writer
}

func script(t *testing.T) scripted {
	fromBrowser, out := io.Pipe()
	in, toBrowser := io.Pipe()
	t.Cleanup(func() { out.Close(); in.Close() })
	return scripted{New(wire.New(fromBrowser, toBrowser), Config{FilesDir: "/files"}), bufio.NewReader(in), out}
}

func (s scripted) next() gjson.Result {
	command, _ := s.commands.ReadString(0)
	return gjson.Parse(command)
}

// say returns once the message has been handled.
func (s scripted) say(format string, args ...any) {
	fmt.Fprintf(s.out, format+"\x00", args...)
	s.out.Write([]byte{0})
}

func (s scripted) grantSession(session string) {
	id := s.next().Get("id").Int()
	s.say(`{"method":"Target.attachedToTarget","params":{"sessionId":%q}}`, session)
	s.say(`{"id":%d,"result":{"sessionId":%q}}`, id, session)
}

func (s scripted) connect(t *testing.T, session string) *Client {
	go s.grantSession(session)
	client, err := s.Connect(t.Context(), "")
	require.NoError(t, err)
	return client
}

func set[T any](t *testing.T, setting *T, value T) {
	old := *setting
	*setting = value
	t.Cleanup(func() { *setting = old })
}

func TestAClientThatStopsReadingIsDroppedAlone(t *testing.T) {
	set(t, &maxUnread, 1000)
	browser := script(t)
	stalled, reading := browser.connect(t, "A"), browser.connect(t, "B")
	event := `{"method":"New.event","params":{"kind":"unheard of","text":"` + strings.Repeat("x", 2000) + `"}`
	for range 2 {
		browser.say(`%s,"sessionId":"A"}`, event)
		browser.say(`%s,"sessionId":"B"}`, event)
		frames, ending := reading.Next()
		require.Nil(t, ending)
		assert.Equal(t, [][]byte{[]byte(event + "}")}, frames)
	}
	frames, ending := stalled.Next()
	assert.Empty(t, frames)
	assert.Equal(t, &clientBehind, ending)
	assert.Equal(t, `["Target.detachFromTarget","A"]`, browser.next().Get("[method,params.sessionId]").Raw)
}

func TestAClientOfABrowserThatStopsReadingIsTold(t *testing.T) {
	set(t, &browserPatience, 10*time.Millisecond)
	browser := script(t)
	client := browser.connect(t, "A")
	browser.conn.Session("").Forward("A.big", make([]byte, clientBacklog), func([]byte, error) {})
	client.Handle([]byte(`{"id":1,"method":"A.b"}`))
	_, ending := client.Next()
	assert.Equal(t, &browserBehind, ending)
}

func TestASessionThatComesTooLateIsGivenBack(t *testing.T) {
	browser := script(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := browser.Connect(ctx, "")
	require.ErrorIs(t, err, context.Canceled)
	browser.grantSession("late")
	assert.Equal(t, "late", browser.next().Get("params.sessionId").Str)
}

func TestTheBrowserGetsWhatWasJudged(t *testing.T) {
	browser := script(t)
	client := browser.connect(t, "A")
	client.Handle([]byte(`{"id":1,"method":"DOM.setFileInputFiles","params":{"files":["/etc/passwd"],"files":["/files/a"],"nodeId":9007199254740993}}`))
	assert.Equal(t, `{"files":["/files/a"],"nodeId":9007199254740993}`, browser.next().Get("params").Raw)
	client.Handle([]byte(`{"id":2,"method":"Browser.cl\u006fse"}`))
	assert.Equal(t, "Target.detachFromTarget", browser.next().Get("method").Str)
}

func TestFileURLsInAnySpelling(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		url := rapid.StringMatching(`[ \t\x01]*(view-source: ?)*[fF][\t\n]?[iI][lL][\r]?[eE]:[/\\]{0,3}etc`).Draw(t, "url")
		require.Error(t, checkURL("url")(nil, object{"url": url}))
		require.NoError(t, checkURL("url")(nil, object{"url": "https://example.test/?" + url}))
	})
}

func TestEveryRefusalIsValidJSON(t *testing.T) {
	client := script(t).connect(t, "A")
	value := rapid.SampledFrom([]string{`1`, `1.5`, `null`, `"\u0000"`, `"é"`, `"A.b"`, `[]`, `{}`, `"`, `{`})
	rapid.Check(t, func(t *rapid.T) {
		client.Handle(fmt.Appendf(nil, `{"id":%s,"method":%s,"params":%s,"sessionId":"\u0007"}`,
			value.Draw(t, "id"), value.Draw(t, "method"), value.Draw(t, "params")))
		frames, _ := client.Next()
		require.True(t, json.Valid(frames[0]), "%s", frames[0])
		require.Negative(t, gjson.GetBytes(frames[0], "error.code").Int())
	})
}
