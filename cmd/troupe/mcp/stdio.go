package mcp

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

const progressInterval = time.Second

// ServeStdio serves one client on the standard streams, until it leaves or ctx ends.
func ServeStdio(ctx context.Context, options Options) error {
	// Writing to a client that has died must not end the process before it has cleared up.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	s := newServer(ctx, options, true)
	s.offerTools()
	defer s.awaitLeaving()
	if err := s.Run(ctx, &sdk.StdioTransport{}); ctx.Err() == nil {
		return err
	}
	return nil
}

// reportProgress tells a client that asks how many seconds its call has taken, so
// that it does not give up on a long one. No report follows the return of stop.
func reportProgress(ctx context.Context, request *sdk.CallToolRequest) (stop func()) {
	token := request.Params.GetProgressToken()
	if token == nil {
		return func() {}
	}
	ctx, cancel := context.WithCancel(ctx)
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		for began, ticks := time.Now(), time.Tick(progressInterval); ; {
			select {
			case <-ctx.Done():
				return
			case <-ticks:
				_ = request.Session.NotifyProgress(ctx, &sdk.ProgressNotificationParams{ProgressToken: token, Progress: time.Since(began).Seconds()})
			}
		}
	}()
	return func() {
		cancel()
		<-stopped
	}
}
