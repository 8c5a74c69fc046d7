package test

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/fasthttp/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe-project/troupe/test/harness"
)

// rareNumber is for displays, whose numbers are the whole machine's.
func rareNumber() int { return 30_000 + rand.IntN(9_000) }

func displayState(system harness.API, number int) string {
	return system.Get("/displays").OK().Get(fmt.Sprintf("#(display==%d).state", number)).Str
}

func TestHeadfulBrowserLoadsAnExtensionOnItsOwnDisplay(t *testing.T) {
	s, site, extension := harness.Shared(t), harness.NewSite(t), t.TempDir()
	for name, content := range map[string]string{
		"manifest.json": `{"manifest_version": 3, "name": "Mark", "version": "1", "content_scripts": [{"matches": ["<all_urls>"], "js": ["mark.js"]}]}`,
		"mark.js":       `document.title = "Marked"`,
	} {
		require.NoError(t, os.WriteFile(filepath.Join(extension, name), []byte(content), 0o600))
	}
	browser, system := s.At(t, "browser", rareNumber(), ""), systemAPI(t, s)
	number := 500 + browser.ID

	meta := browser.Get("/start", "showBrowser", "true", "extensions", extension).OK()
	assert.Equal(t, `[false,":`+strconv.Itoa(number)+`"]`, meta.Get("[headless,display]").Raw)
	assert.Equal(t, "running", displayState(system, number))
	open(browser, site.Page("/", "<title>Plain</title><h1>Hello</h1>"))
	harness.Eventually(t, "the extension has run", func() bool { return evaluate(browser, "document.title") == `"Marked"` })

	browser.Post("/tab/close", nil).OK()
	evaluate(browser, "void setTimeout(close, 100)")
	harness.Eventually(t, "the instance has gone with its last window", func() bool { return !isRunning(browser) })
	harness.Eventually(t, "the display has gone with its browser", func() bool { return displayState(system, number) == "" })
}

func TestDisplaysNameTheirMissingPackage(t *testing.T) {
	s := harness.New(t)
	s.Env = []string{"PATH=" + t.TempDir()}
	s.Serve(t, "--chromium", "/bin/sh")
	refusal := s.At(t, "browser", 1, "").Get("/start", "showBrowser", "true").Fails(503, "DISPLAY_UNAVAILABLE")
	assert.Contains(t, refusal.Text(), "tigervnc-standalone-server")
	assert.NotEmpty(t, refusal.Header.Get("Retry-After"))
	s.At(t, "display", 1, "").Post("/start", nil).Fails(503, "DISPLAY_UNAVAILABLE")
}

