package events

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/troupe-project/troupe/actors/kit"
	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/internal/fault"
)

const (
	// maxBehind bounds the events that wait for one follower.
	maxBehind = 4096
	// pingInterval keeps proxies from closing a quiet stream.
	pingInterval = 25 * time.Second
)

// follower is the queue between the actor and one stream.
type follower struct {
	msg.FollowEvents
	types []msg.EventType
	wake  chan struct{}

	mu      sync.Mutex
	queue   []msg.Event
	dropped int
}

func (f *follower) offer(event msg.Event) {
	if !slices.Contains(f.types, event.Type) || (f.Target != "" && f.Target != event.Target) {
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.queue) < maxBehind {
		f.queue = append(f.queue, event)
	} else {
		f.dropped++
	}
	select {
	case f.wake <- struct{}{}:
	default:
	}
}

// flush emits the queue, and then the count of the events that did not fit behind it.
func (f *follower) flush(emit func(string, any) error) error {
	f.mu.Lock()
	queue, dropped := f.queue, f.dropped
	f.queue, f.dropped = nil, 0
	f.mu.Unlock()
	for _, event := range queue {
		if err := emit(string(event.Type), event); err != nil {
			return err
		}
	}
	if dropped > 0 {
		return emit("lagged", map[string]int{"dropped": dropped})
	}
	return nil
}

// stream subscribes only once it runs, so one that is never sent leaves nothing behind.
func stream(self *kit.Self, request msg.FollowEvents) msg.Events {
	return func(ctx context.Context, emit func(string, any) error) error {
		ctx, leave := context.WithCancel(ctx)
		defer leave()
		f := &follower{FollowEvents: request, types: request.WantedTypes(), wake: make(chan struct{}, 1)}
		_, err := kit.Ask[any](ctx, self.Ref(), 0, subscribe{f, ctx})
		if err == nil {
			err = emit("ready", msg.None{})
		}
		ping := time.NewTicker(pingInterval)
		defer ping.Stop()
		for err == nil {
			select {
			case <-f.wake:
				err = f.flush(emit)
			case <-ping.C:
				err = emit("ping", msg.None{})
			case <-self.Life().Done():
				_ = f.flush(emit)
				err = fault.Unavailable.New("the events have ended, because the server is stopping or has had a failure; connect again")
			case <-ctx.Done():
				err = ctx.Err()
			}
		}
		return err
	}
}
