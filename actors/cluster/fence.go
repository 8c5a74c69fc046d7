package cluster

// A node that hears nothing from etcd cannot tell an outage, in which it should
// go on, from being cut off, in which its ids will be given away. So it asks
// those who would give them away. Two rules keep every id to one node:
//
//   - A node serves for one lease's time from when it sent a renewal that
//     worked, or began a round in which every other node vouched for it.
//   - A node evicts another one lease's time after that one's lease ended and
//     after it last vouched for it, and then never vouches for it again.
//
// A node that arrived after the silent one last looked is not being asked, so it
// waits out maxOutage as well, past which no vouching counts. It need not for one
// that has exited: that said goodbye, or whose address is now its own.

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/internal/etcd"
	"github.com/troupe-project/troupe/internal/fault"
)

const (
	maxOutage      = time.Hour
	reviewInterval = 100 * time.Millisecond
)

// standing is this node's right to serve.
type standing struct {
	lease                etcd.Lease
	arrived              int64
	renewedAt, vouchedAt time.Time
	cutOff               bool
	tenure               period
}

// watchOver is what this node has seen of another, and promised it.
type watchOver struct {
	lapsedAt, promisedAt, unreachedAt time.Time
	condemned                         bool
	// contact lasts while the other node is not lost.
	contact period
}

// period is a context that lasts while something holds, and is made anew each time that it does.
type period struct {
	ctx    context.Context
	cancel context.CancelFunc
}

func (p *period) keep(holds bool) (changed bool) {
	changed = holds != (p.ctx != nil && p.ctx.Err() == nil)
	if changed && holds {
		p.ctx, p.cancel = context.WithCancel(context.Background())
	} else if changed {
		p.cancel()
	}
	return changed
}

func (p *period) finish() { p.keep(false) }

// within reports whether less than a limit has passed by both clocks: the
// monotonic one stands still while a machine is suspended.
func within(since time.Time, limit time.Duration) bool {
	return time.Since(since) < limit && time.Since(since.Round(0)) < limit
}

func (n *Node) serving() bool {
	lease := n.config.Lease
	return (within(n.renewedAt, lease) || (within(n.vouchedAt, lease) && within(n.renewedAt, maxOutage))) && n.self() != nil
}

// lost reports whether a node has neither a lease nor this one's promise.
func (m *member) lost() bool { return !m.leased() && time.Since(m.promisedAt) >= m.Lease }

// review draws what follows from the view and the time.
func (n *Node) review() {
	first := n.tenure.ctx == nil
	if serving := n.serving(); n.tenure.keep(serving) && !first {
		slog.Warn("the node's standing has changed", "serving", serving)
	}
	for _, m := range n.members {
		m.contact.keep(!m.lost())
		if m.leased() {
			m.lapsedAt = time.Time{}
		} else if m.lapsedAt.IsZero() {
			m.lapsedAt = time.Now()
		}
	}
}

// whileServing runs use under the lock, at a moment when the node may serve. A
// node that may not gets one lease's time to find its footing.
func (n *Node) whileServing(ctx context.Context, use func()) error {
	var served bool
	attempt := func() bool {
		if served = n.serving() && n.tenure.ctx.Err() == nil; served {
			use()
		}
		return served
	}
	if n.locked(func() { attempt() }); served {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, n.config.Lease)
	defer cancel()
	if n.await(ctx, attempt) != nil {
		return ErrFenced.With("outcome", "not-started")
	}
	return nil
}

// ErrFenced is the answer of a node that may not serve.
var ErrFenced = fault.ClusterUnavailable.New("this node reaches neither etcd nor all other nodes, so its ids may be another's by now; try another node, or again later").
	With(fault.RetryAfter, 1)

func errNoEtcd(consequence string, cause error) error {
	return fault.ClusterUnavailable.New("%s, because etcd does not answer (%v); try again", consequence, cause).
		With("outcome", "not-started").With(fault.RetryAfter, 1)
}

// seekVouchers asks every other node to vouch for this one, if its lease is overdue.
func (n *Node) seekVouchers(ctx context.Context) {
	began := time.Now()
	var overdue bool
	var others []member
	n.locked(func() {
		overdue = (n.cutOff || !within(n.renewedAt, n.config.Lease/3)) && n.self() != nil
		for _, m := range n.members {
			if m.Run != n.run && !m.Left {
				others = append(others, *m)
			}
		}
	})
	if !overdue {
		return
	}
	var refused atomic.Bool
	var asking sync.WaitGroup
	for _, other := range others {
		asking.Go(func() {
			if n.config.AskToVouch(ctx, other.URL, msg.Vouch{Run: n.run, Witness: other.joined}) != nil {
				refused.Store(true)
			}
		})
	}
	if asking.Wait(); !refused.Load() {
		n.update(func() { n.vouchedAt = began })
	}
}

// Vouch promises not to evict a node for one lease's time, unless it is too late for that.
func (n *Node) Vouch(request msg.Vouch) (err error) {
	n.update(func() {
		if m, self := n.byRun(request.Run), n.self(); m != nil && !m.condemned && self != nil && self.joined == request.Witness {
			m.promisedAt = time.Now()
		} else {
			err = fault.NodeLost.New("one of the two nodes has been evicted; it joins again once it reaches etcd")
		}
	})
	return err
}

// evictable reports whether another node has certainly stopped serving.
func (n *Node) evictable(m *member) bool {
	wait := m.Lease
	if asksUs := n.arrived != 0 && n.arrived <= m.Seen; !asksUs && !m.Left && m.URL != n.config.URL {
		wait += maxOutage
	}
	return m.Run != n.run && m.lost() && time.Since(m.lapsedAt) >= wait
}

// evictLost deletes the cards of lost nodes, which frees their ids.
func (n *Node) evictLost(ctx context.Context) {
	evictions := map[*member][]etcd.Condition{}
	n.locked(func() {
		self := n.self()
		for _, m := range n.members {
			if self != nil && !n.cutOff && n.evictable(m) {
				m.condemned = true
				evictions[m] = []etcd.Condition{
					n.asLeased(self), etcd.ModifiedAt(n.key(nodesFolder, m.number), m.modified), etcd.CreatedAt(n.key(leasesFolder, m.number), 0),
				}
			}
		}
	})
	for m, conditions := range evictions {
		if held, _, _ := n.config.Etcd.Commit(ctx, conditions, etcd.Delete(n.key(nodesFolder, m.number))); held {
			n.locked(func() { slog.Warn("evicted a lost node", "node", m.URL) })
		}
	}
}
