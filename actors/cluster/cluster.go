// Package cluster makes one server a node among others. etcd holds who the
// nodes are and which has each id; every node follows that in a view of its own.
// docs/cluster.md states what is guaranteed, and fence.go how.
//
// A Node is no actor. It stands in front of the tree, on the path of every
// request, and must outlast any actor's failure: one that forgot its promises
// would break the fence. A nil *Node is a server on its own, which has every id.
package cluster

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/internal/etcd"
)

// Config says which cluster to join, and as what.
type Config struct {
	Etcd *etcd.Client
	// Prefix begins every key, and ends in a slash.
	Prefix string
	// URL is where other nodes reach this one.
	URL string
	// Lease is how long a node may be silent before it counts as lost.
	Lease time.Duration
	// Token and Services must be the same on every node.
	Token, Services string
	// RunFile names the last process that used this home folder.
	RunFile string
	// AskToVouch sends the request to the node at a URL.
	AskToVouch func(ctx context.Context, url string, request msg.Vouch) error
}

// Tenants are the actors that use the node's ids.
type Tenants interface {
	Load(ctx context.Context) msg.Load
	// Surrender ends what runs in a seat.
	Surrender(seat Seat)
}

// Node is this server's part in a cluster. It is safe for concurrent use.
type Node struct {
	config Config
	// run names this process, and lastRun the one that had the home folder before.
	run, lastRun string
	life         context.Context
	end          context.CancelFunc
	loops        sync.WaitGroup
	// nudge has the chores done now.
	nudge chan struct{}

	mu sync.Mutex
	view
	standing
	holds map[Seat]*hold
	// turn is where the search for a free number goes on.
	turn     int
	draining bool
	load     msg.Load
}

// Join enters the cluster, or says why it cannot.
func Join(config Config) (*Node, error) {
	lastRun, _ := os.ReadFile(config.RunFile)
	n := &Node{
		config: config, run: rand.Text(), lastRun: string(lastRun), nudge: make(chan struct{}, 1),
		view: newView(), holds: map[Seat]*hold{}, turn: firstTurn(),
	}
	n.life, n.end = context.WithCancel(context.Background())
	if err := n.enter(); err != nil {
		n.stop()
		return nil, err
	}
	n.repeat(config.Lease/4, nil, n.renew)
	n.repeat(config.Lease/4, nil, n.seekVouchers)
	n.repeat(reviewInterval, nil, func(context.Context) { n.update(func() {}) })
	return n, nil
}

// joinTimeout bounds the wait for etcd to take this node. A wrong --etcd is told in half of it.
const joinTimeout = 10 * time.Second

func (n *Node) enter() error {
	if err := n.persist(joinTimeout/2, n.reload); err != nil {
		return fmt.Errorf("%w; check --etcd, and that etcd is running", err)
	}
	n.loops.Go(n.follow)
	if err := n.checkOthers(); err != nil {
		return err
	}
	if err := n.persist(joinTimeout, n.register); err != nil {
		return err
	}
	return os.WriteFile(n.config.RunFile, []byte(n.run), 0o600)
}

// persist tries a step until it works or the time is up, and returns its first failure.
func (n *Node) persist(limit time.Duration, step func(context.Context) error) (failure error) {
	for began := time.Now(); time.Since(began) < limit; time.Sleep(retryDelay) {
		ctx, cancel := context.WithTimeout(n.life, limit/2)
		err := step(ctx)
		cancel()
		if err == nil {
			return nil
		}
		if failure == nil {
			failure = err
		}
	}
	return failure
}

// checkOthers refuses to join nodes that could not work with this one.
func (n *Node) checkOthers() (refusal error) {
	// A node that has just died at this address keeps its lease for a while.
	ctx, cancel := context.WithTimeout(n.life, 2*n.config.Lease)
	defer cancel()
	_ = n.await(ctx, func() bool {
		refusal = nil
		for _, other := range n.members {
			switch {
			case other.Run == n.lastRun || !other.leased():
			case other.URL == n.config.URL:
				refusal = fmt.Errorf("another node is at %s already; give each its own --advertise", other.URL)
				return false
			case other.Seal != seal(n.config.Token, other.Run):
				refusal = fmt.Errorf("the node at %s has another token; give every node the same --token", other.URL)
			case other.Services != n.config.Services:
				refusal = fmt.Errorf("the node at %s has --services %s; give every node the same", other.URL, other.Services)
			}
		}
		return true
	})
	return refusal
}

// seal lets nodes compare their tokens without storing them.
func seal(token, run string) string {
	mac := hmac.New(sha256.New, []byte(token))
	mac.Write([]byte(run))
	return hex.EncodeToString(mac.Sum(nil)[:8])
}

// Host starts the work that needs the actors: publishing their load, and keeping claims in step with them.
func (n *Node) Host(tenants Tenants) {
	if n == nil {
		return
	}
	n.repeat(choreInterval, n.nudge, func(ctx context.Context) {
		n.reclaim(ctx, tenants)
		load := tenants.Load(ctx)
		n.update(func() { n.load = load })
		_ = n.publish(ctx)
		n.releaseIdle(ctx, linger)
		n.evictLost(ctx)
	})
	n.hurry()
}

// repeat runs a step at an interval, and when woken, until the node stops.
func (n *Node) repeat(interval time.Duration, wake <-chan struct{}, step func(context.Context)) {
	n.loops.Go(func() {
		ticker := time.NewTicker(interval)
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
			case <-wake:
			case <-n.life.Done():
				return
			}
			ctx, cancel := context.WithTimeout(n.life, n.config.Lease/2)
			step(ctx)
			cancel()
		}
	})
}

func (n *Node) hurry() {
	select {
	case n.nudge <- struct{}{}:
	default:
	}
}

func (n *Node) stop() {
	n.end()
	n.loops.Wait()
}

// URL is where other nodes reach this one.
func (n *Node) URL() string { return n.config.URL }
