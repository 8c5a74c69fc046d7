// Package relay lets any number of DevTools clients share a browser's one pipe.
//
// Each client gets a browser session of its own, which it sees as the root, and
// can address only the sessions that grew from it. Commands are checked (see
// policy.go) and given new ids; replies and events pass unread. Nothing here
// waits for a client on the pipe's read loop: one that falls too far behind is
// dropped.
package relay

import (
	"context"
	"encoding/json"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/troupe-project/troupe/cdp/wire"
)

// Config is what the relay must know of the browser's own session.
type Config struct {
	// AllowFiles lets clients name any local file.
	AllowFiles bool
	// FilesDir takes the browser's downloads and, in subfolders, clients' uploads.
	FilesDir string
	// RestoreContext and RestorePage put the session's settings back after a
	// client that overrode them has left, which resets them to the browser's
	// own. They must not block.
	RestoreContext func()
	RestorePage    func(targetID string)
}

// Relay is the clients of one browser process.
type Relay struct {
	conn     *wire.Conn
	config   Config
	frontEnd frontEnd

	mu      sync.Mutex
	clients map[*Client]struct{}
	ended   *Ending
}

// New returns a relay without clients. It costs nothing until it is used, and
// ends with the pipe.
func New(conn *wire.Conn, config Config) *Relay {
	return &Relay{conn: conn, config: config, clients: map[*Client]struct{}{}}
}

// Connect adds a client of the target with the given id, or of the whole
// browser for "". The client must be ended.
func (r *Relay) Connect(ctx context.Context, targetID string) (*Client, error) {
	owner, err := r.openBrowserSession(ctx)
	if err != nil {
		return nil, err
	}
	main := owner
	if targetID != "" {
		if main, err = r.attach(ctx, owner, targetID); err != nil {
			r.detach(owner)
			return nil, err
		}
	}
	client := newClient(r, owner, main, targetID)
	r.mu.Lock()
	r.clients[client] = struct{}{}
	ended := r.ended
	r.mu.Unlock()
	if ended != nil {
		client.End(*ended)
	}
	go client.watch()
	return client, nil
}

// End sends every client away, now and later, because the browser is about to
// be closed on purpose. It does not wait.
func (r *Relay) End(reason string) {
	ending := Ending{CodeGoingAway, reason}
	r.mu.Lock()
	if r.ended == nil {
		r.ended = &ending
	}
	r.mu.Unlock()
	for _, client := range r.present() {
		client.End(ending)
	}
}

// Gone reports whether the browser has closed its pipe.
func (r *Relay) Gone() bool { return r.conn.Session("").Err() != nil }

// Watches reports whether a client hears of the target's dialogs, and so may
// want to answer them.
func (r *Relay) Watches(targetID string) bool {
	for _, client := range r.present() {
		if client.watches(targetID) {
			return true
		}
	}
	return false
}

func (r *Relay) present() []*Client {
	r.mu.Lock()
	defer r.mu.Unlock()
	clients := make([]*Client, 0, len(r.clients))
	for client := range r.clients {
		clients = append(clients, client)
	}
	return clients
}

func (r *Relay) forget(client *Client) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.clients, client)
}

// openBrowserSession returns a session whose targets, contexts and overrides all
// end with it.
func (r *Relay) openBrowserSession(ctx context.Context) (*wire.Session, error) {
	reply := r.conn.Session("").Send("Target.attachToBrowserTarget", nil)
	open := func() (*wire.Session, error) {
		var result json.RawMessage
		if err := reply.Wait(context.Background(), &result); err != nil {
			return nil, explain(err)
		}
		return r.conn.Session(gjson.GetBytes(result, "sessionId").Str), nil
	}
	select {
	case <-reply.Done():
		return open()
	case <-ctx.Done():
		go func() {
			if late, err := open(); err == nil {
				r.detach(late)
			}
		}()
		return nil, ctx.Err()
	}
}

func (r *Relay) attach(ctx context.Context, owner *wire.Session, targetID string) (*wire.Session, error) {
	var attached struct{ SessionID string }
	if err := owner.Call(ctx, "Target.attachToTarget", object{"targetId": targetID, "flatten": true}, &attached); err != nil {
		return nil, explainTarget(err, targetID)
	}
	return r.conn.Session(attached.SessionID), nil
}

func (r *Relay) detach(owner *wire.Session) {
	r.conn.Session("").Send("Target.detachFromTarget", object{"sessionId": owner.ID()})
}

type object = map[string]any
