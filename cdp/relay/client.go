package relay

import (
	"errors"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/troupe-project/troupe/cdp/wire"
)

// maxUnread is how far a client may fall behind, beside the largest one message.
var maxUnread = 128 << 20

// Client is one connection. Handle and Next each belong to one goroutine.
type Client struct {
	relay *Relay
	// owner is the browser session that holds all of the client's others, and
	// main is the one that it addresses without an id.
	owner, main *wire.Session
	wake        chan struct{}
	done        chan struct{}

	mu          sync.Mutex
	links       map[string]*link // by the id that the client uses
	queue       [][]byte
	unread      int
	largest     int
	unanswered  int
	ending      *Ending
	downloadsTo string
}

// link is a session that the client may address.
type link struct {
	session  *wire.Session
	name     string
	targetID string
	// effects is guarded by Client.mu.
	effects effect
}

func newClient(r *Relay, owner, main *wire.Session, targetID string) *Client {
	c := &Client{
		relay: r, owner: owner, main: main,
		wake: make(chan struct{}, 1), done: make(chan struct{}), links: map[string]*link{},
	}
	c.follow(&link{session: main, targetID: targetID})
	return c
}

// Next waits for the frames to send to the client. With the last of them comes
// the ending.
func (c *Client) Next() (frames [][]byte, ending *Ending) {
	<-c.wake
	c.mu.Lock()
	defer c.mu.Unlock()
	frames = c.queue
	c.queue, c.unread, c.largest = nil, 0, 0
	return frames, c.ending
}

// Done is closed once the client has ended.
func (c *Client) Done() <-chan struct{} { return c.done }

// End takes the client off the browser. The first ending stands.
func (c *Client) End(ending Ending) {
	c.mu.Lock()
	if c.ending != nil {
		c.mu.Unlock()
		return
	}
	c.ending = &ending
	if ending == clientBehind {
		c.queue = nil
	}
	links := c.links
	c.links = map[string]*link{}
	c.mu.Unlock()

	c.relay.detach(c.owner)
	c.relay.forget(c)
	for _, l := range links {
		c.restore(l)
	}
	close(c.done)
	c.signal()
}

// watch ends the client when its target or the browser goes.
func (c *Client) watch() {
	select {
	case <-c.done:
	case <-c.main.Done():
		if errors.Is(c.main.Err(), wire.ErrClosed) {
			c.End(browserExited)
		} else {
			c.End(Normal)
		}
	}
}

func (c *Client) push(frame []byte) {
	c.mu.Lock()
	if c.ending != nil {
		c.mu.Unlock()
		return
	}
	c.queue = append(c.queue, frame)
	c.unread += len(frame)
	c.largest = max(c.largest, len(frame))
	behind := c.unread-c.largest > maxUnread
	c.mu.Unlock()
	if behind {
		c.End(clientBehind)
	}
	c.signal()
}

func (c *Client) signal() {
	select {
	case c.wake <- struct{}{}:
	default:
	}
}

// follow gives the client a session, and passes on its events.
func (c *Client) follow(l *link) {
	c.mu.Lock()
	c.links[l.name] = l
	c.mu.Unlock()
	l.session.Listen(func(method string, params []byte) {
		switch method {
		case "Target.attachedToTarget":
			session := c.relay.conn.Session(gjson.GetBytes(params, "sessionId").Str)
			if c.relay.isWithheld(params) {
				session.Send("Runtime.runIfWaitingForDebugger", nil)
				l.session.Send("Target.detachFromTarget", object{"sessionId": session.ID()})
				return
			}
			c.follow(&link{session: session, name: session.ID(), targetID: gjson.GetBytes(params, "targetInfo.targetId").Str})
		case "Target.targetCreated", "Target.targetInfoChanged":
			if c.relay.isWithheld(params) {
				return
			}
		case "Target.detachedFromTarget":
			c.dropDetached()
		case "Browser.downloadProgress":
			c.deliverDownload(params)
		}
		c.push(eventFrame(method, params, l.name))
	})
}

// linkNamed is nil unless the session is this client's.
func (c *Client) linkNamed(sessionID string) *link {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.links[sessionID]
}

func (c *Client) dropDetached() {
	var dropped []*link
	c.mu.Lock()
	for name, l := range c.links {
		select {
		case <-l.session.Done():
			delete(c.links, name)
			dropped = append(dropped, l)
		default:
		}
	}
	c.mu.Unlock()
	for _, l := range dropped {
		c.restore(l)
	}
}

func (c *Client) watches(targetID string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, l := range c.links {
		if l.targetID == targetID && l.effects&hearsDialogs != 0 {
			return true
		}
	}
	return false
}
