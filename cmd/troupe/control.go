package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"syscall"
	"time"

	"github.com/gofrs/flock"
	"github.com/spf13/cobra"

	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/httpapi/api"
	"github.com/troupe-project/troupe/httpapi/client"
	"github.com/troupe-project/troupe/internal/home"
)

const controlTimeout = 10 * time.Second

var errNoServer = errors.New("no server is running")

func statusCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "status",
		Short: "Say whether the server is running, and where",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			status, dir, err := askServer(api.Status, msg.GetStatus{})
			if errors.Is(err, errNoServer) {
				return fmt.Errorf("%w in %s; start one with `troupe serve`", err, dir)
			}
			if err != nil {
				return err
			}
			fmt.Printf("troupe %s is serving on %s\npid:  %d\nhome: %s\nup:   %s\n", status.Version, cmp.Or(status.URL, dir.Socket()),
				status.Pid, status.Home, time.Since(status.StartedAt).Round(time.Second))
			return nil
		},
	}
}

func stopCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "stop",
		Short: "End the server, with its browsers and shells",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			_, dir, err := askServer(api.StopServer, msg.StopServer{})
			if errors.Is(err, errNoServer) {
				fmt.Println("No server is running.")
				return nil
			}
			if err != nil {
				return err
			}
			if err := awaitExit(dir); err != nil {
				return err
			}
			fmt.Println("Stopped.")
			return nil
		},
	}
}

// askServer calls the server of this user's home folder.
func askServer[Request, Answer any](op api.Op[Request, Answer], request Request) (answer Answer, dir home.Dir, err error) {
	if dir, err = home.Find(); err != nil {
		return answer, dir, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), controlTimeout)
	defer cancel()
	answer, err = client.Call(ctx, client.Local(dir.Socket()), op, 0, request)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ECONNREFUSED):
		err = errNoServer
	case errors.Is(err, context.DeadlineExceeded):
		err = fmt.Errorf("the server is not answering; its pid is in %s", dir.Lock())
	}
	return answer, dir, err
}

// awaitExit waits until the server has let go of its home folder.
func awaitExit(dir home.Dir) error {
	ctx, cancel := context.WithTimeout(context.Background(), shutdownTimeout+controlTimeout)
	defer cancel()
	lock := flock.New(dir.Lock())
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return fmt.Errorf("the server has not exited (%w); its pid is in %s", err, dir.Lock())
	}
	return lock.Unlock()
}
