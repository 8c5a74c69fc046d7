package main

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"slices"
	"time"

	"github.com/spf13/pflag"

	"github.com/troupe-project/troupe/actors"
	"github.com/troupe-project/troupe/httpapi"
)

// settings is all that `troupe serve` can be told.
type settings struct {
	listen          string
	tlsCert, tlsKey string
	services        []string
	drainTimeout    time.Duration
	logLevel        slog.Level
	cluster         clusterSettings
	edge            httpapi.Config
	actors          actors.Config
}

// declare adds a flag for each setting. load makes each of them an
// environment variable and a key of config.toml too.
func (s *settings) declare(flags *pflag.FlagSet) {
	flags.StringVar(&s.listen, "listen", "127.0.0.1:7700", "`address` to listen on, or \"none\" for the Unix socket alone")
	flags.StringVar(&s.edge.Token, "token", "", "access token (default: the one in the home folder, made on first start)")
	flags.StringVar(&s.edge.PublicURL, "public-url", "", "the server's `URL` in links that it hands out (default: as each caller reached it)")
	flags.StringVar(&s.tlsCert, "tls-cert", "", "PEM certificate `file`, to serve HTTPS")
	flags.StringVar(&s.tlsKey, "tls-key", "", "PEM key `file` of the certificate")
	flags.StringSliceVar(&s.services, "services", []string{"browser", "terminal"}, "which halves to serve")
	flags.DurationVar(&s.edge.RequestTimeout, "request-timeout", 60*time.Second, "deadline of a request that has none of its own")
	flags.BoolVar(&s.actors.History.Disabled, "history-disable", false, "store no visits and no commands")
	flags.DurationVar(&s.actors.History.Retention, "history-retention", 30*24*time.Hour, "how long visits and commands are stored")
	flags.BoolVar(&s.actors.System.AllowPower, "allow-power", false, "let callers reboot and shut down the machine")
	flags.DurationVar(&s.drainTimeout, "drain-timeout", 30*time.Second, "how long SIGTERM waits for running browser requests")
	flags.BoolVar(&s.actors.ExitWhenUnused, "exit-when-unused", false, "exit once no browser and no shell is left, and log to the file alone")
	declareBrowserSettings(flags, &s.actors.Browser)
	s.cluster.declare(flags)
	declareTerminals(flags, &s.actors.Terminal)
	flags.TextVar(&s.logLevel, "log-level", slog.LevelInfo, "`level` of the log: debug, info, warn or error")
}

// check refuses settings that cannot work, and derives what follows from them.
func (s *settings) check() error {
	if len(s.services) == 0 || slices.ContainsFunc(s.services, func(name string) bool { return name != "browser" && name != "terminal" }) {
		return fmt.Errorf("--services is %q; it takes browser, terminal or both", s.services)
	}
	s.actors.RunBrowsers = slices.Contains(s.services, "browser")
	s.actors.RunTerminals = slices.Contains(s.services, "terminal")
	if (s.tlsCert == "") != (s.tlsKey == "") {
		return errors.New("--tls-cert and --tls-key go together; give both or neither")
	}
	if public, err := url.Parse(s.edge.PublicURL); s.edge.PublicURL != "" && (err != nil || public.Host == "" || (public.Scheme != "http" && public.Scheme != "https")) {
		return errors.New("--public-url must be like https://troupe.example.net")
	}
	if s.actors.History.Retention <= 0 {
		return errors.New("--history-retention must be above zero, like 720h; --history-disable stores nothing")
	}
	if err := cmp.Or(checkBrowserSettings(s.actors.Browser), checkTerminals(s.actors.Terminal)); err != nil {
		return err
	}
	if s.edge.RequestTimeout <= 0 {
		return errors.New("--request-timeout must be above zero, like 60s")
	}
	return s.checkCluster()
}
