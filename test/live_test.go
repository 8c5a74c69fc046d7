package test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image/jpeg"
	"strings"
	"testing"
	"time"

	"github.com/fasthttp/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/troupe-project/troupe/test/harness"
)

// liveViewer is a client of a browser's live view.
type liveViewer struct {
	t      *testing.T
	socket *websocket.Conn
	state  gjson.Result
	// outcomes are the "done" and "failed" messages that nobody has taken.
	outcomes []gjson.Result
	pictures int
	// colour is that of the middle of the latest picture, and size its viewport.
	colour, size string
	// stalled keeps pictures from being acknowledged.
	stalled bool
}

func dialSocket(t *testing.T, url string) *websocket.Conn {
	socket, _, err := websocket.DefaultDialer.Dial("ws"+strings.TrimPrefix(url, "http"), nil)
	require.NoError(t, err)
	t.Cleanup(func() { socket.Close() })
	socket.SetReadDeadline(time.Now().Add(harness.Patience))
	return socket
}

func watchLive(t *testing.T, browser harness.API, token string) *liveViewer {
	viewer := &liveViewer{t: t, socket: dialSocket(t, browser.Base+"/live?token="+token)}
	viewer.until(func() bool { return viewer.state.Exists() })
	return viewer
}

func (v *liveViewer) read() error {
	kind, data, err := v.socket.ReadMessage()
	switch message := gjson.ParseBytes(data); {
	case err != nil:
		return err
	case kind == websocket.BinaryMessage:
		v.look(data)
	case message.Get("type").Str == "state":
		v.state = message
	default:
		v.outcomes = append(v.outcomes, message)
	}
	return nil
}

func (v *liveViewer) look(frame []byte) {
	picture, err := jpeg.Decode(bytes.NewReader(frame[12:]))
	require.NoError(v.t, err)
	r, g, b, _ := picture.At(picture.Bounds().Dx()/2, picture.Bounds().Dy()/2).RGBA()
	v.colour, v.size = fmt.Sprintf("#%x%x%x", r>>15*15, g>>15*15, b>>15*15), fmt.Sprint(binary.BigEndian.Uint32(frame[4:]), "x", binary.BigEndian.Uint32(frame[8:]))
	if v.pictures++; !v.stalled {
		_ = v.socket.WriteJSON(JSON{"type": "seen"})
	}
}

func (v *liveViewer) until(holds func() bool) {
	v.t.Helper()
	for !holds() {
		require.NoError(v.t, v.read(), "showing %s in %s", v.colour, v.state.Raw)
	}
}

func (v *liveViewer) sees(colour string) {
	v.t.Helper()
	v.until(func() bool { return v.colour == colour })
}

// send aims an order at the tab that is shown, unless it names one.
func (v *liveViewer) send(order JSON) {
	if order["tabId"] == nil {
		order["tabId"] = v.state.Get("tabId").Int()
	}
	require.NoError(v.t, v.socket.WriteJSON(order))
}

// command returns the code of the order's failure, or nothing.
func (v *liveViewer) command(order JSON) string {
	v.t.Helper()
	v.send(order)
	v.until(func() bool { return len(v.outcomes) > 0 })
	defer func() { v.outcomes = v.outcomes[1:] }()
	return v.outcomes[0].Get("code").Str
}

func (v *liveViewer) click(x, y int) {
	for _, phase := range []string{"down", "up"} {
		v.send(JSON{"type": "mouse", "phase": phase, "x": x, "y": y, "button": "left", "clicks": 1})
	}
}

func (v *liveViewer) closesWith(code int) {
	v.t.Helper()
	var err error
	for err == nil {
		err = v.read()
	}
	assert.True(v.t, websocket.IsCloseError(err, code), "%v", err)
}

const livePage = `<body style="margin:0;height:3000px;background:#f00">
	<input style="position:fixed;top:0;width:200px;height:50px" oninput="if (value == 'aé') document.body.style.background = '#0f0'">
	<button style="position:fixed;top:60px;width:200px;height:50px" onclick="document.body.style.background = prompt('Which?')">Ask</button>
	<script>onscroll = () => document.body.style.background = '#0ff'</script>`

