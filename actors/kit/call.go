package kit

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/troupe-project/troupe/internal/fault"
)

// lastWord is how long past its deadline a caller waits for the actor's own
// account of what ran out of time.
const lastWord = 2 * time.Second

// Call is a request that somebody waits on. Its methods are safe on any goroutine.
type Call struct {
	// Ctx ends at the caller's deadline, when the caller leaves, and once the call is answered.
	Ctx context.Context
	// ID is the number of the browser, terminal or display that was addressed.
	ID      int
	Request any

	done chan struct{}

	mu       sync.Mutex
	holder   *Cell
	answered bool
	value    any
	err      error
	finally  []func()
}

// Ask sends a request and waits for its answer.
func Ask[T any](ctx context.Context, to Ref, id int, request any) (T, error) {
	callCtx, cancel := context.WithCancel(ctx)
	defer cancel()
	call := &Call{Ctx: callCtx, ID: id, Request: request, done: make(chan struct{})}
	call.Forward(to)
	select {
	case <-call.done:
	case <-ctx.Done():
		if errors.Is(ctx.Err(), context.DeadlineExceeded) {
			select {
			case <-call.done:
			case <-time.After(lastWord):
			}
		}
		call.Fail(ctx.Err())
		<-call.done
	}
	value, _ := call.value.(T)
	return value, call.err
}

// Forward makes the call another actor's to answer.
func (c *Call) Forward(to Ref) {
	c.mu.Lock()
	if c.answered {
		c.mu.Unlock()
		return
	}
	from := c.holder
	if from != nil {
		from.release(c)
	}
	c.holder = to
	alive := to.owe(c, from)
	c.mu.Unlock()
	if !alive {
		c.Fail(to.spec.Gone)
		return
	}
	to.Tell(c)
}

// Reply answers the call. It reports false if the call had an answer already,
// or its caller has left: then whatever value holds is still the actor's to free.
func (c *Call) Reply(value any) bool { return c.Settle(value, nil) }

// Fail answers the call with an error.
func (c *Call) Fail(err error) { c.Settle(nil, err) }

// Settle is Reply, or Fail if err is not nil.
func (c *Call) Settle(value any, err error) bool {
	c.mu.Lock()
	if c.answered {
		c.mu.Unlock()
		return false
	}
	c.answered, c.value, c.err = true, value, err
	c.holder.release(c)
	c.mu.Unlock()
	// Before the caller wakes, so that its next request finds this one accounted for.
	for _, run := range c.finally {
		run()
	}
	close(c.done)
	return true
}

// Err is the error that an answered call failed with, or nil.
func (c *Call) Err() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.err
}

// Go answers the call with the result of work, which runs beside the actor and
// so must not touch its state.
func (c *Call) Go(work func(ctx context.Context) (any, error)) {
	goDeep(func() {
		c.Settle(fault.Guarded(func() (any, error) { return work(c.Ctx) }))
	})
}

// Refuse answers a call whose request the actor does not know.
func (c *Call) Refuse() {
	c.Fail(fault.Internal.New("no actor handles %T; please report this", c.Request))
}

func (c *Call) whenAnswered(run func()) {
	c.mu.Lock()
	answered := c.answered
	if !answered {
		c.finally = append(c.finally, run)
	}
	c.mu.Unlock()
	if answered {
		run()
	}
}
