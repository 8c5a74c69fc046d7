// Package events is the feed that other actors Tell what has happened, as a
// msg.Event. A follower that reads slowly loses events, and is told how many;
// nobody ever waits for it.
package events

import (
	"context"
	"slices"
	"time"

	"github.com/troupe-project/troupe/actors/kit"
	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/internal/clip"
	"github.com/troupe-project/troupe/internal/fault"
)

const (
	maxFollowers = 256
	maxRecent    = 100
	// maxCommand bounds a command's text in an event.
	maxCommand = 1024
)

// remembered are the types that a later follower can still be shown.
var remembered = []msg.EventType{msg.EventCrashed, msg.EventTabCrashed, msg.EventActorRestarted, msg.EventActorFailed}

// subscribe adds a follower until stay ends.
type subscribe struct {
	follower *follower
	stay     context.Context
}

type feed struct {
	self      *kit.Self
	followers map[*follower]struct{}
	recent    []msg.Event
}

// Produce makes the actor.
func Produce(self *kit.Self) kit.Actor {
	self.WatchFailures()
	return &feed{self: self, followers: map[*follower]struct{}{}}
}

func (f *feed) Receive(message any) {
	switch message := message.(type) {
	case msg.Event:
		f.publish(message)
	case kit.Failed:
		event := msg.Event{Type: msg.EventActorFailed, Target: message.Path, Cause: message.Cause.Error()}
		if message.Restarting {
			event.Type = msg.EventActorRestarted
		}
		f.publish(event)
	case *kit.Call:
		f.answer(message)
	}
}

func (f *feed) answer(call *kit.Call) {
	switch request := call.Request.(type) {
	case msg.FollowEvents:
		if len(f.followers) >= maxFollowers {
			call.Fail(fault.Capacity.New("%d callers follow the events already; close one of them", maxFollowers).With(fault.RetryAfter, 1))
		} else {
			call.Reply(stream(f.self, request))
		}
	case subscribe:
		f.add(request.follower)
		f.self.WhenDone(request.stay, func() { delete(f.followers, request.follower) })
		call.Reply(nil)
	case msg.Shutdown:
		call.Reply(nil)
	default:
		call.Refuse()
	}
}

func (f *feed) add(joining *follower) {
	f.followers[joining] = struct{}{}
	if joining.Recent {
		for _, event := range f.recent {
			joining.offer(event)
		}
	}
}

func (f *feed) publish(event msg.Event) {
	event.Time = time.Now().UTC()
	if slices.Contains(remembered, event.Type) {
		f.recent = append(f.recent[max(0, len(f.recent)+1-maxRecent):], event)
	}
	if command := event.Command; command != nil {
		command.Command = clip.Text(command.Command, maxCommand)
	}
	for follower := range f.followers {
		follower.offer(event)
	}
}
