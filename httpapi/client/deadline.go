package client

import (
	"context"
	"net/http"
	"strconv"
	"time"

	"github.com/troupe-project/troupe/httpapi/api"
)

type deadlineKey struct{}

// WithServerDeadline has the server end requests made with the returned context
// at deadline, in place of its own default. Its answer then says what ran out of time.
func WithServerDeadline(ctx context.Context, deadline time.Time) context.Context {
	return context.WithValue(ctx, deadlineKey{}, deadline)
}

func setTimeout(request *http.Request) {
	if deadline, ok := request.Context().Value(deadlineKey{}).(time.Time); ok {
		left := min(max(time.Until(deadline), time.Millisecond), api.MaxTimeout)
		request.Header.Set(api.TimeoutHeader, strconv.FormatInt(left.Milliseconds(), 10))
	}
}
