package test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/fasthttp/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/httpapi/api"
	"github.com/troupe-project/troupe/test/harness"
)

func share(t *testing.T, server *harness.Server, kind string, id int, options JSON) harness.Reply {
	options["target"] = fmt.Sprint(kind, "-", id)
	return server.API(t).Post("/api/v1/shares", options).OK()
}

func joinAsGuest(t *testing.T, terminal harness.API, query, token string) *ttyViewer {
	return dialTTY(t, terminal.Base, query, fmt.Sprintf(`{"columns":40,"rows":10,"token":%q}`, token))
}

// reached returns the operations that a token is let into at some address, as "name@number".
func reached(root harness.API, token string, numbers ...int) (names []string) {
	for _, op := range api.Operations {
		// What is open takes no token, but for the terminal's socket, which checks its own.
		if op.Open && !op.Socket {
			continue
		}
		for _, number := range numbers {
			for _, request := range requestsFor(op, number) {
				method, path := api.SplitRoute(request)
				if status := root.Do(method, path, nil, "Authorization", "Bearer "+token).Status; status != http.StatusForbidden && status != http.StatusUnauthorized {
					names = append(names, fmt.Sprint(op.Name, "@", number))
				}
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// requestsFor spells an operation in every way that selects a number.
func requestsFor(op *api.Operation, number int) (requests []string) {
	const drop = "drop=d&token=t&path=p"
	for _, route := range op.Routes {
		for _, prefix := range op.Group.Prefixes {
			method, path := api.SplitRoute(route)
			path = pathParameter.ReplaceAllString(prefix+path, strconv.Itoa(number))
			if kind := op.Group.Kind; kind != "" {
				requests = append(requests, fmt.Sprintf("%s /%s%s?%s", method, kind.Label(number), path, drop))
			}
			if kind := op.Group.Kind; kind != msg.CDPKind && kind != msg.DisplayKind {
				requests = append(requests, fmt.Sprintf("%s %s?browser_id=%d&terminal_id=%[3]d&%s", method, path, number, drop))
			}
		}
	}
	return requests
}

func TestSharesReachOnlyTheirOwnPage(t *testing.T) {
	// A server of its own, since a leak would stop it.
	server, n := harness.Start(t, "--chromium", "chromium-headless-shell"), rareNumber()
	root := server.API(t)
	server.At(t, "browser", n, "").Get("/start").OK()
	server.At(t, "display", n, "").Post("/start", nil).OK()
	for _, id := range []int{n, n + 1} {
		root.Post("/api/v1/terminal/create", JSON{"terminal_id": id, "shell": "sh"}).OK()
	}
	for _, given := range []struct {
		kind     string
		readonly bool
		names    string
	}{
		{"browser", true, "liveSocket"}, {"browser", false, "liveSocket"},
		{"terminal", true, "terminalSocket"}, {"terminal", false, "beginDrop commitDrop terminalSocket uploadSlice"},
		{"display", true, "displaySocket startDisplay"}, {"display", false, "displaySocket startDisplay"},
	} {
		var want []string
		for name := range strings.FieldsSeq(given.names) {
			want = append(want, fmt.Sprint(name, "@", n))
		}
		token := share(t, server, given.kind, n, JSON{"readonly": given.readonly}).Get("token").Str
		assert.Equal(t, want, reached(root, token, n, n+1), "%+v", given)
	}
	assert.Empty(t, reached(root, msg.SharePrefix+"GUESSED", n))

	watchUntil := func(end func(shareID string)) {
		made := share(t, server, "display", n, JSON{"readonly": false})
		socket := dialSocket(t, fmt.Sprintf("%s/display-%d/websockify?token=%s", server.URL, n, made.Get("token").Str))
		_, greeting, _ := socket.ReadMessage()
		assert.Contains(t, string(greeting), "RFB")
		end(made.Get("id").Str)
		_, _, err := socket.ReadMessage()
		assert.Equal(t, &websocket.CloseError{Code: websocket.CloseNormalClosure, Text: "the share has ended"}, err)
	}
	watchUntil(func(id string) { root.Delete("/api/v1/shares/" + id).OK() })
	watchUntil(func(string) { root.Delete(fmt.Sprint("/api/v1/system/displays/", n)).OK() })
	assert.NotContains(t, root.Get("/api/v1/shares").OK().Text(), "display-")
}

func TestShareNeedsARunningTarget(t *testing.T) {
	root := harness.Shared(t).API(t)
	for _, target := range []string{"cdp-1", "terminal-0", "browser-01", "terminal"} {
		root.Post("/api/v1/shares", JSON{"target": target}).Invalid("must be like terminal-3")
	}
	for _, kind := range []string{"browser", "terminal", "display"} {
		assert.Equal(t, 404, root.Post("/api/v1/shares", JSON{"target": fmt.Sprint(kind, "-", harness.NewID())}).Status)
	}
}

func TestTerminalShare(t *testing.T) {
	server := harness.Shared(t)
	terminal, dir := screenTerminal(t, "sh")
	before := terminal.Get("/snapshot").OK().Get("[cols,rows]").Raw
	readonly := share(t, server, "terminal", terminal.ID, JSON{})
	token := readonly.Get("token").Str
	assert.Equal(t, fmt.Sprintf("%s/terminal-%d/?readonly=true&token=%s", server.URL, terminal.ID, token), readonly.Get("url").Str)

	// dG91Y2ggY21k is "touch cmd".
	watcher := joinAsGuest(t, terminal, "readonly=false&reset=true&cmd=dG91Y2ggY21k", token)
	watcher.send("0touch typed\r")
	watcher.send(`1{"columns":20,"rows":5}`)
	watcher.until(func() bool { return watcher.received > 0 })
	typeLine(terminal, "echo seen-$((1+1))")
	watcher.sees("seen-2")
	assert.Equal(t, before, terminal.Get("/snapshot").OK().Get("[cols,rows]").Raw)
	joinAsGuest(t, server.Terminal(t), "", token).closesWith(4403)
	server.API(t).Delete("/api/v1/shares/" + readonly.Get("id").Str).OK()
	watcher.closesWith(websocket.CloseNormalClosure)
	joinAsGuest(t, terminal, "", token).closesWith(4401)
	assert.NoFileExists(t, filepath.Join(dir, "typed"))
	assert.NoFileExists(t, filepath.Join(dir, "cmd"))

	token = share(t, server, "terminal", terminal.ID, JSON{"readonly": false}).Get("token").Str
	typist := joinAsGuest(t, terminal, "", token)
	typist.send("0echo typed-$((1+2))\r")
	typist.sees("typed-3")
	typist.send("0exit\r")
	typist.closesWith(websocket.CloseNormalClosure)
	terminal.Post("/create", nil).OK()
	joinAsGuest(t, terminal, "", token).closesWith(4401)
}

func TestShareExpires(t *testing.T) {
	server := harness.Shared(t)
	terminal, _ := screenTerminal(t, "sh")
	viewer := joinAsGuest(t, terminal, "", share(t, server, "terminal", terminal.ID, JSON{"ttlSeconds": 1}).Get("token").Str)
	var err error
	for err == nil {
		err = viewer.read()
	}
	// On a slow machine it has expired before the viewer has joined.
	assert.True(t, websocket.IsCloseError(err, websocket.CloseNormalClosure, 4401), "%v", err)
}

func TestShareOutlivesTheServerWithItsShell(t *testing.T) {
	server := harness.Start(t)
	server.API(t).Post("/api/v1/terminal/create", JSON{"terminal_id": 1, "shell": "sh"}).OK()
	terminal := func() harness.API { return server.At(t, "terminal", 1, "/api/v1/terminal") }
	kept, deleted := share(t, server, "terminal", 1, JSON{}).Get("token").Str, share(t, server, "terminal", 1, JSON{})
	server.API(t).Delete("/api/v1/shares/" + deleted.Get("id").Str).OK()
	viewer := joinAsGuest(t, terminal(), "", kept)
	viewer.until(func() bool { return viewer.received > 0 })
	server.Signal(syscall.SIGTERM)
	viewer.closesWith(websocket.CloseGoingAway)

	stored, err := os.ReadFile(filepath.Join(server.Home, "troupe.db"))
	require.NoError(t, err)
	assert.False(t, strings.Contains(string(stored)+server.Log(), kept), "the token is stored or logged")
	server.Serve(t)
	typeLine(terminal(), "echo again-$((1+1))")
	joinAsGuest(t, terminal(), "", kept).sees("again-2")
	joinAsGuest(t, terminal(), "", deleted.Get("token").Str).closesWith(4401)
}

func TestBrowserShare(t *testing.T) {
	server, site := harness.Start(t, "--allow-file-urls"), harness.NewSite(t)
	browser := server.Browser(t)
	page := site.Page("/", livePage)
	open(browser, page)
	watcher := watchLive(t, browser, share(t, server, "browser", browser.ID, JSON{}).Get("token").Str+"&readonly=false")
	watcher.sees("#f00")
	for _, kind := range []string{"mouse", "wheel", "key", "text", "browse", "back", "forward", "reload", "open", "close", "dialog"} {
		assert.Equal(t, "FORBIDDEN", watcher.command(JSON{"type": kind, "url": page}), kind)
	}

	token := share(t, server, "browser", browser.ID, JSON{"readonly": false}).Get("token").Str
	guest := watchLive(t, browser, token)
	file := filepath.Join(t.TempDir(), "private.html")
	require.NoError(t, os.WriteFile(file, []byte(`<body style="background:#00f">`), 0o600))
	for _, url := range []string{"file://" + file, "chrome://version", "javascript:1", "data:text/html,1", "view-source:" + page} {
		assert.Equal(t, "VALIDATION_ERROR", guest.command(JSON{"type": "browse", "url": url}), url)
	}

	// What is on the browser's own clipboard stays there.
	browser.Post("/action", JSON{"action": "fill", "target": JSON{"selector": "input"}, "value": "secret"}).OK()
	for _, key := range []string{"Control+a", "Control+x"} {
		browser.Post("/action", JSON{"action": "press", "key": key}).OK()
	}
	paste := JSON{"type": "key", "phase": "down", "key": "v", "code": "KeyV", "keyCode": 86, "modifiers": 2}
	guest.send(paste)
	guest.send(JSON{"type": "key", "phase": "down", "key": "Unidentified", "keyCode": 2<<16 | 86})
	guest.send(JSON{"type": "text", "text": "a"})
	guest.send(JSON{"type": "text", "text": "é"})
	guest.sees("#0f0")
	owner := watchLive(t, browser, harness.Token)
	owner.send(paste)
	harness.Eventually(t, "the owner has pasted", func() bool { return evaluate(browser, "document.querySelector('input').value") == `"aésecret"` })

	open(browser, "file://"+file)
	guest.until(func() bool { return guest.state.Get("withheld").Bool() })
	owner.sees("#00f")
	assert.NotContains(t, guest.state.Raw, "private.html")
	guest.send(JSON{"type": "reload", "tabId": 99})
	guest.until(func() bool { return len(guest.outcomes) > 0 })
	assert.Contains(t, guest.outcomes[0].Raw, "TAB_NOT_FOUND")
	assert.NotContains(t, guest.outcomes[0].Raw, "private.html")
	guest.outcomes = nil
	for _, kind := range []string{"browse", "back", "reload", "close"} {
		require.Equal(t, "FORBIDDEN", guest.command(JSON{"type": kind, "url": page}), kind)
	}
	evaluate(browser, `void (popup = open()).document.write("<title>Report</title>")`)
	guest.until(func() bool { return guest.state.Get("tabs.#").Int() == 4 })
	assert.Equal(t, "Not shared", guest.state.Get("tabs.3.title").Str)
	browser.Post("/tab/close", JSON{"tabId": 4}).OK()
	assert.Empty(t, owner.command(JSON{"type": "browse", "url": page}))
	assert.True(t, watchLive(t, browser, token).state.Get("withheld").Bool(), "its last picture is still the file's")
	browser.Get("/restart").OK()
	guest.closesWith(websocket.CloseNormalClosure)
	assert.NotEqual(t, "#00f", guest.colour)
	browser.Do("GET", "/live", nil, "Authorization", "Bearer "+token).Fails(401, "UNAUTHORIZED")
}
