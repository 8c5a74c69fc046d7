// Package monitor is the actor that describes the supervision tree, and keeps
// samples of how busy it and the machine are.
package monitor

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/shirou/gopsutil/v4/cpu"
	"github.com/shirou/gopsutil/v4/mem"

	"github.com/troupe-project/troupe/actors/kit"
	"github.com/troupe-project/troupe/actors/msg"
)

const (
	interval   = 2 * time.Second
	maxSamples = int(30 * time.Minute / interval)
)

// Config says whose queue is sampled.
type Config struct {
	// Browsers is nil on a server without them.
	Browsers kit.Ref
}

type monitor struct {
	Config
	self    *kit.Self
	samples []msg.UsageSample
}

// Produce makes the actor.
func (c Config) Produce(self *kit.Self) kit.Actor {
	m := &monitor{Config: c, self: self}
	m.sample()
	return m
}

func (m *monitor) Receive(message any) {
	call, ok := message.(*kit.Call)
	if !ok {
		return
	}
	switch request := call.Request.(type) {
	case msg.GetUsage:
		later := slices.DeleteFunc(append([]msg.UsageSample{}, m.samples...), func(s msg.UsageSample) bool { return !s.Time.After(request.Since) })
		call.Reply(msg.Usage{Samples: later})
	case msg.ListActors:
		call.Reply(m.list())
	case msg.Shutdown:
		call.Reply(nil)
	default:
		call.Refuse()
	}
}

func (m *monitor) list() (list msg.ActorList) {
	for _, described := range m.self.DescribeAll() {
		actor := msg.Actor{Path: described.Path, Calls: described.Calls, Restarts: described.Failures}
		if described.LastFailure != nil {
			actor.LastFailure = described.LastFailure.Error()
		}
		list.Actors = append(list.Actors, actor)
	}
	return list
}

func (m *monitor) sample() {
	kit.Beside(m.self, func() (msg.UsageSample, error) { return m.measure(m.self.Life()) }, func(sample msg.UsageSample, err error) {
		if err != nil {
			m.self.After(interval, m.sample)
			return
		}
		m.samples = append(m.samples[max(0, len(m.samples)+1-maxSamples):], sample)
		m.sample()
	})
}

// measure takes one interval, beside the actor.
func (m *monitor) measure(ctx context.Context) (sample msg.UsageSample, err error) {
	busy, err := cpu.PercentWithContext(ctx, interval, false)
	if err != nil {
		return sample, err
	}
	memory, err := mem.VirtualMemoryWithContext(ctx)
	if err != nil {
		return sample, err
	}
	sample = msg.UsageSample{
		Time: time.Now().UTC(), CPUPercent: math.Round(busy[0]*10) / 10,
		MemoryUsedBytes: memory.Total - memory.Available, MemoryTotalBytes: memory.Total,
	}
	for _, actor := range m.self.DescribeAll() {
		sample.Calls += actor.Calls
	}
	if m.Browsers != nil {
		sample.Queued, err = kit.Ask[int](ctx, m.Browsers, 0, msg.CountQueued{})
	}
	return sample, err
}
