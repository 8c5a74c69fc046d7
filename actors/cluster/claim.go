package cluster

import (
	"context"
	"math/rand/v2"
	"strconv"

	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/internal/etcd"
	"github.com/troupe-project/troupe/internal/fault"
)

// Peer is a node, this one included, as a place to send a request.
type Peer struct {
	URL  string
	Self bool
	// Series is that of the record ids that it gives out.
	Series int
	// Contact ends when it is found lost, and is nil if it is already.
	Contact context.Context
}

func (n *Node) peer(m *member) Peer {
	peer := Peer{URL: m.URL, Self: m.Run == n.run, Series: m.number}
	if contact := m.contact.ctx; contact != nil && contact.Err() == nil {
		peer.Contact = contact
	}
	return peer
}

// Peers lists the nodes.
func (n *Node) Peers() (peers []Peer) {
	n.locked(func() {
		for _, m := range n.inOrder() {
			peers = append(peers, n.peer(m))
		}
	})
	return peers
}

// Tenure returns a context that ends when this node may no longer serve, or fails if it may not now.
func (n *Node) Tenure(ctx context.Context) (tenure context.Context, err error) {
	err = n.whileServing(ctx, func() { tenure = n.tenure.ctx })
	return tenure, err
}

// Find returns the node that has a seat, if any has.
func (n *Node) Find(ctx context.Context, seat Seat) (owner Peer, found bool, err error) {
	look := func() {
		if m := n.owner(seat); m != nil {
			owner, found = n.peer(m), true
		}
	}
	if n.locked(look); !found {
		err = n.refresh(ctx, seat)
		n.locked(look)
	}
	return owner, found, err
}

// refresh waits until the view of a seat is as new as etcd's.
func (n *Node) refresh(ctx context.Context, seat Seat) error {
	ctx, cancel := context.WithTimeout(ctx, n.config.Lease/2)
	defer cancel()
	stored, revision, err := n.config.Etcd.List(ctx, n.key(seatsFolder, int(seat)))
	if err == nil {
		err = n.catchUp(ctx, func() bool {
			if len(stored) > 0 {
				return n.revision >= stored[0].Modified
			}
			return n.claims[seat] == nil || n.revision >= revision
		})
	}
	if err != nil {
		return errNoEtcd("the node of this id cannot be looked up", err)
	}
	return nil
}

// Assign returns the node that has a seat, after claiming it for the one with
// the most room if none had.
func (n *Node) Assign(ctx context.Context, seat Seat, need Need) (owner Peer, err error) {
	for {
		var done func()
		var found bool
		var chosen *member
		n.locked(func() {
			if m := n.owner(seat); m != nil {
				owner, found = n.peer(m), true
			} else {
				chosen, done = n.choose(need)
			}
		})
		switch {
		case found:
			return owner, nil
		case chosen == nil:
			return owner, errAllDraining
		}
		// From here on the claim itself counts as load.
		_, err = n.claim(ctx, seat, chosen)
		if done(); err != nil {
			return owner, err
		}
	}
}

// claim tries once to give a node a seat that is free, or that this one has let go of.
func (n *Node) claim(ctx context.Context, seat Seat, to *member) (held bool, err error) {
	var modified, readAt int64
	var taken bool
	n.locked(func() {
		if c := n.claims[seat]; c != nil {
			modified, taken = c.modified, n.owner(seat) != nil && !c.released
		}
		readAt = n.revision
	})
	if taken {
		return false, nil
	}
	ctx, cancel := context.WithTimeout(ctx, n.config.Lease/2)
	defer cancel()
	key := n.key(seatsFolder, int(seat))
	conditions := []etcd.Condition{etcd.ModifiedAt(key, modified), etcd.CreatedAt(n.key(nodesFolder, to.number), to.joined)}
	if held, err = n.commit(ctx, readAt, conditions, etcd.Put(key, strconv.AppendInt(nil, to.joined, 10), 0)); err != nil {
		return false, errNoEtcd("no new id can be claimed", err)
	}
	return held, nil
}

// settle claims a seat for this node unless another certainly has it, and returns its owner.
func (n *Node) settle(ctx context.Context, seat Seat) (owner Peer, err error) {
	for refreshed := false; err == nil; {
		var self *member
		var owned bool
		err = n.whileServing(ctx, func() {
			m := n.owner(seat)
			if self, owned = n.self(), m != nil && !n.claims[seat].released; owned {
				owner = n.peer(m)
			}
		})
		switch {
		case err != nil:
		case !owned:
			_, err = n.claim(ctx, seat, self)
		case owner.Self || refreshed:
			return owner, nil
		default:
			refreshed, err = true, n.refresh(ctx, seat)
		}
	}
	return owner, err
}

// Occupy makes sure that an id is this node's, and keeps it so until release.
func (n *Node) Occupy(ctx context.Context, kind msg.Kind, id int) (release func(), err error) {
	if n == nil {
		return func() {}, nil
	}
	for seat := SeatOf(kind, id); ; {
		err := n.whileServing(ctx, func() {
			if n.has(seat) {
				release = n.hold(seat, false)
			}
		})
		if err != nil || release != nil {
			return release, err
		}
		owner, err := n.settle(ctx, seat)
		if err != nil {
			return nil, err
		}
		if !owner.Self {
			return nil, fault.OtherNode.New("%s is on the node at %s; try again, or use another number", kind.Label(id), owner.URL).
				With("node", owner.URL).With("outcome", "not-started")
		}
	}
}

// firstTurn sets nodes off from different numbers, so that they seldom want the same.
func firstTurn() int { return rand.IntN(msg.LastID) }

// Allot claims for this node a number in a range that no node has. Numbers are
// taken in rotation, so that one which someone still holds is not soon a stranger's.
func (n *Node) Allot(ctx context.Context, kind msg.Kind, first, last int) (id int, err error) {
	for held := false; !held && err == nil; {
		var self *member
		id = 0
		err = n.whileServing(ctx, func() {
			self = n.self()
			for left := last - first + 1; left > 0 && id == 0; left-- {
				n.turn++
				if next := first + n.turn%(last-first+1); n.owner(SeatOf(kind, next)) == nil && n.holds[SeatOf(kind, next)] == nil {
					id = next
				}
			}
		})
		switch {
		case err != nil:
		case id == 0:
			err = fault.Capacity.New("every %s number from %d to %d is in use; end some", kind, first, last).With(fault.RetryAfter, 1)
		default:
			held, err = n.claim(ctx, SeatOf(kind, id), self)
		}
	}
	return id, err
}
