package test

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/fasthttp/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/troupe-project/troupe/pty/screen"
	"github.com/troupe-project/troupe/test/harness"
)

// ttyViewer is a client of the terminal's socket, with a screen that answers
// queries as a real terminal's would.
type ttyViewer struct {
	t      *testing.T
	socket *websocket.Conn
	screen *screen.Screen
	// told has the latest frame of each kind but output.
	told     map[byte]string
	received int
}

func dialTTY(t *testing.T, base, query, hello string) *ttyViewer {
	dialer := websocket.Dialer{Subprotocols: []string{"tty"}}
	socket, _, err := dialer.Dial("ws"+strings.TrimPrefix(base, "http")+"/ws?"+query, nil)
	require.NoError(t, err)
	require.Equal(t, "tty", socket.Subprotocol())
	t.Cleanup(func() { socket.Close() })
	socket.SetReadDeadline(time.Now().Add(harness.Patience))
	viewer := &ttyViewer{t: t, socket: socket, screen: screen.New(2, 2), told: map[byte]string{}}
	viewer.send(hello)
	return viewer
}

// joinTTY returns once the viewer has been shown the screen.
func joinTTY(t *testing.T, terminal harness.API, query string, cols, rows int) *ttyViewer {
	viewer := dialTTY(t, terminal.Base, "token="+harness.Token+"&"+query, fmt.Sprintf(`{"columns":%d,"rows":%d}`, cols, rows))
	viewer.until(func() bool { return viewer.received > 0 })
	return viewer
}

func (v *ttyViewer) send(frame string) {
	require.NoError(v.t, v.socket.WriteMessage(websocket.BinaryMessage, []byte(frame)))
}

func (v *ttyViewer) read() error {
	_, frame, err := v.socket.ReadMessage()
	switch {
	case err != nil:
		return err
	case frame[0] == '0':
		v.received += len(frame) - 1
		if _, answers := v.screen.Feed(frame[1:]); len(answers) > 0 {
			v.send("0" + string(answers))
		}
	default:
		v.told[frame[0]] = string(frame[1:])
		if size := gjson.GetBytes(frame[1:], "sessionSize"); frame[0] == '2' && size.Exists() {
			v.screen.Resize(int(size.Get("columns").Int()), int(size.Get("rows").Int()))
		}
	}
	return nil
}

func (v *ttyViewer) text() string { return strings.Join(v.screen.Frame(0).Lines(), "\n") }

func (v *ttyViewer) until(holds func() bool) {
	v.t.Helper()
	for !holds() {
		require.NoError(v.t, v.read(), "the viewer has:\n%s", v.text())
	}
}

func (v *ttyViewer) sees(text string) {
	v.t.Helper()
	v.until(func() bool { return strings.Contains(v.text(), text) })
}

func (v *ttyViewer) hasSize(cols, rows int) {
	v.t.Helper()
	v.until(func() bool { c, r := v.screen.Size(); return c == cols && r == rows })
}

func (v *ttyViewer) closesWith(code int) {
	v.t.Helper()
	err := v.read()
	for ; err == nil; err = v.read() {
	}
	require.True(v.t, websocket.IsCloseError(err, code), "%v", err)
}

func TestSocketStartsAShellAndEndsWithIt(t *testing.T) {
	terminal := harness.Shared(t).Terminal(t)
	command := base64.RawURLEncoding.EncodeToString([]byte(`printf '\033]2;named\007'; stty size`))
	viewer := joinTTY(t, terminal, "shell=sh&cmd="+command, 90, 20)
	viewer.sees("20 90")
	viewer.until(func() bool { return viewer.told['1'] == "named" })
	assert.Equal(t, []string{fmt.Sprint(terminal.ID), "sh"}, []string{viewer.told['3'], viewer.told['4']})

	fresh := joinTTY(t, terminal, "reset=true&shell=bash", 80, 24)
	viewer.closesWith(websocket.CloseNormalClosure)
	assert.Equal(t, "bash", fresh.told['4'])
	fresh.send("0echo bye$((1+1)); exit\r")
	fresh.closesWith(websocket.CloseNormalClosure)
	assert.Contains(t, fresh.text(), "bye2")
}

