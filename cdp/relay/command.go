package relay

import (
	"encoding/json"
	"errors"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/troupe-project/troupe/cdp/wire"
)

// MaxFrame is the largest message that a client may send.
const MaxFrame = wire.MaxMessage

const (
	// maxUnanswered is how many commands a client may have open.
	maxUnanswered = 100_000
	// clientBacklog is how much may wait for the browser before clients are
	// made to wait, which leaves the rest of the pipe's queue to troupe.
	clientBacklog = 32 << 20
)

// browserPatience is how long a client waits for a browser that does not read.
var browserPatience = 30 * time.Second

type command struct {
	ID        *int64          `json:"id"`
	Method    string          `json:"method"`
	Params    json.RawMessage `json:"params,omitempty"`
	SessionID string          `json:"sessionId,omitempty"`
}

// parseCommand refuses what Chromium would answer without an id, since such an
// answer could not be routed.
func parseCommand(frame []byte) (command, *wire.Error) {
	var cmd command
	err := json.Unmarshal(frame, &cmd)
	_, malformed := errors.AsType[*json.SyntaxError](err)
	switch {
	case malformed:
		return command{}, &wire.Error{Code: wire.CodeParseError, Message: "JSON: " + err.Error()}
	case !utf8.Valid(frame):
		return cmd, &wire.Error{Code: wire.CodeParseError, Message: "JSON: the message is not UTF-8"}
	case err != nil || cmd.ID == nil || cmd.Method == "":
		return cmd, &wire.Error{Code: wire.CodeInvalidRequest, Message: "Message must be an object with an integer 'id' and a string 'method'"}
	case strings.ContainsFunc(cmd.Method, func(r rune) bool { return r <= ' ' || r > '~' }):
		return cmd, &wire.Error{Code: wire.CodeMethodNotFound, Message: "'" + cmd.Method + "' wasn't found"}
	case len(cmd.Params) > 0 && cmd.Params[0] != '{' && cmd.Params[0] != 'n':
		return cmd, &wire.Error{Code: wire.CodeInvalidRequest, Message: "Message may have object 'params' property"}
	}
	return cmd, nil
}

// Handle passes on a frame from the client. It waits while the browser is behind.
func (c *Client) Handle(frame []byte) {
	cmd, refusal := parseCommand(frame)
	if refusal != nil {
		c.answer(command{ID: cmd.ID}, nil, refusal)
		return
	}
	l := c.linkNamed(cmd.SessionID)
	if l == nil {
		c.answer(cmd, nil, &wire.Error{Code: wire.CodeSessionNotFound, Message: "Session with given id not found."})
		return
	}
	// The browser is shared, so closing it means leaving it.
	if cmd.Method == "Browser.close" {
		c.answer(cmd, []byte("{}"), nil)
		c.End(Normal)
		return
	}
	params, err := c.police(l, cmd)
	cmd.Params = nil
	switch {
	case err != nil:
		c.answer(cmd, nil, err)
	case c.admit():
		l.session.Forward(cmd.Method, params, func(result []byte, err error) {
			c.countUnanswered(-1)
			c.answer(cmd, result, err)
		})
	}
}

// admit waits for room in the pipe, and ends the client if none comes.
func (c *Client) admit() bool {
	for began := time.Now(); c.relay.conn.Backlog() > clientBacklog || c.countUnanswered(0) >= maxUnanswered; {
		if time.Since(began) > browserPatience {
			c.End(browserBehind)
		}
		select {
		case <-c.done:
			return false
		case <-time.After(5 * time.Millisecond):
		}
	}
	c.countUnanswered(+1)
	return true
}

func (c *Client) countUnanswered(change int) int {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.unanswered += change
	return c.unanswered
}

func (c *Client) answer(cmd command, result []byte, err error) {
	refusal, refused := errors.AsType[*wire.Error](err)
	switch {
	case err == nil:
		c.push(replyFrame(cmd.ID, "result", result, cmd.SessionID))
		return
	case refused && refusal.Code == wire.CodeSessionNotFound:
		cmd.SessionID = ""
	case refused:
	case errors.Is(err, wire.ErrDetached) || errors.Is(err, wire.ErrClosed):
		return // as from Chromium itself, the client hears only of the session's end
	case errors.Is(err, wire.ErrBacklog):
		c.End(browserBehind)
		return
	default:
		refusal = &wire.Error{Code: wire.CodeServerError, Message: err.Error()}
	}
	body, _ := json.Marshal(refusal)
	c.push(replyFrame(cmd.ID, "error", body, cmd.SessionID))
}
