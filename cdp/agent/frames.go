package agent

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/troupe-project/troupe/internal/fault"
)

const (
	// maxFrameDepth is how deep frames within frames are followed.
	maxFrameDepth = 16
	framesAtOnce  = 8
)

// inFrames does work for each of some frames, several at once.
func inFrames(ctx context.Context, count int, work func(ctx context.Context, i int)) {
	ctx, cancel := withPatience(ctx)
	defer cancel()
	var group errgroup.Group
	group.SetLimit(framesAtOnce)
	for i := range count {
		group.Go(func() error { work(ctx, i); return nil })
	}
	_ = group.Wait()
}

// inChild reads a frame within another. For one that cannot be read, it says why.
func inChild[T any](ctx context.Context, parent place, ref int, read func(place) (T, error)) (content T, cut string) {
	if len(parent.through) >= maxFrameDepth {
		return content, fmt.Sprintf("frames nested more than %d deep are left out", maxFrameDepth)
	}
	if child, err := parent.enter(ctx, ref); err == nil {
		if content, err := fault.Guarded(func() (T, error) { return read(child) }); err == nil {
			return content, ""
		}
	}
	return content, fmt.Sprintf("the frame %se%d did not answer: it is loading, busy or gone", parent.prefix, ref)
}

// withPatience bounds a wait for one part of a page to half of the time that is
// left, so that a part that hangs does not cost the caller the rest.
func withPatience(ctx context.Context) (context.Context, context.CancelFunc) {
	if deadline, ok := ctx.Deadline(); ok {
		return context.WithTimeout(ctx, time.Until(deadline)/2)
	}
	return context.WithCancel(ctx)
}
