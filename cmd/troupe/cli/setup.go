package cli

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"github.com/troupe-project/troupe/cmd/troupe/drive"
	"github.com/troupe-project/troupe/cmd/troupe/link"
	"github.com/troupe-project/troupe/cmd/troupe/mcp"
	"github.com/troupe-project/troupe/cmd/troupe/model"
	"github.com/troupe-project/troupe/internal/build"
	"github.com/troupe-project/troupe/internal/home"
)

//go:embed SKILL.md
var skill string

func skillCommand() *cobra.Command {
	return &cobra.Command{
		Use: "skill", Short: "Print a SKILL.md that teaches an agent these commands", Args: cobra.NoArgs,
		Run: func(*cobra.Command, []string) { fmt.Print(skill) },
	}
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print the version", Args: cobra.NoArgs,
		Run: func(*cobra.Command, []string) {
			fmt.Printf("troupe %s (%s, %s/%s)\n", build.Version(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
		},
	}
}

func mcpCommand() *cobra.Command {
	session := drive.Session{Who: os.Getenv("TROUPE_WHO")}
	command := &cobra.Command{
		Use: "mcp", Short: "Serve a browser and a shell to an agent, over MCP on standard input and output", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) (err error) {
			if session.Server, err = link.Find(); err != nil {
				return err
			}
			if session.Engine, err = drive.ParseEngine(session.Engine); err != nil {
				return err
			}
			ctx, stop := untilSignal(command.Context())
			defer stop()
			return mcp.ServeStdio(ctx, mcp.Options{Session: session, Browser: true, Terminal: true})
		},
	}
	command.Flags().BoolVar(&session.Headless, "headless", false, "start the browser without a window")
	command.Flags().BoolVar(&session.NoStealth, "no-stealth", false, "give the console uncaught errors, though pages can then tell that the browser is driven")
	command.Flags().StringVar(&session.Engine, "engine", drive.AnyEngine, "auto, system, firefox, or the path of a Chromium build")
	command.Flags().IntVar(&session.BrowserID, "browser-id", 0, "the instance to open tabs in")
	return command
}

func authCommand() *cobra.Command {
	var m model.Model
	var forget bool
	command := &cobra.Command{
		Use: "auth", Short: "Save the key of a model, for browser tasks", Args: cobra.NoArgs,
		Long: "Save the key of a model at any OpenAI-compatible endpoint, for browser tasks. The key is asked for, or read from standard input.",
		RunE: func(*cobra.Command, []string) error {
			dir, err := home.Find()
			if err != nil {
				return err
			}
			if forget {
				if err := os.Remove(model.File(dir)); !errors.Is(err, fs.ErrNotExist) {
					return err
				}
				return nil
			}
			key, err := readSecret("API key")
			m.Key = strings.TrimSpace(key)
			if err != nil {
				return err
			}
			if err := m.Save(dir); err != nil {
				return err
			}
			fmt.Printf("Saved the key for %s in %s\n", m.Name, model.File(dir))
			return nil
		},
	}
	command.Flags().StringVar(&m.URL, "base-url", cmp.Or(os.Getenv("TROUPE_MODEL_URL"), model.DefaultURL), "the endpoint's `URL`")
	command.Flags().StringVar(&m.Name, "model", cmp.Or(os.Getenv("TROUPE_MODEL"), model.DefaultName), "the model's `name`")
	command.Flags().BoolVar(&forget, "forget", false, "remove the saved key")
	return command
}
