package httpapi

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/internal/fault"
)

// drain counts the browser requests that a shutdown would cut short. Shells outlive the server.
type drain struct {
	draining atomic.Bool
	running  atomic.Int64
}

// enter admits a request unless the server is draining.
func (d *drain) enter(service msg.Service) (leave func(), err error) {
	if service != msg.Browsers {
		return func() {}, nil
	}
	d.running.Add(1)
	if d.draining.Load() {
		d.running.Add(-1)
		return nil, fault.ErrShuttingDown
	}
	return func() { d.running.Add(-1) }, nil
}

// Drain refuses new browser requests, and waits for the running ones to be answered, or for ctx.
func (s *Server) Drain(ctx context.Context) {
	_ = s.tree.Cluster().Drain(ctx, true)
	s.drain.draining.Store(true)
	for s.drain.running.Load() > 0 && ctx.Err() == nil {
		time.Sleep(10 * time.Millisecond)
	}
}

func serveReady(x *exchange) error {
	if x.server.drain.draining.Load() {
		return fault.ErrShuttingDown
	}
	if !x.server.tree.Cluster().TakesWork() {
		return fault.Unavailable.New("this node is draining, or out of touch with its cluster; try another").With(fault.RetryAfter, 1)
	}
	return x.respond(msg.Health{Status: "ready", Service: "troupe"})
}
