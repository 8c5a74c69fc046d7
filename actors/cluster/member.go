package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/internal/etcd"
	"github.com/troupe-project/troupe/internal/record"
)

// MaxNodes is the size of the largest cluster. Each node has its own series of record ids.
const MaxNodes = record.Series

const choreInterval = time.Second

var errOvertaken = errors.New("other nodes keep changing the cluster; try again")

// self returns this node's entry in the view, which is nil once it has been evicted.
func (n *Node) self() *member { return n.byRun(n.run) }

// register takes a lease, and with it this node's old place if that is still there, or a new one.
func (n *Node) register(ctx context.Context) error {
	asked := time.Now()
	lease, err := n.config.Etcd.Grant(ctx, n.config.Lease)
	if err != nil {
		return err
	}
	var place member
	var readAt int64
	var written []byte
	n.locked(func() {
		place, readAt = n.vacancy(), n.revision
		// Others have been asking a predecessor to vouch, unless it said goodbye.
		if place.Run != n.run {
			if n.arrived = place.Arrived; place.Left {
				n.arrived = 0
			}
		}
		written, _ = json.Marshal(n.ownCard(&place))
	})
	if place.number == MaxNodes {
		return fmt.Errorf("the cluster has %d nodes already, which is the limit; start another with its own --etcd-prefix", MaxNodes)
	}
	key := n.key(nodesFolder, place.number)
	held, err := n.commit(ctx, readAt, []etcd.Condition{etcd.ModifiedAt(key, place.modified)},
		etcd.Put(key, written, 0), etcd.Put(n.key(leasesFolder, place.number), nil, lease))
	if err != nil || !held {
		return cmp.Or(err, errOvertaken)
	}
	record.UseSeries(place.number)
	n.update(func() {
		n.lease, n.renewedAt = lease, asked
		if self := n.self(); self != nil {
			n.arrived = cmp.Or(n.arrived, self.leasedAt)
		}
	})
	slog.Info("joined the cluster", "as", n.config.URL, "kept", place.modified != 0)
	n.hurry()
	return nil
}

// vacancy returns this node's card, or that of its predecessor, whose end the
// lock on the home folder proves, or else the first number that has none.
func (n *Node) vacancy() member {
	if old := cmp.Or(n.self(), n.byRun(n.lastRun)); old != nil {
		return *old
	}
	number := 0
	for n.members[number] != nil {
		number++
	}
	return member{number: number}
}

func (n *Node) ownCard(self *member) card {
	own := card{
		URL: n.config.URL, Run: n.run, Seal: seal(n.config.Token, n.run), Services: n.config.Services, Lease: n.config.Lease,
		Arrived: n.arrived, Draining: n.draining, IDs: n.counts[self.joined], Load: n.load,
	}
	for _, m := range n.members {
		if !m.Left {
			own.Seen = max(own.Seen, m.Arrived, m.leasedAt)
		}
	}
	return own
}

// renew keeps the lease, or takes another if it has run out.
func (n *Node) renew(ctx context.Context) {
	var lease etcd.Lease
	var listed bool
	n.locked(func() { lease, listed = n.lease, n.self() != nil })
	asked := time.Now()
	alive, err := n.config.Etcd.Renew(ctx, lease)
	switch {
	case err != nil:
	case alive && listed:
		n.update(func() { n.renewedAt = asked })
	default:
		err = n.register(ctx)
	}
	n.update(func() {
		if err != nil && !n.cutOff && n.life.Err() == nil {
			slog.Warn("the lease was not renewed", "error", err)
			n.rewatch()
		}
		n.cutOff = err != nil
	})
}

// asLeased is the condition that this process still has its lease.
func (n *Node) asLeased(self *member) etcd.Condition {
	return etcd.ModifiedAt(n.key(leasesFolder, self.number), cmp.Or(self.leasedAt, -1))
}

// publish writes the node's card, if it has changed.
func (n *Node) publish(ctx context.Context) error {
	var conditions []etcd.Condition
	var change etcd.Change
	var readAt int64
	n.locked(func() {
		self := n.self()
		if self == nil || !self.leased() || n.ownCard(self) == self.card {
			return
		}
		key := n.key(nodesFolder, self.number)
		written, _ := json.Marshal(n.ownCard(self))
		conditions, change, readAt = []etcd.Condition{n.asLeased(self), etcd.ModifiedAt(key, self.modified)}, etcd.Put(key, written, 0), n.revision
	})
	if change == nil {
		return nil
	}
	held, err := n.commit(ctx, readAt, conditions, change)
	if err == nil && !held {
		return n.publish(ctx)
	}
	return err
}

// Drain keeps new work from this node, or lets it come again. It returns once etcd has that.
func (n *Node) Drain(ctx context.Context, draining bool) error {
	if n == nil {
		return nil
	}
	n.update(func() { n.draining = draining })
	ctx, cancel := context.WithTimeout(ctx, n.config.Lease/2)
	defer cancel()
	if err := n.publish(ctx); err != nil {
		return errNoEtcd("other nodes will learn of this only later", err)
	}
	return nil
}

// TakesWork reports whether new work may be placed on this node.
func (n *Node) TakesWork() (takes bool) {
	if n == nil {
		return true
	}
	n.locked(func() { takes = !n.draining && n.serving() })
	return takes
}

// Describe lists the nodes.
func (n *Node) Describe() (described msg.Cluster) {
	n.locked(func() {
		described = msg.Cluster{Nodes: []msg.Node{}, Etcd: !n.cutOff, Serving: n.serving()}
		for _, m := range n.inOrder() {
			described.Nodes = append(described.Nodes, msg.Node{URL: m.URL, Self: m.Run == n.run, State: m.state(), IDs: n.counts[m.joined], Load: m.Load})
		}
	})
	return described
}

func (m *member) state() string {
	switch {
	case m.lost():
		return msg.NodeLost
	case !m.leased():
		return msg.NodeCutOff
	case m.Draining:
		return msg.NodeDraining
	default:
		return msg.NodeUp
	}
}

// leaveTimeout bounds the goodbye. Without one, the node is found lost.
const leaveTimeout = 2 * time.Second

// Leave gives up the node's ids, once its actors have stopped. Those that Keep
// has marked stay its own for one lease's time, in which it may come back.
func (n *Node) Leave() {
	if n == nil {
		return
	}
	ctx, cancel := context.WithTimeout(n.life, leaveTimeout)
	defer cancel()
	n.releaseIdle(ctx, 0)
	var conditions []etcd.Condition
	var changes []etcd.Change
	n.stop()
	n.locked(func() {
		self := n.self()
		if self == nil {
			return
		}
		farewell := etcd.Delete(n.key(nodesFolder, self.number))
		if len(n.holds) > 0 {
			left := self.card
			left.Left = true
			written, _ := json.Marshal(left)
			farewell = etcd.Put(n.key(nodesFolder, self.number), written, 0)
		}
		conditions, changes = []etcd.Condition{n.asLeased(self)}, []etcd.Change{farewell, etcd.Delete(n.key(leasesFolder, self.number))}
	})
	ctx, cancel = context.WithTimeout(context.Background(), leaveTimeout)
	defer cancel()
	if _, _, err := n.config.Etcd.Commit(ctx, conditions, changes...); err != nil {
		slog.Warn("left the cluster without a goodbye", "error", err)
	}
}
