package cluster

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/internal/etcd"
)

// Seat is what a node claims: the ids that must be on one machine. It is the
// number of their display, so browser-1, cdp-1, terminal-501 and display-501 share one.
type Seat int

// SeatOf returns the seat of an address.
func SeatOf(kind msg.Kind, id int) Seat {
	if kind == msg.BrowserKind || kind == msg.CDPKind {
		return Seat(id + msg.FirstBrowserDisplay)
	}
	return Seat(id)
}

// linger is how long a claim outlasts its use. It covers the way of a request to
// the node that it was claimed for, and spares etcd when an id is soon used again.
const linger = 3 * time.Second

// hold counts the requests and actors that use a seat on this node.
type hold struct {
	users, shells int
	since         time.Time
}

// Hold keeps an id's seat claimed while an actor lives. It never blocks.
func (n *Node) Hold(life context.Context, kind msg.Kind, id int) {
	if n == nil || id > msg.LastID+msg.FirstBrowserDisplay {
		return
	}
	n.locked(func() {
		release := n.hold(SeatOf(kind, id), kind == msg.TerminalKind)
		context.AfterFunc(life, release)
	})
}

// Keep marks the seats of the terminals as in use for good, ahead of a restart that leaves their shells running.
func (n *Node) Keep() {
	if n == nil {
		return
	}
	n.locked(func() {
		for _, h := range n.holds {
			h.users += h.shells
		}
	})
}

func (n *Node) hold(seat Seat, shell bool) (release func()) {
	h := n.holds[seat]
	if h == nil {
		h = &hold{since: time.Now()}
		n.holds[seat] = h
	}
	count := func(step int) {
		if h.users += step; shell {
			h.shells += step
		}
	}
	count(1)
	return func() {
		n.locked(func() {
			if count(-1); h.users > 0 {
				return
			}
			delete(n.holds, seat)
			if c := n.claims[seat]; c != nil {
				c.usedAt = time.Now()
			}
		})
	}
}

// Has reports whether an id is this node's.
func (n *Node) Has(kind msg.Kind, id int) (has bool) {
	if n == nil {
		return true
	}
	n.locked(func() { has = n.has(SeatOf(kind, id)) })
	return has
}

func (n *Node) has(seat Seat) bool {
	owner := n.owner(seat)
	return owner != nil && owner.Run == n.run && !n.claims[seat].released
}

// releaseIdle deletes the claims that have gone unused for a while. The first
// node also deletes those that an eviction has left void.
func (n *Node) releaseIdle(ctx context.Context, unused time.Duration) {
	var conditions []etcd.Condition
	var changes []etcd.Change
	n.locked(func() {
		self := n.self()
		if self == nil || n.cutOff {
			return
		}
		first := n.inOrder()[0] == self
		for seat, c := range n.claims {
			if idle := c.owner == self.joined && n.holds[seat] == nil && time.Since(c.usedAt) >= unused; idle || (first && n.owner(seat) == nil) {
				c.released = true
				key := n.key(seatsFolder, int(seat))
				conditions, changes = append(conditions, etcd.ModifiedAt(key, c.modified)), append(changes, etcd.Delete(key))
			}
		}
	})
	for batch := range slices.Chunk(changes, etcd.MaxChanges) {
		// What fails is still in the view next time.
		_, _, _ = n.config.Etcd.Commit(ctx, conditions[:len(batch)], batch...)
		conditions = conditions[len(batch):]
	}
}

// settling spares an actor that only answers for records, and stops by itself.
const settling = time.Second

// reclaim deals with seats that are in use without a claim, as after an
// eviction: it claims those that are free, and has the rest surrendered.
func (n *Node) reclaim(ctx context.Context, tenants Tenants) {
	var strays []Seat
	n.locked(func() {
		for seat, h := range n.holds {
			if !n.has(seat) && time.Since(h.since) > settling && n.serving() {
				strays = append(strays, seat)
			}
		}
	})
	for _, seat := range strays {
		if owner, err := n.settle(ctx, seat); err == nil && !owner.Self {
			slog.Warn("ending what ran in a seat that is now another node's", "seat", seat, "node", owner.URL)
			tenants.Surrender(seat)
		}
	}
}
