// Command troupe runs browsers and terminals behind an HTTP API, and is that API's client.
package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/troupe-project/troupe/internal/build"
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
	if err := root.Execute(); err != nil {
		fmt.Fprintln(os.Stderr, "troupe:", err)
		os.Exit(1)
	}
}
