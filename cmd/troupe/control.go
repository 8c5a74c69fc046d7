package main

import (
	"cmp"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/cmd/troupe/link"
	"github.com/troupe-project/troupe/httpapi/api"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/home"
)

const controlTimeout = 10 * time.Second

func statusCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "status",
		Short: "Say whether the server is running, and where",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			dir, err := home.Find()
			if err != nil {
				return err
			}
			status, err := link.Local(dir).Status(command.Context(), controlTimeout)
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
		RunE: func(command *cobra.Command, _ []string) error {
			dir, err := home.Find()
			if err != nil {
				return err
			}
			ctx, server := command.Context(), link.Local(dir)
			status, err := server.Status(ctx, controlTimeout)
			if err == nil {
				_, err = link.Call(ctx, server, api.StopServer, 0, msg.StopServer{})
			}
			if fault.NoServer.Is(err) {
				fmt.Println("No server is running.")
				return nil
			}
			if err == nil {
				err = server.AwaitExit(ctx, status.Pid)
			}
			if err == nil {
				fmt.Println("Stopped.")
			}
			return err
		},
	}
}
