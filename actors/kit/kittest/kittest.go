// Package kittest runs actors in tests.
package kittest

import (
	"log/slog"
	"testing"

	"github.com/troupe-project/troupe/actors/kit"
)

// Start runs an actor until the test ends, and keeps its panics out of the output.
func Start(t *testing.T, produce func(*kit.Self) kit.Actor) kit.Ref {
	slog.SetDefault(slog.New(slog.DiscardHandler))
	root := kit.Start(kit.Spec{Name: "root", Produce: produce})
	t.Cleanup(func() {
		root.Stop()
		<-root.Stopped()
	})
	return root
}

// Sink stands in for a neighbour. It answers each call with nothing.
func Sink(t *testing.T) kit.Ref { return Start(t, func(*kit.Self) kit.Actor { return sink{} }) }

type sink struct{}

func (sink) Receive(message any) {
	if call, ok := message.(*kit.Call); ok {
		call.Reply(nil)
	}
}
