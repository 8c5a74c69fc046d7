package events

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe-project/troupe/actors/kit"
	"github.com/troupe-project/troupe/actors/msg"
)

type emitted struct {
	name string
	data any
}

// follow returns a stream that is ready, and goes no faster than it is read.
func follow(t *testing.T, feed kit.Ref, request msg.FollowEvents) <-chan emitted {
	events, err := kit.Ask[msg.Events](t.Context(), feed, 0, request)
	require.NoError(t, err)
	stream := make(chan emitted)
	go events(t.Context(), func(name string, data any) error {
		select {
		case stream <- emitted{name, data}:
			return nil
		case <-t.Context().Done():
			return context.Canceled
		}
	})
	require.Equal(t, "ready", (<-stream).name)
	return stream
}

type receiver func(any)

func (r receiver) Receive(message any) { r(message) }

// start returns the feed, and a neighbour that panics at every message.
func start(t *testing.T) (feed, fragile kit.Ref) {
	started := make(chan struct{})
	root := kit.Start(kit.Spec{Name: "root", Produce: func(self *kit.Self) kit.Actor {
		defer close(started)
		feed = self.Spawn(kit.Spec{Name: "events", Produce: Produce})
		fragile = self.Spawn(kit.Spec{Name: "fragile", Produce: func(*kit.Self) kit.Actor { return receiver(func(message any) { panic(message) }) }})
		return receiver(func(any) {})
	}})
	t.Cleanup(root.Stop)
	<-started
	return feed, fragile
}

func TestASlowFollowerIsToldWhatItLostAndHoldsUpNobody(t *testing.T) {
	feed, _ := start(t)
	slow, other := follow(t, feed, msg.FollowEvents{}), follow(t, feed, msg.FollowEvents{Types: "stopped"})
	const sent = 3 * maxBehind
	for number := range sent - 1 {
		feed.Tell(msg.Event{Type: msg.EventNavigated, TabID: number})
	}
	feed.Tell(msg.Event{Type: msg.EventStopped, TabID: sent - 1})
	require.Equal(t, "stopped", (<-other).name)

	next, lost := 0, 0
	for next < sent {
		if got := <-slow; got.name == "lagged" {
			lost += got.data.(map[string]int)["dropped"]
			next += got.data.(map[string]int)["dropped"]
		} else {
			require.Equal(t, next, got.data.(msg.Event).TabID)
			next++
		}
	}
	assert.Equal(t, sent, next)
	assert.GreaterOrEqual(t, lost, maxBehind)
}

func TestActorFailuresArePublishedAndRemembered(t *testing.T) {
	feed, fragile := start(t)
	live := follow(t, feed, msg.FollowEvents{Target: "fragile"})
	for range kit.DefaultBudget().Restarts {
		fragile.Tell("out of luck")
		assert.Equal(t, "actorRestarted", (<-live).name)
	}
	fragile.Tell("the last straw")
	assert.Equal(t, "actorFailed", (<-live).name)

	late := follow(t, feed, msg.FollowEvents{Recent: true, Types: "actorFailed"})
	assert.Contains(t, (<-late).data.(msg.Event).Cause, "the last straw")
}