func TestLiveView(t *testing.T) {
	for _, engine := range []string{"chromium", "firefox"} {
		t.Run(engine, func(t *testing.T) {
			browser, site := harness.Shared(t).Browser(t), harness.NewSite(t)
			browser.Get("/thumbnail").Fails(404, "NOT_FOUND")
			browser.Post("/start", JSON{"browser": engine, "viewport": JSON{"width": 500, "height": 400, "deviceScaleFactor": 2}}).OK()
			open(browser, site.Page("/", livePage))
			testThumbnail(t, browser)
			viewer := watchLive(t, browser, harness.Token)
			testLiveInput(t, viewer)
			testLiveTabs(t, viewer, browser, site)
			testStalledViewer(t, browser)
			browser.Get("/stop").OK()
			viewer.closesWith(websocket.CloseGoingAway)
		})
	}
}

func testThumbnail(t *testing.T, browser harness.API) {
	lastUse := func() string {
		return harness.Shared(t).API(t).Get("/api/v1/browsers").OK().Get(fmt.Sprintf(`browsers.#(browser_id=="%d").lastUsedAt`, browser.ID)).Str
	}
	before := lastUse()
	harness.Eventually(t, "there is a thumbnail", func() bool { return browser.Get("/thumbnail").Header.Get("Content-Type") == "image/jpeg" })
	assert.Equal(t, before, lastUse())
}

func testLiveInput(t *testing.T, viewer *liveViewer) {
	viewer.sees("#f00")
	assert.Equal(t, "500x400", viewer.size)
	viewer.click(20, 20)
	viewer.send(JSON{"type": "text", "text": "for another tab", "tabId": 1})
	for _, phase := range []string{"down", "up"} {
		viewer.send(JSON{"type": "key", "phase": phase, "key": "a", "code": "KeyA", "keyCode": 65, "text": "a"})
	}
	viewer.send(JSON{"type": "text", "text": "é"})
	viewer.sees("#0f0")

	viewer.click(20, 80)
	viewer.until(func() bool { return viewer.state.Get("dialog.message").Str == "Which?" })
	assert.Empty(t, viewer.command(JSON{"type": "dialog", "accept": true, "text": "#00f"}))
	viewer.sees("#00f")
	viewer.send(JSON{"type": "wheel", "x": 300, "y": 300, "deltaY": 200})
	viewer.sees("#0ff")
}

func testLiveTabs(t *testing.T, viewer *liveViewer, browser harness.API, site *harness.Site) {
	assert.Equal(t, "VALIDATION_ERROR", viewer.command(JSON{"type": "browse", "url": "file:///etc/passwd"}))
	assert.Empty(t, viewer.command(JSON{"type": "open"}))
	viewer.until(func() bool { return viewer.state.Get("tabId").Int() == 3 })
	site.Page("/popup", `<body style="background:#f0f">`)
	opener := strings.Replace(site.Page("/opener", `<body style="background:#ff0"><script>onclick = () => open('/popup')</script>`), site.URL, site.OtherURL, 1)
	assert.Empty(t, viewer.command(JSON{"type": "browse", "url": opener}))
	viewer.sees("#ff0")
	viewer.click(20, 20)
	viewer.sees("#f0f")
	assert.Empty(t, viewer.command(JSON{"type": "close"}))
	viewer.sees("#ff0")
	assert.Equal(t, "2", browser.Get("/tabs").OK().Get("#(isActive==true).id").Raw, "a person's tabs leave the active one alone")
}

// A viewer that takes no pictures is sent none, and then gets the page as it is by then.
func testStalledViewer(t *testing.T, browser harness.API) {
	viewer := watchLive(t, browser, harness.Token)
	viewer.stalled = true
	evaluate(browser, `(async () => {
		for (let i = 0; i < 30; i++) {
			document.body.style.background = 'rgb(' + i * 4 + ',0,0)';
			await new Promise((resolve) => setTimeout(resolve, 20));
		}
		document.body.style.background = '#fff';
	})()`)
	assert.Equal(t, "VALIDATION_ERROR", viewer.command(JSON{"type": "nonsense"}))
	assert.LessOrEqual(t, viewer.pictures, 2)
	viewer.stalled = false
	viewer.send(JSON{"type": "seen"})
	viewer.sees("#fff")
}
