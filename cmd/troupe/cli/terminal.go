package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/cmd/troupe/drive"
	"github.com/troupe-project/troupe/cmd/troupe/link"
	"github.com/troupe-project/troupe/httpapi/api"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/pty/shell"
)

func terminalFamily() family {
	run := drive.Define("run", "Run a command, stream its output, and exit with its code.", runCommand).WithoutDeadline()
	return family{
		name: "terminal", summary: "Run commands in shells, which stay open between commands",
		functions: []*drive.Function{
			run, drive.Define("attach", "Work in a terminal from this one. Ctrl+] leaves it running.", attach).WithoutDeadline(),
			drive.ListShells, drive.SendKeys, drive.ReadScreen, drive.KillShell,
		},
		forDeputy: []*drive.Function{drive.ListShells, drive.SendKeys, drive.ReadScreen},
		options:   append([]drive.Parameter{{Name: "terminal", Doc: "The terminal's number."}}, commonOptions...),
		short:     map[string]string{"-t": "terminal", "-h": "help"}, verbatim: run,
	}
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
	// A program's name has a space only as part of a path.
	if start, _, spaced := strings.Cut(a.Command[0], " "); spaced && len(a.Command) > 1 && !strings.Contains(start, "/") {
		return drive.Result{}, fault.Usage.New("%.60q is followed by more words; put run's own flags before the command, and all shell text in one argument", a.Command[0])
	}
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
		defer link.Tidy(s.Server, api.DeleteTerminal, id, msg.DeleteTerminal{TerminalID: id})
	}
	asJSON := ctx.Value(jsonKey{}) == true
	request := msg.Execute{Command: shellText(a.Command), Timeout: a.Seconds, Cwd: a.folder(s), Env: a.Env, ANSI: isTerminal(os.Stdout) && !asJSON}
	// A kept terminal takes its input from send and attach.
	if throwaway && s.Server.IsLocal() && !isTerminal(os.Stdin) {
		pipe, remove, err := pipeStdin(s.Server.Home.Path())
		if err != nil {
			return drive.Result{}, fault.Failed.New("standard input cannot be passed on (%w); make room in the home folder, or run with -t", err)
		}
		defer remove()
		request.Command = "eval " + shell.Quote(request.Command) + " < " + shell.Quote(pipe)
	}
	output := printOutput
	if asJSON {
		output = func(msg.CommandOutput) error { return nil }
	}
	ran, command, err := s.Run(ctx, id, request, output)
	if err == nil && ran.TimedOut {
		link.Tidy(s.Server, api.AbortCommand, id, msg.AbortCommand{CommandRef: command})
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
	return drive.Result{Note: ran.Stderr, Answer: ran}, Exit(msg.Or(ran.ExitCode, 1))
}

func printOutput(output msg.CommandOutput) error {
	if output.Skipped > 0 {
		note(fmt.Sprintf("troupe: %d bytes of output came too fast, and are lost; redirect it to a file", output.Skipped))
	}
	if _, err := os.Stdout.WriteString(output.Text); err != nil {
		return Exit(128 + syscall.SIGPIPE)
	}
	return nil
}
