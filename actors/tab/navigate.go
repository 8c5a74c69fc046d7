package tab

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/redact"
	"github.com/troupe-project/troupe/internal/web"
)

func (p Page) browse(ctx context.Context, request msg.Browse) (*msg.Navigation, error) {
	return p.navigate(ctx, destination(ctx, request.URL), request.Loading)
}

// destination lets a caller on the Unix socket, who can read the file anyway, show it in its tab.
func destination(ctx context.Context, address web.Address) driver.Destination {
	return driver.Destination{URL: string(address), AllowFile: msg.CallerOf(ctx).Local && address.Scheme() == "file"}
}

func (p Page) travel(steps int) func(context.Context, msg.Travel) (*msg.Navigation, error) {
	return func(ctx context.Context, request msg.Travel) (*msg.Navigation, error) {
		return p.navigate(ctx, driver.Destination{Steps: steps}, request.Loading)
	}
}

func (p Page) navigate(ctx context.Context, to driver.Destination, loading msg.Loading) (*msg.Navigation, error) {
	started, until := time.Now(), cmp.Or(loading.WaitUntil, web.Loaded)
	ctx, cancel := context.WithTimeout(ctx, budget(loading.TimeoutMs))
	defer cancel()
	arrival, err := p.Navigate(ctx, to, until)
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return nil, fault.Timeout.New("the page did not reach %s within %s; try again, or wait for less with waitUntil", until, budget(loading.TimeoutMs)).
			With("phase", "navigation").With("tabId", p.ID)
	}
	if err != nil {
		return nil, err
	}
	navigation := &msg.Navigation{
		TabID: p.ID, URL: redact.URL(arrival.URL), RequestedURL: redact.URL(cmp.Or(to.URL, arrival.URL)),
		Title: redact.Text(arrival.Title), Reused: true, ElapsedMs: time.Since(started).Milliseconds(),
	}
	if arrival.HTTPStatus != 0 {
		navigation.HTTPStatus = &arrival.HTTPStatus
	}
	return navigation, nil
}