// drawOn runs an X program on a display of the server, and returns the file that takes its output.
func drawOn(t *testing.T, s *harness.Server, number int, program ...string) string {
	output, err := os.Create(filepath.Join(t.TempDir(), "output"))
	require.NoError(t, err)
	defer output.Close()
	cmd := exec.Command(program[0], program[1:]...)
	cmd.Env, cmd.Stdout = []string{"DISPLAY=:" + strconv.Itoa(number), "XAUTHORITY=" + filepath.Join(s.Home, "displays", "Xauthority")}, output
	require.NoError(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	return output.Name()
}

func TestDisplayPageShowsProgramsAndTakesInput(t *testing.T) {
	s := harness.Shared(t)
	display, browser, system := s.At(t, "display", rareNumber(), ""), s.Browser(t), systemAPI(t, s)
	await := func(script, want string) {
		harness.Eventually(t, script+" is "+want, func() bool { return evaluate(browser, script) == want })
	}
	const state = `document.querySelector('#state').dataset.state`
	open(browser, display.Base+"/?token="+harness.Token)
	await(state, `"live"`)

	drawOn(t, s, display.ID, "xlogo", "-bg", "#ff0000", "-fg", "#ff0000", "-geometry", "300x300+100+100")
	await(`(([r, g]) => r > 240 && g < 15)(document.querySelector('canvas').getContext('2d').getImageData(250, 250, 1, 1).data)`, "true")

	events := drawOn(t, s, display.ID, "xev", "-geometry", "600x600+660+240", "-event", "button")
	harness.Eventually(t, "a click reaches xev", func() bool {
		evaluate(browser, `(() => {
			const canvas = document.querySelector('canvas'), box = canvas.getBoundingClientRect();
			const at = { clientX: box.x + box.width / 2, clientY: box.y + box.height / 2, bubbles: true };
			canvas.dispatchEvent(new MouseEvent('mousedown', { ...at, buttons: 1 }));
			canvas.dispatchEvent(new MouseEvent('mouseup', at));
			return true;
		})()`)
		seen, _ := os.ReadFile(events)
		return bytes.Contains(seen, []byte("ButtonPress"))
	})

	// A watcher that was cut off would reconnect, on a new canvas.
	open(browser, display.Base+"/?readonly&token="+harness.Token)
	await(state, `"live"`)
	evaluate(browser, `document.querySelector('canvas').id = 'first'`)
	drawOn(t, s, display.ID, "xlogo", "-bg", "#00ff00", "-fg", "#00ff00", "-geometry", "300x300+1400+100")
	await(`(([r, g]) => r < 15 && g > 240)(document.querySelector('#first').getContext('2d').getImageData(1550, 250, 1, 1).data)`, "true")

	system.Delete("/displays/" + strconv.Itoa(display.ID)).OK()
	await(state, `"ended"`)
	assert.Empty(t, displayState(system, display.ID), "the page does not start it again")
}

// vncViewer is a client of a display's socket, past its handshake.
type vncViewer struct {
	t      *testing.T
	socket *websocket.Conn
	output io.Reader
}

func joinVNC(t *testing.T, url string) vncViewer {
	socket, _, err := websocket.DefaultDialer.Dial(url, nil)
	require.NoError(t, err)
	t.Cleanup(func() { socket.Close() })
	require.NoError(t, socket.SetReadDeadline(time.Now().Add(harness.Patience)))
	v := vncViewer{t, socket, websocket.JoinMessages(socket, "")}
	require.Equal(t, "RFB 003.008\n", v.read(12))
	v.send("RFB 003.008\n")
	require.EqualValues(t, 1, v.read(int(v.read(1)[0]))[0], "no password is needed")
	v.send("\x01")
	require.Equal(t, "\x00\x00\x00\x00", v.read(4))
	v.send("\x01")
	description := v.read(24)
	require.Equal(t, "\x07\x80\x04\x38", description[:4], "1920 by 1080")
	v.read(int(description[23])) // its name
	return v
}

func (v vncViewer) send(message string) {
	require.NoError(v.t, v.socket.WriteMessage(websocket.BinaryMessage, []byte(message)))
}

func (v vncViewer) read(size int) string {
	got := make([]byte, size)
	_, err := io.ReadFull(v.output, got)
	require.NoError(v.t, err)
	return string(got)
}

func TestReadonlyDisplaySocketGetsNoClipboardAndRefusesInput(t *testing.T) {
	s := harness.Shared(t)
	display := s.At(t, "display", rareNumber(), "")
	url := "ws" + strings.TrimPrefix(display.Base, "http") + "/websockify"
	_, refusal, err := websocket.DefaultDialer.Dial(url+"?readonly=1", nil)
	require.Error(t, err)
	assert.Equal(t, 401, refusal.StatusCode)

	defer systemAPI(t, s).Delete("/displays/" + strconv.Itoa(display.ID))
	watcher, owner := joinVNC(t, url+"?readonly=1&token="+harness.Token), joinVNC(t, url+"?token="+harness.Token)
	copied := make(chan []byte, 1)
	go func() {
		message := make([]byte, 14)
		io.ReadFull(owner.output, message)
		copied <- message
	}()
	drawOn(t, s, display.ID, "xclipboard") // It copies anew whatever is pasted to the display.
	harness.Eventually(t, "the display has copied the text", func() bool {
		owner.send("\x06\x00\x00\x00\x00\x00\x00\x06secret")
		return len(copied) > 0
	})
	assert.Contains(t, string(<-copied), "secret")
	watcher.send("\x03\x00\x00\x00\x00\x00\x00\x01\x00\x01") // a request for one pixel
	assert.Equal(t, "\x00", watcher.read(1), "the picture is the first that a watcher is sent")

	watcher.send("\x04\x01\x00\x00\x00\x00\x00a") // the key "a"
	_, err = io.ReadAll(watcher.output)
	assert.True(t, websocket.IsCloseError(err, websocket.ClosePolicyViolation), "%v", err)
}

func TestTerminalsArePairedWithDisplays(t *testing.T) {
	s, number := harness.Start(t), rareNumber()
	system := systemAPI(t, s)
	at := func(id int) harness.API { return s.At(t, "terminal", id, "/api/v1/terminal") }
	run := func(id int, command string) string {
		return strings.TrimSpace(at(id).Post("/execute", JSON{"command": command, "timeout": 80}).OK().Get("stdout").Str)
	}
	const showEyes = `(xeyes >/dev/null 2>&1 &); until xwininfo -name xeyes 2>&1 | grep -q IsViewable; do sleep 0.1; done; echo shown`

	assert.Equal(t, ":"+strconv.Itoa(number), run(number, "echo $DISPLAY"))
	assert.Equal(t, "idle", displayState(system, number))
	assert.Equal(t, "shown", run(number, showEyes))

	at(1).Post("/create", nil).OK()
	assert.Empty(t, run(1, "echo $DISPLAY"))
	at(2).Post("/create", JSON{"display": number}).OK()
	assert.Contains(t, run(2, "xwininfo -name xeyes"), "IsViewable")
	at(3).Post("/create", JSON{"display": number, "ephemeral": true}).OK()
	assert.Empty(t, run(3, "echo $DISPLAY"))
	at(number+1).Post("/create", JSON{"desktop": "jwm"}).OK()
	assert.Equal(t, "running", displayState(system, number+1))

	if os.Geteuid() == 0 {
		at(4).Post("/create", JSON{"display": number, "user": "nobody", "shell": "sh"}).OK()
		assert.Contains(t, run(4, "xwininfo -name xeyes"), "IsViewable")
		assert.Contains(t, run(4, fmt.Sprint("xwininfo -root -display :", number+1)), "unable to open display")
	}

	at(number + 1).Delete("/" + strconv.Itoa(number+1)).OK()
	assert.Equal(t, "running", displayState(system, number+1), "a display that was used outlives its terminal")

	s.Signal(syscall.SIGKILL)
	s.Serve(t)
	assert.Equal(t, "shown", run(number, showEyes), "a shell that outlives the server gets its display back")
	_ = os.Remove("/tmp/.X11-unix/X" + strconv.Itoa(number+1))
}
