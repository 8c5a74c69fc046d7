package browser

import (
	"context"
	"maps"
	"runtime"
	"runtime/metrics"
	"slices"
	"time"

	"github.com/troupe-project/troupe/actors/kit"
	"github.com/troupe-project/troupe/actors/msg"
)

// summarise asks an instance, in any phase, for its msg.BrowserSummary.
type summarise struct{}

// census returns work that asks every instance about itself.
func (s *supervisor) census() func(context.Context) []msg.BrowserSummary {
	instances := maps.Clone(s.instances)
	return func(ctx context.Context) []msg.BrowserSummary {
		summaries := []msg.BrowserSummary{}
		for _, id := range slices.Sorted(maps.Keys(instances)) {
			// One that has ended meanwhile is left out.
			if summary, err := kit.Ask[msg.BrowserSummary](ctx, instances[id], id, summarise{}); err == nil {
				summaries = append(summaries, summary)
			}
		}
		return summaries
	}
}

func (s *supervisor) list(call *kit.Call) {
	census := s.census()
	call.Go(func(ctx context.Context) (any, error) { return msg.BrowserList{Browsers: census(ctx)}, ctx.Err() })
}

func (s *supervisor) metrics(call *kit.Call) {
	census, config := s.census(), s.config
	answer := msg.Metrics{
		Instances:          msg.InstanceCounts{Queued: len(s.queue), Refused: s.refused, Restarts: s.restarts, ByAge: map[string]int{"under1m": 0, "under10m": 0, "under1h": 0, "older": 0}},
		MaxTabsPerInstance: config.MaxTabs,
		System:             s.systemMetrics(),
		Configuration: map[string]any{
			"autoStart": !config.NoAutoStart, "maxInstances": config.MaxInstances, "maxQueue": config.MaxQueue,
			"instanceMaxAgeMs": config.MaxIdle.Milliseconds(), "cleanupIntervalMs": config.CleanupInterval.Milliseconds(),
		},
		Timestamp: time.Now().UTC(),
	}
	call.Go(func(ctx context.Context) (any, error) {
		for _, summary := range census(ctx) {
			answer.Instances.Total++
			answer.Instances.ByAge[ageBand(time.Since(summary.StartedAt))]++
			if summary.Meta != nil {
				answer.Instances.Active++
				answer.Tabs += len(summary.Meta.Tabs)
			}
		}
		return answer, ctx.Err()
	})
}

func ageBand(age time.Duration) string {
	switch {
	case age < time.Minute:
		return "under1m"
	case age < 10*time.Minute:
		return "under10m"
	case age < time.Hour:
		return "under1h"
	default:
		return "older"
	}
}

func (s *supervisor) systemMetrics() msg.SystemMetrics {
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(heap)
	return msg.SystemMetrics{
		Platform: runtime.GOOS + "/" + runtime.GOARCH, CPUs: runtime.GOMAXPROCS(0), UptimeSeconds: time.Since(s.startedAt).Seconds(),
		Goroutines: runtime.NumGoroutine(), HeapBytes: heap[0].Value.Uint64(), AvailableBytes: s.freeMemory(),
	}
}
