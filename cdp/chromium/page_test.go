package chromium_test

import (
	"crypto/rand"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe-project/troupe/cdp/chromium"
	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/cdp/wire"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/web"
)

func TestAPopupIsAPageFromItsFirstRequest(t *testing.T) {
	site := serve(t, map[string]string{
		"/":      `<a href="http://b.localhost:PORT/popup" target="_blank">link</a>`,
		"/popup": `<title>Popup</title><script>console.log("first line")</script>`,
	})
	onBoth(t, func(t *testing.T, b *browser) {
		for _, script := range []string{`void open("/popup")`, `document.links[0].click()`} {
			page := b.open(t, site.at("a", "/"))
			eval[any](t, page, script)
			_, popup := expect(t, b, nil, func(e driver.PageOpened) bool { return e.Opener == page })
			awaitState(t, popup, func(s driver.State) bool { return s.Title == "Popup" && s.Load == web.Loaded })
			expect(t, b, popup, func(e driver.Logged) bool { return e.Text == "first line" })
			expect(t, b, popup, func(e driver.Exchanged) bool { return strings.HasSuffix(e.URL, "/popup") })
			navigated, _ := events[driver.Navigated](b, popup)
			require.Len(t, navigated, 1)
			assert.Equal(t, 200, navigated[0].HTTPStatus)
			assert.Equal(t, 800, eval[int](t, popup, "innerWidth"))
			eval[any](t, popup, "setTimeout(close, 20)")
			expect[driver.PageClosed](t, b, popup, nil)
		}
	})
}

func TestPagesThatAClientOpensBelongToTheProfile(t *testing.T) {
	site := serve(t, map[string]string{"/": `<title>Theirs</title>`})
	onBoth(t, func(t *testing.T, b *browser) {
		client := clientOf(t, b)
		var made struct{ BrowserContextID string }
		require.NoError(t, client.Call(within(t), "Target.createBrowserContext", nil, &made))
		require.NoError(t, client.Call(within(t), "Target.createTarget", map[string]any{"url": site.at("client", "/"), "browserContextId": made.BrowserContextID}, nil))
		_, page := expect(t, b, nil, func(e driver.Navigated) bool { return e.URL == site.at("client", "/") })
		awaitState(t, page, func(s driver.State) bool { return s.Title == "Theirs" && s.Load == web.Loaded })
		require.NoError(t, client.Call(within(t), "Target.disposeBrowserContext", map[string]any{"browserContextId": made.BrowserContextID}, nil))
		expect[driver.PageClosed](t, b, page, nil)
	})
}

// clientOf returns a browser session such as a CDP client gets.
func clientOf(t *testing.T, b *browser) *wire.Session {
	conn := b.process.(*chromium.Process).Conn()
	var attached struct{ SessionID string }
	require.NoError(t, conn.Session("").Call(within(t), "Target.attachToBrowserTarget", nil, &attached))
	t.Cleanup(func() {
		conn.Session("").Send("Target.detachFromTarget", map[string]any{"sessionId": attached.SessionID})
	})
	return conn.Session(attached.SessionID)
}

func TestACrashedPageFailsItsCallsAndNoOthers(t *testing.T) {
	onBoth(t, func(t *testing.T, b *browser) {
		page, neighbour := b.open(t, "data:text/html,a"), b.open(t, "")
		pending := inBackground(t, b, page, "new Promise(() => {})")
		_, _ = page.Navigate(within(t), driver.Destination{URL: "chrome://kill"}, web.Loaded)
		assert.True(t, fault.PageCrashed.Is(<-pending))
		expect[driver.PageCrashed](t, b, page, nil)
		_, err := page.Screenshot(within(t), driver.Shot{})
		assert.True(t, fault.PageCrashed.Is(err), err)
		assert.Equal(t, 2, eval[int](t, neighbour, "1+1"))
		require.NoError(t, page.Close(within(t)))
	})
}

// inBackground returns once a script has begun, with a channel for how it ends.
func inBackground(t *testing.T, b *browser, page driver.Page, script string) <-chan error {
	ended, ctx, mark := make(chan error, 1), within(t), rand.Text()
	go func() {
		_, err := page.Evaluate(ctx, `console.log("`+mark+`");`+script, web.MainWorld)
		ended <- err
	}()
	expect(t, b, page, func(e driver.Logged) bool { return e.Text == mark })
	return ended
}

func TestAHungPageCloses(t *testing.T) {
	b := full.get(t)
	page := b.open(t, "data:text/html,<body onbeforeunload='return 1'>")
	pending := inBackground(t, b, page, "for (;;);")
	require.NoError(t, page.Close(within(t)))
	closed, _ := events[driver.PageClosed](b, page)
	assert.Len(t, closed, 1)
	assert.True(t, fault.BrowserDisconnected.Is(<-pending))
}

func TestADialogWaitsForItsAnswer(t *testing.T) {
	onBoth(t, func(t *testing.T, b *browser) {
		page := b.open(t, "data:text/html,a")
		b.open(t, "")
		pending := inBackground(t, b, page, `window.answer = prompt("Name?")`)
		opened, _ := expect[driver.DialogOpened](t, b, page, nil)
		assert.Equal(t, web.Dialog{Type: "prompt", Message: "Name?"}, opened.Dialog)
		require.NoError(t, page.AnswerDialog(within(t), true, "typed"))
		require.NoError(t, <-pending)
		assert.Equal(t, "typed", eval[string](t, page, "answer"))
		expect[driver.DialogClosed](t, b, page, nil)
		assert.True(t, fault.NotFound.Is(page.AnswerDialog(within(t), true, "")))
	})
}

func TestAPageThatRefusesToLeaveStays(t *testing.T) {
	b := full.get(t)
	site := serve(t, map[string]string{"/": `<body onbeforeunload="return 1">`})
	page := b.open(t, site.at("a", "/"))
	eval[any](t, page, `setTimeout(() => location = "/away")`)
	expect[driver.DialogOpened](t, b, page, nil)
	require.NoError(t, page.AnswerDialog(within(t), false, ""))
	awaitState(t, page, func(s driver.State) bool { return !s.Navigating && s.URL == site.at("a", "/") })
}

// Chromium pauses an opener while its popup is held, and forgets frames that commit meanwhile.
func TestAFrameLoadsThoughAPopupOpensBesideIt(t *testing.T) {
	site := serve(t, map[string]string{
		"/":     `<script src="/a.js"></script><iframe src="http://b.localhost:PORT/leaf"></iframe><script>open("/leaf")</script>`,
		"/leaf": "leaf", "/a.js": "",
	})
	for range 3 {
		visit(t, shell.get(t).isolate(t, driver.Settings{}).first(), site.at("a", "/"))
	}
}
