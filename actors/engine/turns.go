package engine

import (
	"context"
	"runtime"
)

// launches and openings bound how many processes and shared sessions start at
// once. A burst then takes turns, where it would otherwise all time out together.
var launches, openings = newTurns(), newTurns()

func newTurns() chan struct{} { return make(chan struct{}, max(4, 2*runtime.GOMAXPROCS(0))) }

func takeTurn(ctx context.Context, turns chan struct{}) (leave func(), err error) {
	select {
	case turns <- struct{}{}:
		return func() { <-turns }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
