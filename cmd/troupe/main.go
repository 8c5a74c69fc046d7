// Command troupe runs browsers and terminals behind an HTTP API, and is that API's client.
package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/troupe-project/troupe/cmd/troupe/cli"
	"github.com/troupe-project/troupe/internal/build"
	"github.com/troupe-project/troupe/internal/fault"
)

func main() {
	root := &cobra.Command{
		Use:           "troupe",
		Short:         "Run browsers and terminals behind an HTTP API",
		Version:       build.Version(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.AddCommand(serveCommand(), statusCommand(), stopCommand(), keeperCommand())
	root.AddCommand(cli.Commands()...)
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		return fault.Usage.New("%w; see `%s --help`", err, command.CommandPath())
	})
	if err := root.Execute(); err != nil {
		if _, told := errors.AsType[cli.Exit](err); !told {
			fmt.Fprintln(os.Stderr, "troupe:", err)
		}
		os.Exit(cli.ExitCode(err))
	}
}
