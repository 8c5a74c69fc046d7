package cluster

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/internal/etcd"
)

// The folders of keys under the prefix. Each key is a number.
const (
	// nodesFolder has each node's card, until the node leaves or is evicted.
	nodesFolder = "nodes"
	// leasesFolder has an empty key for each node, which ends with its lease.
	leasesFolder = "leases"
	// seatsFolder has the claims. One names a node by the revision at which it
	// joined, so deleting a card voids all of that node's claims at once.
	seatsFolder = "seats"
)

const retryDelay = 200 * time.Millisecond

func (n *Node) key(folder string, number int) string {
	return fmt.Sprintf("%s%s/%05d", n.config.Prefix, folder, number)
}

// card is what a node says of itself.
type card struct {
	URL      string        `json:"url"`
	Run      string        `json:"run"`
	Seal     string        `json:"seal"`
	Services string        `json:"services"`
	Lease    time.Duration `json:"lease"`
	// Arrived is the revision from which others have had to ask this node to
	// vouch, and Seen that of the latest arrival it knows of.
	Arrived  int64 `json:"arrived"`
	Seen     int64 `json:"seen"`
	Draining bool  `json:"draining"`
	// Left says that it has exited, and means to come back for its shells.
	Left bool `json:"left"`
	// IDs is how many claims it had when Load was measured.
	IDs int `json:"ids"`
	msg.Load
}

// member is a node as this one knows it.
type member struct {
	card
	number           int
	joined, modified int64
	// leasedAt is the revision of its lease's key, or 0 without one.
	leasedAt int64
	watchOver
	// pending counts the new work that this node is sending there.
	pending int
}

func (m *member) leased() bool { return m.leasedAt != 0 }

type claim struct {
	owner, modified int64
	usedAt          time.Time
	// released is set before the claim's deletion is sent, which may take effect at any later time.
	released bool
}

// view is etcd's keys as of one revision.
type view struct {
	revision int64
	members  map[int]*member
	byJoined map[int64]*member
	claims   map[Seat]*claim
	// counts has the number of claims of each owner.
	counts map[int64]int
	// changed is closed, and replaced, after every update.
	changed chan struct{}
	// rewatch ends a watch that may have gone silent.
	rewatch context.CancelFunc
}

func newView() view {
	return view{
		members: map[int]*member{}, byJoined: map[int64]*member{}, claims: map[Seat]*claim{}, counts: map[int64]int{},
		changed: make(chan struct{}), rewatch: func() {},
	}
}

// follow keeps the view up to date until the node stops.
func (n *Node) follow() {
	for n.life.Err() == nil {
		ctx, cancel := context.WithCancel(n.life)
		var after int64
		n.update(func() { n.rewatch, after = cancel, n.revision })
		_ = n.config.Etcd.Watch(ctx, n.config.Prefix, after, func(events []etcd.Event) {
			n.update(func() {
				for _, event := range events {
					n.apply(event.KeyValue, event.Deleted())
					n.revision = event.Modified
				}
			})
		})
		cancel()
		for reloaded := false; !reloaded && n.life.Err() == nil; {
			time.Sleep(retryDelay)
			ctx, cancel := context.WithTimeout(n.life, n.config.Lease/2)
			reloaded = n.reload(ctx) == nil
			cancel()
		}
	}
}

func (n *Node) reload(ctx context.Context) error {
	stored, revision, err := n.config.Etcd.List(ctx, n.config.Prefix)
	if err != nil {
		return err
	}
	n.update(func() {
		gone := map[string]bool{}
		for number := range n.members {
			gone[n.key(nodesFolder, number)], gone[n.key(leasesFolder, number)] = true, true
		}
		for seat := range n.claims {
			gone[n.key(seatsFolder, int(seat))] = true
		}
		// Backwards, a node's card comes before its lease, as it does in a transaction.
		for _, entry := range slices.Backward(stored) {
			n.apply(entry, false)
			delete(gone, string(entry.Key))
		}
		for key := range gone {
			n.apply(etcd.KeyValue{Key: []byte(key)}, true)
		}
		n.revision = revision
	})
	return nil
}