func TestSocketRefusals(t *testing.T) {
	terminal, token := harness.Shared(t).Terminal(t), "token="+harness.Token
	const size = `{"columns":80,"rows":24}`
	dialTTY(t, terminal.Base, "", size).closesWith(4401)
	dialTTY(t, terminal.Base, "", `{"token":"wrong"}`).closesWith(4401)
	dialTTY(t, terminal.Base, token, "0ls\r").closesWith(4400)
	dialTTY(t, harness.Shared(t).URL+"/api/v1/terminal", token, size).closesWith(4400)
	missing := dialTTY(t, terminal.Base, token+"&cwd=/no/such/"+strings.Repeat("é", 80), size)
	missing.closesWith(4400)
	assert.Contains(t, missing.told['2'], "/no/such/é")
	terminal.Get("/snapshot").Fails(404, "TERMINAL_NOT_FOUND")

	_, response, _ := websocket.DefaultDialer.Dial("ws"+strings.TrimPrefix(terminal.Base, "http")+"/ws?token=wrong", nil)
	assert.Equal(t, http.StatusUnauthorized, response.StatusCode)
	terminal.Do("GET", "/ws", nil, "Authorization", "").Fails(401, "UNAUTHORIZED")
	terminal.Get("/ws").Invalid("WebSocket")

	admitted := dialTTY(t, terminal.Base, "shell=sh", `{"token":"`+harness.Token+`"}`)
	admitted.hasSize(80, 24)
}

func TestViewersShareInputAndSize(t *testing.T) {
	terminal, _ := screenTerminal(t, "sh")
	watcher := joinTTY(t, terminal, "readonly=true", 50, 10)
	watcher.hasSize(50, 10)
	wide := joinTTY(t, terminal, "", 120, 20)
	watcher.hasSize(120, 20)
	tall := joinTTY(t, terminal, "", 70, 40)
	wide.hasSize(70, 20)

	watcher.send("0echo forbidden\r")
	watcher.send(`1{"columns":60,"rows":12}`)
	tall.send(`1{"columns":72,"rows":40}`)
	tall.send("0stty size\r")
	for _, viewer := range []*ttyViewer{watcher, wide, tall} {
		viewer.sees("20 72")
	}
	wide.socket.Close()
	tall.hasSize(72, 40)
	tall.socket.Close()
	watcher.hasSize(60, 12)
	assert.Zero(t, terminal.Get("/find", "pattern", "forbidden", "scope", "all").OK().Get("total").Int())
}

func TestQueryGetsExactlyOneAnswer(t *testing.T) {
	for _, count := range []int{0, 2} {
		terminal, dir := screenTerminal(t, "sh")
		var viewers []*ttyViewer
		for range count {
			viewers = append(viewers, joinTTY(t, terminal, "", 80, 24))
		}
		typeLine(terminal, `printf '\033[5;7H\033[6n\nasked%d' 2; head -n 1 > got; echo done$((1+1))`)
		awaitOnScreen(terminal, "asked2")
		for _, viewer := range viewers {
			viewer.sees("asked2")
			viewer.send("0x")
			viewer.sees("x")
		}
		terminal.Post("/press", harness.JSON{"key": "enter"}).OK()
		awaitOnScreen(terminal, "done2")
		got, _ := os.ReadFile(filepath.Join(dir, "got"))
		assert.Equal(t, "\x1b[5;7R\n", strings.ReplaceAll(string(got), "x", ""), "%d viewers", count)
	}
}

func TestRejoiningVimAtAnotherSize(t *testing.T) {
	terminal, _ := screenTerminal(t, "bash")
	first := joinTTY(t, terminal, "", 80, 24)
	first.send("0vim -N -u NONE -i NONE -n -c 'set mouse=a'; echo \"size $(stty size)\"\r")
	first.sees("VIM - Vi IMproved")
	first.send("0ikept " + "text")
	first.sees("kept text")
	first.until(func() bool { return first.screen.Frame(0).Cursor.Visible }) // vim hides it as it draws.
	first.socket.Close()
	harness.Eventually(t, "the viewer has left", func() bool { return automationOf(terminal).Get("viewers").Int() == 0 })

	second := joinTTY(t, terminal, "", 100, 30)
	assert.True(t, second.screen.Alternate())
	second.until(func() bool {
		lines := second.screen.Frame(0).Lines()
		return lines[0] == "kept text" && lines[29] == "-- INSERT --" && second.screen.Modes() == first.screen.Modes()
	})
	second.send("0\x0f:q!\r")
	second.sees("size 30 100")
	assert.Contains(t, second.text(), "vim -N", "the shell's screen is back")
	second.send("0echo \"[$?]\"\r")
	second.sees("\n[0]")
}

