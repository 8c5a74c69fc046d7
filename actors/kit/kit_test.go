package kit_test

import (
	"context"
	"log/slog"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe-project/troupe/actors/kit"
	"github.com/troupe-project/troupe/internal/fault"
)

// script is a request that runs inside the worker that it is sent to.
type script func(w *worker, call *kit.Call)

type worker struct {
	self  *kit.Self
	count int
}

func (w *worker) Receive(message any) {
	if call, ok := message.(*kit.Call); ok {
		call.Request.(script)(w, call)
	}
}

// pool starts one worker for each id that is addressed.
type pool struct {
	self     *kit.Self
	workers  map[int]kit.Ref
	failures chan error
}

func (p *pool) Receive(message any) {
	switch message := message.(type) {
	case *kit.Call:
		if p.workers[message.ID] == nil {
			p.workers[message.ID] = p.self.Spawn(kit.Spec{
				Name:    strconv.Itoa(message.ID),
				Produce: func(self *kit.Self) kit.Actor { return &worker{self: self} },
			})
		}
		message.Forward(p.workers[message.ID])
	case kit.ChildStopped:
		for id, child := range p.workers {
			if child == message.Child {
				delete(p.workers, id)
			}
		}
		p.failures <- message.Failure
	}
}

func start(t *testing.T) (ask func(id int, run script) (int, error), failures chan error) {
	slog.SetDefault(slog.New(slog.DiscardHandler))
	failures = make(chan error, 10)
	root := kit.Start(kit.Spec{Name: "root", Produce: func(self *kit.Self) kit.Actor {
		return &pool{self, map[int]kit.Ref{}, failures}
	}})
	t.Cleanup(func() {
		root.Stop()
		<-root.Stopped()
	})
	return func(id int, run script) (int, error) { return kit.Ask[int](t.Context(), root, id, run) }, failures
}

func count(w *worker, call *kit.Call) {
	w.count++
	call.Reply(w.count)
}

func explode(*worker, *kit.Call) { panic("boom") }

func TestPanicAnswersEveryOpenCallAndSparesTheNeighbour(t *testing.T) {
	ask, _ := start(t)
	for _, id := range []int{1, 2} {
		_, err := ask(id, count)
		require.NoError(t, err)
	}
	held, answer := make(chan struct{}), make(chan error)
	go func() {
		_, err := ask(1, func(*worker, *kit.Call) { close(held) })
		answer <- err
	}()
	<-held

	_, err := ask(1, explode)
	assert.ErrorContains(t, err, "boom")
	assert.True(t, fault.Internal.Is(<-answer))

	restarted, _ := ask(1, count)
	neighbour, _ := ask(2, count)
	assert.Equal(t, []int{1, 2}, []int{restarted, neighbour})
}

func TestSixthPanicInAMinuteStopsTheActor(t *testing.T) {
	ask, failures := start(t)
	for range 6 {
		assert.Empty(t, failures)
		_, err := ask(1, explode)
		require.ErrorContains(t, err, "boom")
	}
	assert.ErrorContains(t, <-failures, "boom")
}

func TestPanicBesideTheActorFailsOnlyThatCall(t *testing.T) {
	ask, _ := start(t)
	_, err := ask(1, func(w *worker, call *kit.Call) {
		w.count = 41
		call.Go(func(context.Context) (any, error) { panic("boom") })
	})
	assert.True(t, fault.Internal.Is(err))
	kept, _ := ask(1, count)
	assert.Equal(t, 42, kept)
}

func TestWorkOfAnEndedIncarnationNeverReachesTheNext(t *testing.T) {
	ask, _ := start(t)
	var old *kit.Self
	_, _ = ask(1, func(w *worker, _ *kit.Call) {
		old = w.self
		panic("boom")
	})
	<-old.Life().Done()
	old.Do(func() { t.Error("ran after its incarnation ended") })
	_, err := ask(1, count)
	assert.NoError(t, err)
}

func TestCallsQueuedBehindAStopGoToTheSuccessor(t *testing.T) {
	ask, _ := start(t)
	entered, proceed := make(chan struct{}), make(chan struct{})
	stopped, queued := make(chan error), make(chan int)
	go func() {
		_, err := ask(1, func(w *worker, _ *kit.Call) {
			w.count = 41
			close(entered)
			<-proceed
			w.self.Stop()
		})
		stopped <- err
	}()
	<-entered
	go func() {
		value, _ := ask(1, count)
		queued <- value
	}()
	_, _ = ask(2, count)
	close(proceed)
	assert.True(t, fault.Unavailable.Is(<-stopped))
	assert.Equal(t, 1, <-queued)
}

func TestBudgetDoublesItsDelayAndRefillsWithTime(t *testing.T) {
	budget := kit.Budget{Restarts: 3, Window: time.Minute, Backoff: time.Second}
	now := time.Now()
	for _, want := range []time.Duration{time.Second, 2 * time.Second, 4 * time.Second} {
		delay, ok := budget.Spend(now)
		require.True(t, ok)
		assert.Equal(t, want, delay)
	}
	_, ok := budget.Spend(now.Add(59 * time.Second))
	assert.False(t, ok)
	delay, _ := budget.Spend(now.Add(time.Minute))
	assert.Equal(t, time.Second, delay)
}
