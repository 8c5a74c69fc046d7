package test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/fasthttp/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/tidwall/gjson"

	"github.com/troupe-project/troupe/httpapi/api"
	"github.com/troupe-project/troupe/test/harness"
)

const (
	soakDeadline = 15 * time.Second
	// soakLateness is what a loaded machine may add to it.
	soakLateness = 15 * time.Second
)

// The numbers of the Firefox and of the terminal over SSH.
const soakFirefox, soakRemote = 3, 3

// soakJob has a caller of its own, and reports whether it got to its end.
type soakJob func(*soakCaller) bool

// soakJobs are those of every run. Some share an instance or a terminal.
var soakJobs = map[string]soakJob{
	"page in a profile": func(c *soakCaller) bool { return c.usePage(1, JSON{"profile": "kept"}) },
	"page in a context": func(c *soakCaller) bool { return c.usePage(2, JSON{"isolation": "context"}) },
	"page in another browser": func(c *soakCaller) bool {
		return c.usePage(c.headful, JSON{"showBrowser": c.long, "restoreTabs": true})
	},
	"download":        (*soakCaller).download,
	"stop or restart": (*soakCaller).stopOrRestart,
	"render":          (*soakCaller).render,
	"relay":           (*soakCaller).useRelay,
	"command":         (*soakCaller).runCommand,
	"rival command":   (*soakCaller).runCommand,
	"viewer":          (*soakCaller).view,
	"display":         (*soakCaller).watchDisplay,
}

// longSoakJobs are too slow to start for a short run.
var longSoakJobs = map[string]soakJob{
	"page in Firefox":  func(c *soakCaller) bool { return c.usePage(soakFirefox, JSON{"browser": "firefox"}) },
	"command over SSH": func(c *soakCaller) bool { return c.runCommandIn(soakRemote, c.sshd.login()) },
}

// soakFailures are the errors that a fault, or another caller, can explain.
var soakFailures = []string{
	"BROWSER_DISCONNECTED", "BROWSER_LAUNCH_ERROR", "CAPACITY", "DISPLAY_UNAVAILABLE", "INSTANCE_CHANGED", "NAVIGATION_ERROR",
	"NAVIGATION_IS_DOWNLOAD", "NOT_FOUND", "PAGE_CRASHED", "SSH_CONNECTION_LOST", "SSH_UNREACHABLE", "TAB_NOT_FOUND",
	"TERMINAL_ENDED", "TERMINAL_START_FAILED", "TIMEOUT", "UNAVAILABLE",
}

type soakCaller struct {
	*soak
	random *rand.Rand
	// fickle makes the caller hang up on some of its requests.
	fickle bool
	// life is that of the server that had the last request.
	life int
}

func (c *soakCaller) mark() string { return fmt.Sprint("mark", c.marks.Add(1)) }

// ask sends a request, and checks that it is answered in time, with success or an error that can be explained.
func (c *soakCaller) ask(method, path string, body any) (reply harness.Reply, ok bool) {
	patience := soakDeadline + soakLateness
	hangsUp := c.fickle && c.random.IntN(15) == 0
	if hangsUp {
		patience = time.Duration(c.random.ExpFloat64() * float64(50*time.Millisecond))
	}
	root, life := c.current()
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	reply, c.life = root.Until(ctx).Do(method, path, body, api.TimeoutHeader, fmt.Sprint(soakDeadline.Milliseconds())), life
	switch code := reply.Get("code").Str; {
	case reply.Err != nil && hangsUp:
		c.count("hung up")
	case reply.Err != nil:
		assert.True(c.t, c.serverWasKilled(), "%s got no answer: %v", path, reply.Err)
	case reply.Status != http.StatusOK:
		c.count("answer: " + code)
		assert.True(c.t, slices.Contains(soakFailures, code), "%s: %s", path, reply.Body)
	default:
		c.count("answer: OK")
		ok = true
	}
	return reply, ok
}

func (c *soakCaller) serverWasKilled() bool {
	_, life := c.current()
	return life != c.life
}

// pinned starts a browser, and returns the way to a route of that very browser.
func (c *soakCaller) pinned(id int, options JSON) (at func(route string) string, ok bool) {
	meta, ok := c.ask("POST", fmt.Sprintf("/browser-%d/start", id), options)
	return func(route string) string {
		return fmt.Sprintf("/browser-%d%s?instanceGeneration=%s", id, route, meta.Get("instanceGeneration").Str)
	}, ok
}

func (c *soakCaller) usePage(id int, options JSON) bool {
	at, ok := c.pinned(id, options)
	if !ok {
		return false
	}
	mark := c.mark()
	arrival, ok := c.ask("POST", at("/browse"), JSON{"url": c.site.URL + "/page/" + mark})
	if !ok {
		return false
	}
	c.mu.Lock()
	c.visited[c.life] = append(c.visited[c.life], mark)
	c.mu.Unlock()
	assert.Equal(c.t, mark, arrival.Get("title").Str)
	tab := "&tabId=" + arrival.Get("tabId").Raw
	defer c.ask("POST", at("/tab/close")+tab, nil)
	if _, ok = c.ask("POST", at("/action")+tab, JSON{"action": "click", "target": role("button", "Go")}); !ok {
		return false
	}
	route := []string{"/text", "/html", "/snapshot", "/eval"}[c.random.IntN(4)]
	content, ok := c.ask("GET", at(route)+tab+"&script=document.body.innerText", nil)
	return ok && assert.Regexp(c.t, mark+`\b`, content.Text()) && assert.NotContains(c.t, content.Text(), "Go")
}

