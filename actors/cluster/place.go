package cluster

import (
	"cmp"
	"slices"
	"time"

	"github.com/troupe-project/troupe/internal/fault"
)

// Need is what new work asks of a node.
type Need struct {
	// Browser work needs a node that would let a browser in.
	Browser bool
	// Here is for work that uses this machine's disk or desktop.
	Here bool
}

var errAllDraining = fault.ClusterUnavailable.New("every node is draining or lost, so none takes new work; add one, or try again").
	With("outcome", "not-started").With(fault.RetryAfter, 1)

// Place returns the node with the most room. Call done once the work has been answered.
func (n *Node) Place(need Need) (peer Peer, done func(), err error) {
	n.locked(func() {
		var chosen *member
		if chosen, done = n.choose(need); chosen == nil {
			err = errAllDraining
		} else {
			peer = n.peer(chosen)
		}
	})
	return peer, done, err
}

// choose picks among the nodes that take work: one with room before one
// without, then the least busy for its cores, then this one.
func (n *Node) choose(need Need) (chosen *member, done func()) {
	self := n.self()
	open := slices.DeleteFunc(n.inOrder(), func(m *member) bool {
		if m == self {
			return n.draining && !need.Here
		}
		return need.Here || m.Draining || !m.leased() || m.shunned()
	})
	if len(open) == 0 {
		return nil, nil
	}
	last := func(holds bool) int {
		if holds {
			return 1
		}
		return 0
	}
	chosen = slices.MinFunc(open, func(a, b *member) int {
		return cmp.Or(last(need.Browser && n.full(a))-last(need.Browser && n.full(b)), cmp.Compare(n.busy(a), n.busy(b)), last(a != self)-last(b != self))
	})
	chosen.pending++
	return chosen, func() { n.locked(func() { chosen.pending-- }) }
}

// full and busy add what has happened since a node last published its load.
func (n *Node) full(m *member) bool { return m.Room <= m.pending+max(0, n.counts[m.joined]-m.IDs) }

func (n *Node) busy(m *member) float64 {
	return float64(max(n.counts[m.joined], m.Instances)+m.Queued+m.pending) / float64(max(m.CPUs, 1))
}

// Shun keeps new work from a node that could not be reached, for one lease's
// time. A dead node's lease has ended by then.
func (n *Node) Shun(peer Peer) {
	n.locked(func() {
		if m := n.members[peer.Series]; m != nil && m.URL == peer.URL {
			m.unreachedAt = time.Now()
		}
	})
}

func (m *member) shunned() bool { return time.Since(m.unreachedAt) < m.Lease }
