package httpapi

import (
	"context"
	"encoding/json"
	"sync"
	"time"

	"github.com/troupe-project/troupe/actors/cluster"
	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/httpapi/api"
	"github.com/troupe-project/troupe/httpapi/client"
)

// rosterInterval is how often a stream looks for nodes that it does not follow.
const rosterInterval = 500 * time.Millisecond

// followAll streams the events of every node.
func (x *exchange) followAll() error {
	own, err := x.ask(x.request)
	if err != nil {
		return err
	}
	feed := &clusterFeed{server: x.server, caller: x.caller(), request: x.request.(msg.FollowEvents)}
	return x.respond(msg.Events(func(ctx context.Context, emit func(string, any) error) error {
		ctx, cancel := context.WithCancel(ctx)
		defer feed.running.Wait()
		defer cancel()
		feed.write = emit
		// The stream's own "ready" then speaks for every node.
		feed.followNew(ctx, feed.request).Wait()
		feed.running.Go(func() { feed.keepFollowing(ctx) })
		return own.(msg.Events)(ctx, feed.emit)
	}))
}

// clusterFeed writes the other nodes' events into one stream.
type clusterFeed struct {
	server   *Server
	caller   msg.Caller
	request  msg.FollowEvents
	running  sync.WaitGroup
	followed sync.Map // of URLs

	writing sync.Mutex
	write   func(name string, data any) error
}

func (f *clusterFeed) emit(name string, data any) error {
	f.writing.Lock()
	defer f.writing.Unlock()
	return f.write(name, data)
}

func (f *clusterFeed) keepFollowing(ctx context.Context) {
	request := f.request
	request.Recent = false
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(rosterInterval):
			f.followNew(ctx, request)
		}
	}
}

// followNew follows the nodes that are not followed yet. What it returns waits until each is, or has failed.
func (f *clusterFeed) followNew(ctx context.Context, request msg.FollowEvents) *sync.WaitGroup {
	var joining sync.WaitGroup
	for _, peer := range f.server.tree.Cluster().Peers() {
		if peer.Self || peer.Contact == nil {
			continue
		}
		if _, followed := f.followed.LoadOrStore(peer.URL, nil); !followed {
			joining.Add(1)
			f.running.Go(func() {
				defer f.followed.Delete(peer.URL)
				f.follow(ctx, peer, request, sync.OnceFunc(joining.Done))
			})
		}
	}
	return &joining
}

// follow passes on one node's events, and tells the caller when they break off.
func (f *clusterFeed) follow(ctx context.Context, peer cluster.Peer, request msg.FollowEvents, joined func()) {
	defer joined()
	trip, cancel := whileTenured(ctx, peer.Contact)
	defer cancel()
	var ready bool
	_ = client.Follow(trip, f.server.clientOf(peer, f.caller), api.FollowEvents, 0, request, func(name string, data []byte) error {
		switch name {
		case "ready":
			ready = true
			joined()
		case "ping":
		default:
			return f.emit(name, json.RawMessage(data))
		}
		return nil
	})
	if ready && ctx.Err() == nil {
		_ = f.emit("nodeLost", map[string]string{"node": peer.URL})
	}
}