func TestFloodWithALaggard(t *testing.T) {
	terminal, _ := screenTerminal(t, "bash")
	normal, stuck, paused := joinTTY(t, terminal, "", 80, 24), joinTTY(t, terminal, "", 80, 24), joinTTY(t, terminal, "", 80, 24)
	paused.send("2")
	metered := dialTTY(t, terminal.Base, "token="+harness.Token, `{"backlog":1000}`)
	metered.hasSize(80, 24)
	normal.send("0yes " + strings.Repeat("y", 70) + "\r")
	const flood = 24 << 20
	for normal.received < flood {
		_, frame, err := normal.socket.ReadMessage()
		require.NoError(t, err)
		normal.received += len(frame)
	}
	normal.send("0\x03")
	harness.Eventually(t, "the flood has ended", func() bool {
		return terminal.Post("/wait", harness.JSON{"timeout_ms": 500}).OK().Get("status").Str == "stable"
	})
	normal.send("0echo calm$((1+1))\r")
	paused.send("3")
	metered.send("4999999999")
	for _, viewer := range []*ttyViewer{normal, stuck, paused, metered} {
		viewer.sees("calm2")
	}
	assert.Less(t, stuck.received, flood*3/4)
	assert.Less(t, paused.received, flood/8)
	assert.Less(t, metered.received, flood/8)
}

func TestViewerOfARestartingServer(t *testing.T) {
	t.Parallel()
	server := harness.Start(t)
	at := func() harness.API { return server.At(t, "terminal", 1, "/api/v1/terminal") }
	viewer := joinTTY(t, at(), "shell=sh", 100, 30)
	viewer.send("0printf '\\033[6n'; echo before$((1+1)); read -r answer; echo read$((1+1)); read -r line; echo \"got [$line]\"\r")
	viewer.sees("before2")
	viewer.send("0\r")
	viewer.sees("read2")
	waiting := harness.Async(func() harness.Reply {
		return at().Post("/wait", harness.JSON{"pattern": "absent", "timeout_ms": 60_000})
	})
	harness.Eventually(t, "the wait has begun", func() bool { return automationOf(at()).Get("active_waiters").Int() == 1 })
	server.Signal(syscall.SIGTERM)
	viewer.closesWith(websocket.CloseGoingAway)
	(<-waiting).Fails(503, "UNAVAILABLE")

	server.Serve(t)
	assert.JSONEq(t, "[100,30]", at().Get("/snapshot").OK().Get("[cols,rows]").Raw)
	rejoined := joinTTY(t, at(), "", 100, 30)
	assert.Equal(t, viewer.text(), rejoined.text())
	rejoined.send("0typed\r")
	rejoined.sees("got [typed]")
}

func TestViewerOfAProgram(t *testing.T) {
	server := harness.New(t)
	config := "[[program]]\nname = 'asks'\nterminal_id = 1\ncommand = 'echo ready; read -r status; exit $status'\n"
	require.NoError(t, os.WriteFile(filepath.Join(server.Home, "config.toml"), []byte(config), 0o600))
	server.Serve(t)
	terminal := server.At(t, "terminal", 1, "/api/v1/terminal")
	viewer := joinTTY(t, terminal, "shell=bash&reset=true&cmd=bHM", 60, 10)
	viewer.sees("ready")
	viewer.send("01\r")
	viewer.closesWith(websocket.CloseGoingAway)

	harness.Eventually(t, "the program has restarted", func() bool { return terminal.Get("/sessions").Get("0.running").Bool() })
	viewer = joinTTY(t, terminal, "", 60, 10)
	viewer.send("00\r")
	viewer.closesWith(websocket.CloseNormalClosure)
	dialTTY(t, terminal.Base, "token="+harness.Token, "{}").closesWith(4404)
}
