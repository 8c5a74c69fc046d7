package wire

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
	"pgregory.net/rapid"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// peer is the browser's end of a pipe. It reads only when asked to.
type peer struct {
	commands *bufio.Reader
	out      *io.PipeWriter
}

func connect(t *testing.T) (*Conn, peer) {
	fromBrowser, out := io.Pipe()
	in, toBrowser := io.Pipe()
	t.Cleanup(func() { out.Close(); in.Close() })
	return New(fromBrowser, toBrowser), peer{bufio.NewReader(in), out}
}

func (p peer) next() string {
	command, _ := p.commands.ReadString(0)
	return command[:len(command)-1]
}

// say returns once the message has been delivered: the pipe has no buffer, so
// the empty message after it is read only then.
func (p peer) say(format string, args ...any) {
	fmt.Fprintf(p.out, format+"\x00", args...)
	p.out.Write([]byte{0})
}

func TestRepliesFindTheirCallersInAnyOrder(t *testing.T) {
	conn, browser := connect(t)
	conn.lastID = math.MaxInt32 - 1
	first := conn.Session("").Send("A.first", map[string]int{"n": 1})
	second := conn.Session("").Send("A.second", nil)
	assert.Equal(t, `{"id":2147483647,"method":"A.first","params":{"n":1}}`, browser.next())
	assert.Equal(t, `{"id":1,"method":"A.second"}`, browser.next())
	browser.say(`{"id":1,"error":{"code":-32601,"message":"unknown"}}`)
	browser.say(`{"id":2147483647,"result":{"n":2}}`)

	var result struct{ N int }
	require.NoError(t, first.Wait(t.Context(), &result))
	assert.Equal(t, 2, result.N)
	assert.Equal(t, &Error{Method: "A.second", Code: CodeMethodNotFound, Message: "unknown"}, second.Wait(t.Context(), nil))
}

func TestDetachingFailsTheCallsOfASessionAndItsChildren(t *testing.T) {
	conn, browser := connect(t)
	browser.say(`{"method":"Target.attachedToTarget","params":{"sessionId":"page"}}`)
	browser.say(`{"method":"Target.attachedToTarget","params":{"sessionId":"frame"},"sessionId":"page"}`)
	inFrame, inRoot := conn.Session("frame").Send("A.b", nil), conn.Session("").Send("A.b", nil)
	require.NoError(t, conn.Session("frame").Err())

	browser.say(`{"method":"Target.detachedFromTarget","params":{"sessionId":"page"}}`)
	assert.ErrorIs(t, inFrame.Wait(t.Context(), nil), ErrDetached)
	assert.ErrorIs(t, conn.Session("page").Call(t.Context(), "A.b", nil, nil), ErrDetached)
	assert.Len(t, conn.sessions, 1)

	browser.out.Close()
	assert.ErrorIs(t, inRoot.Wait(t.Context(), nil), ErrClosed)
	assert.ErrorIs(t, conn.Session("").Call(t.Context(), "A.b", nil, nil), ErrClosed)
}

func TestListenersHearEventsInOrderUntilStopped(t *testing.T) {
	conn, browser := connect(t)
	var heard []string
	stop := conn.Session("").Listen(func(method string, params []byte) { heard = append(heard, method+string(params)) })
	browser.say(`{"method":"A.one","params":{"kind":"unheard of"}}`)
	browser.say(`{"params":{},"method":"A.two"}`)
	browser.say(`{"method":"A.elsewhere","params":{},"sessionId":"gone"}`)
	stop()
	browser.say(`{"method":"A.late","params":{}}`)
	assert.Equal(t, []string{`A.one{"kind":"unheard of"}`, "A.two{}"}, heard)
}

func TestAFrozenBrowserHoldsNobodyPastTheirContext(t *testing.T) {
	conn, _ := connect(t)
	for range 3 {
		ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		assert.ErrorIs(t, conn.Session("").Call(ctx, "A.b", nil, nil), context.DeadlineExceeded)
		cancel()
	}
	assert.Empty(t, conn.calls)
}

func TestAnOversizedCommandFailsAlone(t *testing.T) {
	conn, browser := connect(t)
	var refused error
	conn.Session("").Forward("A.big", make([]byte, MaxMessage), func(_ []byte, err error) { refused = err })
	assert.ErrorIs(t, refused, ErrTooLarge)
	conn.Session("").Send("A.small", nil)
	assert.Contains(t, browser.next(), "A.small")
}

func TestReadingFromTheEndsAgreesWithAFullParse(t *testing.T) {
	text := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"sessionId", `","sessionId":"x"}`, `}`}))
	rapid.Check(t, func(t *rapid.T) {
		body, _ := json.Marshal(rapid.MapOf(text, text).Draw(t, "body"))
		raw := rapid.SampledFrom([]string{`{"id":17,"result":`, `{"method":"A.b","params":`}).Draw(t, "head") +
			string(body) + rapid.SampledFrom([]string{`}`, `,"sessionId":"0AF3"}`}).Draw(t, "tail")
		var want message
		require.NoError(t, json.Unmarshal([]byte(raw), &want))
		got, ok := parseEnds([]byte(raw))
		require.True(t, ok)
		require.Equal(t, want, got)
	})
}

func TestAListenerThatPanicsEndsOnlyItsConnection(t *testing.T) {
	conn, browser := connect(t)
	conn.Session("").Listen(func(string, []byte) { panic("boom") })
	pending := conn.Session("").Send("A.first", nil)
	fmt.Fprint(browser.out, `{"method":"A.event","params":{}}`+"\x00")
	assert.ErrorIs(t, pending.Wait(t.Context(), nil), ErrClosed)
}