func (c *soakCaller) download() bool {
	at, ok := c.pinned(2, JSON{"isolation": "context"})
	if !ok {
		return false
	}
	mark := c.mark()
	refusal, _ := c.ask("POST", at("/browse"), JSON{"url": c.site.URL + "/file/" + mark})
	id := refusal.Get("details.downloadId").Str
	if id == "" {
		return false
	}
	file, ok := c.ask("GET", at("/downloads/"+id), nil)
	return ok && assert.Equal(c.t, mark, file.Text())
}

func (c *soakCaller) stopOrRestart() bool {
	if c.fickle {
		time.Sleep(time.Duration(c.random.IntN(6000)) * time.Millisecond)
	}
	id, route := []int{1, 2, 2, c.headful}[c.random.IntN(4)], []string{"stop", "shutdown", "restart"}[c.random.IntN(3)]
	if c.long && c.random.IntN(10) == 0 {
		id = soakFirefox
	}
	_, ok := c.ask("GET", fmt.Sprintf("/browser-%d/%s?start=false", id, route), nil)
	return ok
}

func (c *soakCaller) render() bool {
	mark := c.mark()
	text, ok := c.ask("POST", "/api/v1/render", JSON{"url": c.site.URL + "/page/" + mark, "output": "text"})
	assert.NotEqual(c.t, "INSTANCE_CHANGED", text.Get("code").Str, "a job has no instance to speak of")
	return ok && assert.Equal(c.t, "Go"+mark, text.Text())
}

func (c *soakCaller) runCommand() bool { return c.runCommandIn(1, JSON{"shell": "sh"}) }

func (c *soakCaller) runCommandIn(terminal int, request JSON) bool {
	mark, status := c.mark(), c.random.IntN(100)
	request["timeout"] = soakDeadline.Seconds()
	request["command"] = fmt.Sprintf("echo %s; sleep 0.0%d; (exit %d)", mark, c.random.IntN(10), status)
	result, ok := c.ask("POST", fmt.Sprint("/api/v1/terminal/execute?terminal_id=", terminal), request)
	const bySignal = 128
	return ok && result.Get("completion").Str == "marker" && result.Get("exit_code").Int() < bySignal &&
		assert.JSONEq(c.t, fmt.Sprintf(`["%s\n",%d]`, mark, status), result.Get("[stdout,exit_code]").Raw)
}

// converse opens a socket, sends frames, and reads until one is wanted. The socket is dropped without a goodbye.
func (c *soakCaller) converse(path string, frames []string, wanted func(frame string) bool) bool {
	root, life := c.current()
	c.life = life
	giveUp := time.Now().Add(soakDeadline + soakLateness)
	dialer := websocket.Dialer{Subprotocols: []string{"tty", "binary"}, HandshakeTimeout: time.Until(giveUp)}
	header := http.Header{"Authorization": {"Bearer " + harness.Token}, api.TimeoutHeader: {fmt.Sprint(soakDeadline.Milliseconds())}}
	socket, _, err := dialer.Dial("ws"+strings.TrimPrefix(root.Base, "http")+path, header)
	if err == nil {
		defer socket.Close()
		_ = socket.SetReadDeadline(giveUp)
		for _, frame := range frames {
			_ = socket.WriteMessage(websocket.TextMessage, []byte(frame))
		}
	}
	for err == nil {
		var frame []byte
		if _, frame, err = socket.ReadMessage(); err == nil && wanted(string(frame)) {
			return true
		}
	}
	if failure, ok := errors.AsType[net.Error](err); ok && failure.Timeout() {
		c.t.Errorf("%s neither answered nor closed", path)
	}
	return false
}

func (c *soakCaller) useRelay() bool {
	if _, ok := c.pinned(1, JSON{"profile": "kept"}); !ok {
		return false
	}
	path, id := "/cdp-1", c.marks.Add(1)
	if c.random.IntN(20) == 0 {
		path = "/cdp"
	}
	return c.converse(path, []string{fmt.Sprintf(`{"id":%d,"method":"Browser.getVersion"}`, id)}, func(frame string) bool {
		answered := gjson.Get(frame, "id")
		return answered.Exists() && assert.Equal(c.t, id, answered.Int())
	})
}

func (c *soakCaller) view() bool {
	return c.converse("/api/v1/terminal/ws?shell=sh&terminal_id="+strconv.Itoa(1+c.random.IntN(2)), []string{`{"columns":80,"rows":24}`},
		func(frame string) bool { return strings.HasPrefix(frame, "0") })
}

func (c *soakCaller) watchDisplay() bool {
	if c.fickle {
		time.Sleep(time.Second)
	}
	return c.converse(fmt.Sprintf("/display-%d/websockify?start=true", c.display), nil, func(frame string) bool { return strings.HasPrefix(frame, "RFB") })
}
