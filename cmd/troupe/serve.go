package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"gopkg.in/natefinch/lumberjack.v2"

	"github.com/troupe-project/troupe/actors"
	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/cmd/troupe/cli"
	"github.com/troupe-project/troupe/cmd/troupe/drive"
	"github.com/troupe-project/troupe/cmd/troupe/link"
	"github.com/troupe-project/troupe/cmd/troupe/mcp"
	"github.com/troupe-project/troupe/httpapi"
	"github.com/troupe-project/troupe/httpapi/web"
	"github.com/troupe-project/troupe/internal/home"
	"github.com/troupe-project/troupe/pty/shell"
	"github.com/troupe-project/troupe/store"
)

const (
	// shutdownTimeout bounds the wait for browsers and shells to end.
	shutdownTimeout = 30 * time.Second
	// lastAnswersTimeout bounds the wait for callers to take their last answers.
	lastAnswersTimeout = 2 * time.Second
)

func serveCommand() *cobra.Command {
	var s settings
	command := &cobra.Command{
		Use:   "serve",
		Short: "Serve the API",
		Long:  "Serve the API. Each flag is also TROUPE_<FLAG> in the environment, and a key of config.toml in the home folder ($TROUPE_HOME, or ~/.troupe).",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) (err error) {
			if s.actors.Home, err = home.Find(); err != nil {
				return err
			}
			if err := s.load(command.Flags()); err != nil {
				return err
			}
			if err := s.check(); err != nil {
				return err
			}
			return serve(s)
		},
	}
	s.declare(command.Flags())
	return command
}

func serve(s settings) error {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	// A closed standard error must not end the server.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	dir := s.actors.Home
	release, err := claimHome(dir)
	if err != nil {
		return err
	}
	defer release()
	startLog(dir, s.logLevel, !s.actors.ExitWhenUnused)
	shownToken := "$TROUPE_TOKEN"
	if s.edge.Token == "" {
		shownToken = "$(cat " + shell.Quote(dir.Path("token")) + ")"
		if s.edge.Token, err = keptToken(dir); err != nil {
			return err
		}
	}
	if s.actors.History.DB, err = store.Open(dir.Path("troupe.db")); err != nil {
		return err
	}
	defer s.actors.History.DB.Close()
	listeners, url, err := listen(s)
	if err != nil {
		return err
	}
	s.actors.URL = url
	if err := s.joinCluster(); err != nil {
		return err
	}
	defer s.actors.Cluster.Leave()

	s.edge.Commands = cli.Deputy(link.Own(dir))
	agents := mcp.NewHandler(mcp.Options{
		Session: drive.Session{Server: link.Own(dir), Engine: drive.AnyEngine, Headless: true},
		Browser: s.actors.RunBrowsers, Terminal: s.actors.RunTerminals,
	})
	s.edge.MCP = agents

	tree := actors.Start(s.actors)
	edge := httpapi.New(s.edge, tree)
	failed := make(chan error, len(listeners))
	for _, listener := range listeners {
		go func() { failed <- edge.Serve(listener) }()
	}
	slog.Info("serving", "url", url, "home", dir, "pid", os.Getpid())
	greet(s, shownToken)
	if missing := web.CheckBundled(); missing != nil {
		slog.Warn(missing.Error())
	}

	// Shells are left for the next server, unless a person has asked for the end.
	shutdown := msg.Shutdown{KeepShells: true}
	select {
	case received := <-signals:
		shutdown.KeepShells = received != syscall.SIGINT
		if received == syscall.SIGTERM {
			drain(edge, s.drainTimeout)
		}
	case err = <-tree.Finished():
		shutdown.KeepShells = err != nil
	case err = <-failed:
	}
	slog.Info("stopping")
	agents.Close()
	ctx, cancel := context.WithTimeout(context.Background(), shutdownTimeout)
	defer cancel()
	err = errors.Join(err, tree.Shutdown(ctx, shutdown))
	ctx, cancel = context.WithTimeout(context.Background(), lastAnswersTimeout)
	defer cancel()
	_ = edge.Shutdown(ctx)
	return err
}

// drain lets running requests finish, until the timeout or another signal.
func drain(edge *httpapi.Server, timeout time.Duration) {
	slog.Info("draining")
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM)
	defer stop()
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	edge.Drain(ctx)
}

// startLog sends the log to a rotated file as JSON, and if anybody watches, to standard error as text.
func startLog(dir home.Dir, level slog.Level, watched bool) {
	options := &slog.HandlerOptions{Level: level}
	file := &lumberjack.Logger{Filename: dir.Log(), MaxSize: 20, MaxBackups: 3}
	var handler slog.Handler = slog.NewJSONHandler(file, options)
	if watched {
		handler = slog.NewMultiHandler(slog.NewTextHandler(os.Stderr, options), handler)
	}
	slog.SetDefault(slog.New(handler))
}

// greet prints where the server is, and a command to try that names the token without showing it.
func greet(s settings, shownToken string) {
	if s.actors.URL == "" {
		fmt.Printf("troupe is serving on %s\n", s.actors.Home.Socket())
		return
	}
	example := "'" + s.actors.URL + "/browser-1/browse?url=data:text/html,<title>Hello</title>'"
	if !s.actors.RunBrowsers {
		example = s.actors.URL + `/terminal-1/api/v1/terminal/execute -d '{"command":"uname -a"}'`
	}
	fmt.Printf("troupe is serving on %s\nTry:\n  curl -H \"Authorization: Bearer %s\" %s\n", s.actors.URL, shownToken, example)
}
