package main

import (
	"bytes"
	"errors"
	"fmt"
	"time"

	"github.com/pelletier/go-toml/v2"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/troupe-project/troupe/actors/terminal"
	"github.com/troupe-project/troupe/pty/keeper"
)

// programTable is the one key of config.toml that is not a flag.
const programTable = "program"

func keeperCommand() *cobra.Command {
	return &cobra.Command{
		Use:    keeper.Command,
		Hidden: true,
		RunE:   func(*cobra.Command, []string) error { return keeper.Run() },
	}
}

func declareTerminals(flags *pflag.FlagSet, config *terminal.Config) {
	flags.StringVar(&config.Dir, "terminal-cwd", "", "`directory` in which shells start (default: their user's home)")
	flags.DurationVar(&config.Quiet, "command-quiet-timeout", 10*time.Second, "silence after which a command without a timeout is no longer waited for")
	flags.DurationVar(&config.KeepAlive, "ssh-keepalive", 15*time.Second, "time between probes of an SSH connection, which is dropped after three without an answer")
	flags.DurationVar(&config.EndedTimeout, "terminal-idle-timeout", 30*time.Minute, "how long a terminal whose shell has ended is kept, unused")
	flags.DurationVar(&config.EphemeralTimeout, "ephemeral-idle-timeout", time.Minute, "how long an ephemeral terminal without results is kept, unused")
	flags.DurationVar(&config.ResultTimeout, "ephemeral-result-timeout", 5*time.Minute, "how long an ephemeral terminal with results is kept, unused")
}

func checkTerminals(config terminal.Config) error {
	if min(config.Quiet, config.KeepAlive, config.EndedTimeout, config.EphemeralTimeout, config.ResultTimeout) <= 0 {
		return errors.New("the timeouts of terminals and commands must be above zero, like 60s")
	}
	return nil
}

func decodePrograms(tables any) ([]terminal.Program, error) {
	var file struct {
		Programs []terminal.Program `toml:"program"`
	}
	text, err := toml.Marshal(map[string]any{programTable: tables})
	if err == nil {
		err = toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(&file)
	}
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		key := unknown.Errors[0].Key()
		return nil, fmt.Errorf("[[program]] has no key %q; it takes name, command, terminal_id, cwd, user, display, env, restart and autostart. "+
			"The server's own settings go above the first [[program]]", key[len(key)-1])
	}
	if err != nil {
		return nil, fmt.Errorf("[[program]]: %w", err)
	}
	return file.Programs, terminal.CheckPrograms(file.Programs)
}
