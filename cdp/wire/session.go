package wire

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"
)

// Session is a conversation with one target.
type Session struct {
	conn   *Conn
	id     string
	parent *Session
	done   chan struct{}

	// Guarded by conn.mu.
	err       error
	children  map[*Session]struct{}
	listeners []*listener // replaced, never changed in place
}

type listener struct {
	handle func(method string, params []byte)
}

func newSession(c *Conn, id string, parent *Session) *Session {
	return &Session{conn: c, id: id, parent: parent, done: make(chan struct{}), children: map[*Session]struct{}{}}
}

// ID is the protocol's sessionId.
func (s *Session) ID() string { return s.id }

// Done is closed once the session has detached or the pipe has ended.
func (s *Session) Done() <-chan struct{} { return s.done }

// Err is nil until Done is closed, then ErrDetached or ErrClosed.
func (s *Session) Err() error {
	s.conn.mu.Lock()
	defer s.conn.mu.Unlock()
	return s.err
}

// Call sends a command and waits for its reply. Params and result may be nil.
func (s *Session) Call(ctx context.Context, method string, params, result any) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return s.Send(method, params).Wait(ctx, result)
}

// Send queues a command, in order, and returns at once, so a listener may use
// it. The reply need not be waited for.
func (s *Session) Send(method string, params any) *Pending {
	p := &Pending{conn: s.conn, method: method, done: make(chan struct{})}
	var raw []byte
	var err error
	if params != nil {
		raw, err = json.Marshal(params)
	}
	if err == nil {
		p.id, err = s.conn.enqueue(call{s, method, p.complete}, raw)
	}
	if err != nil {
		p.complete(nil, fmt.Errorf("%s: %w", method, err))
	}
	return p
}

// Forward queues a command whose params are empty or valid JSON. It calls done
// once. With the browser's reply that happens on the read loop, in order with
// events, so done must not block.
func (s *Session) Forward(method string, params []byte, done func(result []byte, err error)) {
	if _, err := s.conn.enqueue(call{s, method, done}, params); err != nil {
		done(nil, err)
	}
}

// Listen passes each of the session's events to handle until stop is called or
// the session ends. Handle runs on the read loop: it must not block, so it may
// Send but not Call. It may keep params, but not change them. To miss nothing
// of a new session, Listen to it while handling its Target.attachedToTarget.
func (s *Session) Listen(handle func(method string, params []byte)) (stop func()) {
	added := &listener{handle}
	s.conn.mu.Lock()
	defer s.conn.mu.Unlock()
	s.listeners = append(slices.Clip(s.listeners), added)
	return func() {
		s.conn.mu.Lock()
		defer s.conn.mu.Unlock()
		s.listeners = slices.DeleteFunc(slices.Clone(s.listeners), func(l *listener) bool { return l == added })
	}
}

func (s *Session) receive(method string, params []byte) {
	switch method {
	case "Target.attachedToTarget":
		s.adopt(gjson.GetBytes(params, "sessionId").Str)
	case "Target.detachedFromTarget":
		if id := gjson.GetBytes(params, "sessionId").Str; id != "" {
			s.conn.end(s.conn.Session(id), ErrDetached)
		}
	}
	s.conn.mu.Lock()
	listeners := s.listeners
	s.conn.mu.Unlock()
	for _, l := range listeners {
		l.handle(method, params)
	}
}

func (s *Session) adopt(id string) {
	s.conn.mu.Lock()
	defer s.conn.mu.Unlock()
	if _, known := s.conn.sessions[id]; known || s.err != nil {
		return
	}
	child := newSession(s.conn, id, s)
	s.conn.sessions[id] = child
	s.children[child] = struct{}{}
}

func (s *Session) endLocked(cause error) {
	if s.err != nil {
		return
	}
	s.err = cause
	s.listeners = nil
	close(s.done)
	delete(s.conn.sessions, s.id)
	if s.parent != nil {
		delete(s.parent.children, s)
	}
	for child := range s.children {
		child.endLocked(cause)
	}
}