func (n *Node) apply(entry etcd.KeyValue, deleted bool) {
	folder, digits, _ := strings.Cut(strings.TrimPrefix(string(entry.Key), n.config.Prefix), "/")
	number, err := strconv.Atoi(digits)
	switch {
	case err != nil:
	case folder == seatsFolder:
		n.applyClaim(Seat(number), entry, deleted)
	case folder == nodesFolder:
		n.applyCard(number, entry, deleted)
	case folder == leasesFolder && n.members[number] != nil:
		if n.members[number].leasedAt = entry.Modified; deleted {
			n.members[number].leasedAt = 0
		}
		// Until this node's card says that it has seen a newcomer, the newcomer could not evict it.
		n.hurry()
	}
}

func (v *view) applyClaim(seat Seat, entry etcd.KeyValue, deleted bool) {
	if old := v.claims[seat]; old != nil {
		if !deleted && old.modified == entry.Modified {
			return
		}
		if v.counts[old.owner]--; v.counts[old.owner] == 0 {
			delete(v.counts, old.owner)
		}
		delete(v.claims, seat)
	}
	if !deleted {
		owner, _ := strconv.ParseInt(string(entry.Value), 10, 64)
		v.claims[seat] = &claim{owner: owner, modified: entry.Modified, usedAt: time.Now()}
		v.counts[owner]++
	}
}

func (v *view) applyCard(number int, entry etcd.KeyValue, deleted bool) {
	var written card
	deleted = deleted || json.Unmarshal(entry.Value, &written) != nil
	m := v.members[number]
	if m != nil && (deleted || m.joined != entry.Created || m.Run != written.Run) {
		m.contact.finish()
		delete(v.members, number)
		delete(v.byJoined, m.joined)
		m = nil
	}
	if deleted {
		return
	}
	if m == nil {
		m = &member{number: number, joined: entry.Created}
		v.members[number], v.byJoined[m.joined] = m, m
	}
	if m.modified != entry.Modified {
		m.card, m.modified, m.lapsedAt, m.condemned = written, entry.Modified, time.Time{}, false
	}
}

// owner returns the node that has a seat, or nil.
func (v *view) owner(seat Seat) *member {
	if c := v.claims[seat]; c != nil {
		return v.byJoined[c.owner]
	}
	return nil
}

func (v *view) byRun(run string) *member {
	for _, m := range v.members {
		if m.Run == run {
			return m
		}
	}
	return nil
}

func (v *view) inOrder() []*member {
	return slices.SortedFunc(maps.Values(v.members), func(a, b *member) int { return a.number - b.number })
}

// update changes the node's state, and wakes those who wait on it.
func (n *Node) update(change func()) {
	n.mu.Lock()
	defer n.mu.Unlock()
	change()
	n.review()
	close(n.changed)
	n.changed = make(chan struct{})
}

// locked is update for a change that nobody waits on.
func (n *Node) locked(use func()) {
	n.mu.Lock()
	defer n.mu.Unlock()
	use()
}

// await waits until ready, which runs under the lock, reports true.
func (n *Node) await(ctx context.Context, ready func() bool) error {
	for {
		var done bool
		var changed chan struct{}
		if n.locked(func() { done, changed = ready(), n.changed }); done {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// catchUp waits until the view shows a change that etcd is known to have.
func (n *Node) catchUp(ctx context.Context, shown func() bool) error {
	err := n.await(ctx, shown)
	if ctx.Err() == context.DeadlineExceeded {
		n.locked(n.rewatchNow)
	}
	return err
}

func (v *view) rewatchNow() { v.rewatch() }

// commit runs a transaction whose conditions were read from the view at a
// revision, and waits until the view shows its changes, or why it failed.
func (n *Node) commit(ctx context.Context, readAt int64, conditions []etcd.Condition, changes ...etcd.Change) (held bool, err error) {
	held, revision, err := n.config.Etcd.Commit(ctx, conditions, changes...)
	if err != nil {
		return false, err
	}
	if !held {
		revision = readAt + 1
	}
	return held, n.catchUp(ctx, func() bool { return n.revision >= revision })
}
