package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/cmd/troupe/drive"
	"github.com/troupe-project/troupe/cmd/troupe/link"
	"github.com/troupe-project/troupe/httpapi/api"
	"github.com/troupe-project/troupe/httpapi/client"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/pty/shell"
)

// tidyTimeout bounds the clearing up after a command.
const tidyTimeout = 10 * time.Second

func terminalCommand() *cobra.Command {
	run := drive.Define("run", "Run a command, stream its output, and exit with its code.", runCommand).WithoutDeadline()
	return family{
		name: "terminal", summary: "Run commands in shells, which stay open between commands",
		functions: []*drive.Function{
			run, drive.Define("attach", "Work in a terminal from this one. Ctrl+] leaves it running.", attach).WithoutDeadline(),
			drive.ListShells, drive.SendKeys, drive.ReadScreen, drive.KillShell,
		},
		options: append([]drive.Parameter{{Name: "terminal", Doc: "The terminal's number."}}, commonOptions...),
		short:   map[string]string{"-t": "terminal", "-h": "help"}, verbatim: run,
	}.command()
}

// ShellOptions say how a new shell starts.
type ShellOptions struct {
	Shell string            `json:"shell" cli:"flag" doc:"For a new terminal: bash, zsh, fish, sh or a path."`
	Cwd   string            `json:"cwd" cli:"flag" doc:"The folder to work in. A new terminal on this machine starts in yours."`
	Env   map[string]string `json:"env" cli:"flag" doc:"NAME=value; may be repeated."`
}

func (o ShellOptions) folder(s *drive.Session) string {
	if absolute, err := filepath.Abs(o.Cwd); o.Cwd != "" && s.Server.IsLocal() && err == nil {
		return absolute
	}
	return o.Cwd
}

type runOptions struct {
	Command  []string `json:"command" rule:"required,min=1" doc:"One argument is shell text; several are a program and its arguments."`
	Terminal int      `json:"terminal" cli:"flag" rule:"min=1,max=65535" doc:"Run in this terminal, which stays. By default a new one is used, and ended."`
	Seconds  float64  `json:"timeout" cli:"flag" rule:"min=0" doc:"Interrupt the command after this many seconds, and exit 124."`
	ShellOptions
}

// shellText keeps each of several words one word.
func shellText(command []string) string {
	if len(command) == 1 {
		return command[0]
	}
	quoted := make([]string, len(command))
	for i, word := range command {
		if quoted[i] = word; word == "" || strings.Trim(word, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./:,+@") != "" {
			quoted[i] = shell.Quote(word)
		}
	}
	return strings.Join(quoted, " ")
}

func runCommand(s *drive.Session, ctx context.Context, a runOptions) (drive.Result, error) {
	ctx, stop := untilSignal(ctx)
	defer stop()
	// A reader that has left must end the command, and not only this process.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	throwaway := a.Terminal == 0
	id, err := s.OpenShell(ctx, a.Terminal, msg.SessionOptions{Ephemeral: throwaway, Shell: a.Shell, Cwd: a.folder(s)})
	if err != nil {
		return drive.Result{}, err
	}
	if throwaway {
		defer tidy(s, api.DeleteTerminal, id, msg.DeleteTerminal{TerminalID: id})
	}
	asJSON := ctx.Value(jsonKey{}) == true
	request := msg.Execute{Command: shellText(a.Command), Wait: new(false), Timeout: a.Seconds, Cwd: a.folder(s), Env: a.Env, ANSI: isTerminal(os.Stdout) && !asJSON}
	// A kept terminal takes its input from send and attach.
	if throwaway && s.Server.IsLocal() && !isTerminal(os.Stdin) {
		pipe, remove, err := pipeStdin(s.Server.Home.Path())
		if err != nil {
			return drive.Result{}, fault.Failed.New("standard input cannot be passed on (%w); make room in the home folder, or run with -t", err)
		}
		defer remove()
		request.Command = "eval " + shell.Quote(request.Command) + " < " + shell.Quote(pipe)
	}
	queued, err := link.Call(ctx, s.Server, api.Execute, id, request)
	if err != nil {
		return drive.Result{}, err
	}
	var command msg.CommandRef
	command.CommandID, _ = strconv.ParseInt(string(queued.CommandID), 10, 64)
	ran, err := follow(ctx, s, id, command, !asJSON)
	if err != nil || ran.TimedOut {
		tidy(s, api.AbortCommand, id, msg.AbortCommand{CommandRef: command})
	}
	if ctx.Err() != nil {
		return drive.Result{}, Exit(128 + syscall.SIGINT)
	}
	if err == nil && asJSON {
		ran, err = link.Call(ctx, s.Server, api.GetResult, id, msg.GetResult{CommandRef: command})
	}
	if err != nil {
		return drive.Result{}, err
	}
	note(ran.Stderr)
	return drive.Result{Answer: ran}, Exit(msg.Or(ran.ExitCode, 1))
}

// tidy clears up as far as it can, even after a signal.
func tidy[Request, Answer any](s *drive.Session, op api.Op[Request, Answer], id int, request Request) {
	ctx, cancel := context.WithTimeout(context.Background(), tidyTimeout)
	defer cancel()
	_, _ = link.Call(ctx, s.Server, op, id, request)
}

// follow waits for a command's result, and with echo prints its output meanwhile.
func follow(ctx context.Context, s *drive.Session, id int, command msg.CommandRef, echo bool) (ran msg.CommandResult, err error) {
	err = s.Server.Do(ctx, func(ctx context.Context) error {
		return client.Follow(ctx, s.Server.Client, api.StreamCommand, id, msg.StreamCommand{CommandRef: command}, func(name string, data []byte) error {
			if name == "result" {
				return json.Unmarshal(data, &ran)
			}
			var output msg.CommandOutput
			if err := json.Unmarshal(data, &output); err != nil || !echo {
				return err
			}
			if output.Skipped > 0 {
				note(fmt.Sprintf("troupe: %d bytes of output came too fast, and are lost; redirect it to a file", output.Skipped))
			}
			if _, err := os.Stdout.WriteString(output.Text); err != nil {
				return Exit(128 + syscall.SIGPIPE)
			}
			return nil
		})
	})
	if ran.CommandOutcome == nil {
		err = cmp.Or(err, error(fault.Failed.New("the server went away before the command ended; see `troupe terminal ls`")))
	}
	return ran, err
}
