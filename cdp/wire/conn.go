// Package wire carries the DevTools protocol over a browser's pipe: JSON
// messages, each ended by a NUL byte.
//
// Sending never blocks, so a frozen browser holds nobody past their context.
// Replies and events are delivered in the browser's order from one read loop.
package wire

import (
	"bufio"
	"io"
	"math"
	"net"
	"sync"

	"github.com/troupe-project/troupe/internal/fault"
)

const (
	// MaxMessage is the largest message that is sent. Chromium closes the
	// pipe, for everyone, on one of 100 MiB.
	MaxMessage = 99 << 20
	// maxBacklog bounds what waits for a browser that is not reading.
	maxBacklog = 256 << 20
)

// Conn is one browser's pipe.
type Conn struct {
	root *Session
	wake chan struct{}

	mu       sync.Mutex
	sessions map[string]*Session
	calls    map[int]call
	lastID   int
	queue    net.Buffers
	backlog  int
}

// call is a command that awaits its reply.
type call struct {
	session *Session
	method  string
	done    func(result []byte, err error)
}

// New speaks to a browser until r ends or w fails. Both stay the caller's to
// close, which is what ends the Conn's goroutines.
func New(r io.Reader, w io.Writer) *Conn {
	c := &Conn{wake: make(chan struct{}, 1), calls: map[int]call{}}
	c.root = newSession(c, "", nil)
	c.sessions = map[string]*Session{"": c.root}
	go c.readLoop(r)
	go c.writeLoop(w)
	return c
}

// Session returns the flat session with the given id, or the browser's own for
// "". A session exists from its Target.attachedToTarget event, which precedes
// the reply to any attach command. For any other id it is already detached.
func (c *Conn) Session(id string) *Session {
	c.mu.Lock()
	defer c.mu.Unlock()
	if s, ok := c.sessions[id]; ok {
		return s
	}
	s := newSession(c, id, nil)
	s.err = ErrDetached
	if c.root.err != nil {
		s.err = c.root.err
	}
	close(s.done)
	return s
}

// Done is closed once the pipe has ended.
func (c *Conn) Done() <-chan struct{} { return c.root.done }

// Backlog is how many bytes wait for the browser to read them.
func (c *Conn) Backlog() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.backlog
}

func (c *Conn) enqueue(pending call, params []byte) (id int, err error) {
	tail := commandTail(pending.session.id, pending.method, params)
	if len(tail) > MaxMessage {
		return 0, ErrTooLarge
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if pending.session.err != nil {
		return 0, pending.session.err
	}
	if c.backlog+len(tail) > maxBacklog {
		return 0, ErrBacklog
	}
	id = c.nextID()
	c.calls[id] = pending
	command := withID(tail, id)
	c.queue = append(c.queue, command)
	c.backlog += len(command)
	select {
	case c.wake <- struct{}{}:
	default:
	}
	return id, nil
}

// nextID wraps around, because Chromium's ids have 32 bits.
func (c *Conn) nextID() int {
	for {
		c.lastID = c.lastID%math.MaxInt32 + 1
		if _, used := c.calls[c.lastID]; !used {
			return c.lastID
		}
	}
}

// take removes a pending call, so that only one party completes it.
func (c *Conn) take(id int) (call, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	pending, ok := c.calls[id]
	delete(c.calls, id)
	return pending, ok
}

func (c *Conn) writeLoop(w io.Writer) {
	for {
		select {
		case <-c.wake:
		case <-c.root.done:
			return
		}
		c.mu.Lock()
		batch := c.queue
		c.queue = nil
		c.mu.Unlock()

		written, err := batch.WriteTo(w)
		if err != nil {
			c.end(c.root, ErrClosed)
			return
		}
		c.mu.Lock()
		c.backlog -= int(written)
		c.mu.Unlock()
	}
}

func (c *Conn) readLoop(r io.Reader) {
	defer c.end(c.root, ErrClosed)
	// A listener that panics costs its own browser, and not the whole server.
	defer func() {
		if reason := recover(); reason != nil {
			_ = fault.Panicked(reason)
		}
	}()
	buffered := bufio.NewReaderSize(r, 64<<10)
	for {
		raw, err := buffered.ReadBytes(0)
		if err != nil {
			return
		}
		if m, ok := parse(raw[:len(raw)-1]); ok {
			c.deliver(m)
		}
	}
}

func (c *Conn) deliver(m message) {
	if m.Method != "" {
		c.Session(m.SessionID).receive(m.Method, m.Params)
		return
	}
	pending, ok := c.take(m.ID)
	switch {
	case !ok:
	case m.Error != nil:
		m.Error.Method = pending.method
		pending.done(nil, m.Error)
	default:
		pending.done(m.Result, nil)
	}
}

// end finishes s and the sessions under it, which Chromium drops without a
// word, and fails their pending calls.
func (c *Conn) end(s *Session, cause error) {
	c.mu.Lock()
	s.endLocked(cause)
	var failed []call
	for id, pending := range c.calls {
		if pending.session.err != nil {
			delete(c.calls, id)
			failed = append(failed, pending)
		}
	}
	c.mu.Unlock()
	for _, pending := range failed {
		pending.done(nil, cause)
	}
}
