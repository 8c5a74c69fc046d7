package drive

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/cmd/troupe/link"
	"github.com/troupe-project/troupe/httpapi/api"
	"github.com/troupe-project/troupe/internal/fault"
)

// The functions of terminals. RunInShell is for a caller with an OwnShell.
var (
	RunInShell = Define("run", "Run a command in your shell, which keeps its folder and variables between calls, and give its output and exit code.", (*Session).runInShell)
	ListShells = Define("ls", "List the terminals.", (*Session).listShells)
	SendKeys   = Define("send", "Type text or press keys in a terminal, as for an interactive program. Over MCP, gives the screen after that.", (*Session).send)
	ReadScreen = Define("screen", "Read what a terminal shows.", (*Session).screen)
	KillShell  = Define("kill", "End a terminal's shell, and all that runs in it.", (*Session).kill)
)

func (s *Session) shells(ctx context.Context) ([]msg.TerminalSession, error) {
	shells, err := link.Call(ctx, s.Server, api.ListTerminals, 0, msg.ListTerminals{})
	if fault.NoServer.Is(err) {
		return []msg.TerminalSession{}, nil
	}
	return shells, err
}

// FreeShell returns a terminal number that nobody uses.
func (s *Session) FreeShell(ctx context.Context) (int, error) {
	// Above the numbers that people choose and below the ephemeral ones; at random, since others may be choosing too.
	const first, count = 10_000, 30_000
	shells, err := s.shells(ctx)
	for {
		id := first + rand.IntN(count)
		if !slices.ContainsFunc(shells, func(shell msg.TerminalSession) bool { return shell.TerminalID == msg.ID(strconv.Itoa(id)) }) {
			return id, err
		}
	}
}

// OpenShell makes sure that a terminal has a shell, and starts the server if need
// be. A new shell on this machine starts in the caller's folder.
func (s *Session) OpenShell(ctx context.Context, id int, options msg.SessionOptions) (int, error) {
	if s.Server.IsLocal() && !s.Server.IsOwn() && options.Cwd == "" {
		options.Cwd, _ = os.Getwd()
	}
	var created msg.TerminalCreated
	err := s.Server.Starting(ctx, func() (err error) {
		created, err = link.Call(ctx, s.Server, api.CreateTerminal, id, msg.CreateTerminal{SessionOptions: options})
		return err
	})
	id, _ = strconv.Atoi(string(created.TerminalID))
	return id, err
}

// WhichShell names a terminal.
type WhichShell struct {
	Terminal int `json:"terminal" rule:"min=1,max=65535" doc:"A terminal's number. Over MCP, your own by default."`
}

// shell returns the terminal that is asked for, or else the caller's own.
func (s *Session) shell(ctx context.Context, which WhichShell) (id int, err error) {
	switch {
	case which.Terminal != 0:
		return which.Terminal, nil
	case s.Shell == nil:
		return 0, fault.Usage.New("give a terminal's number; `troupe terminal ls` lists them")
	}
	s.Shell.mu.Lock()
	defer s.Shell.mu.Unlock()
	if s.Shell.id == 0 {
		if id, err = s.FreeShell(ctx); err == nil {
			s.Shell.id, err = s.OpenShell(ctx, id, ownShellOptions)
		}
		if err == nil {
			server, id := s.Server, s.Shell.id
			s.Shell.keep(func() { link.Tidy(server, api.ReadScreen, id, msg.ReadScreen{}) })
		}
	}
	return s.Shell.id, err
}

// callShell runs an operation on a terminal. It fails with NothingOpen if there is none.
func callShell[Request, Answer any](ctx context.Context, s *Session, op api.Op[Request, Answer], id int, request Request) (Answer, error) {
	answer, err := link.Call(ctx, s.Server, op, id, request)
	if fault.NoServer.Is(err) || fault.TerminalNotFound.Is(err) {
		err = fault.NothingOpen.New("There is no terminal %d; run a command in it first, or see `troupe terminal ls`", id)
	}
	return answer, err
}

func (s *Session) listShells(ctx context.Context, _ None) (Result, error) {
	shells, err := s.shells(ctx)
	if len(shells) == 0 && err == nil {
		return Result{Note: "No terminal is open", Answer: shells}, nil
	}
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, shell := range shells {
		state, last := "running", ""
		if !shell.Running {
			state = "ended"
		}
		if history := shell.CommandHistory; len(history) > 0 {
			last = fmt.Sprintf("%.60q", history[len(history)-1].Command)
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", shell.TerminalID, state, shell.Shell, shell.Cwd, last)
	}
	_ = table.Flush()
	return Result{Text: text.String(), Answer: shells}, err
}

type keystrokes struct {
	WhichShell
	Text  string   `json:"text" cli:"stdin"`
	Enter bool     `json:"enter" default:"true" doc:"Press Enter after the text, as is the default."`
	Keys  []string `json:"key" cli:"flag" doc:"Keys to press after that, like ctrl+c, escape, enter or arrow_up."`
}

func (s *Session) send(ctx context.Context, a keystrokes) (result Result, err error) {
	id, err := s.shell(ctx, a.WhichShell)
	if err == nil && (a.Text != "" || len(a.Keys) == 0) {
		result.Answer, err = callShell(ctx, s, api.WriteTerminal, id, msg.WriteTerminal{Input: a.Text, Enter: &a.Enter})
	}
	if err == nil && len(a.Keys) > 0 {
		result.Answer, err = callShell(ctx, s, api.PressKeys, id, msg.PressKeys{Keys: a.Keys})
	}
	if err != nil || s.Shell == nil {
		return result, err
	}
	// A model would spend its next turn on asking for the screen.
	settled, err := callShell(ctx, s, api.AwaitScreen, id, msg.AwaitScreen{DebounceMs: 200, TimeoutMs: 2000})
	return Result{Text: shown(settled.Snapshot)}, err
}

func shown(screen msg.Screen) string {
	return strings.TrimRight(strings.Join(screen.Lines, "\n"), " \n")
}

type screenOptions struct {
	WhichShell
	Pattern string `json:"wait_for" cli:"flag" doc:"First wait until the screen matches this RE2 expression."`
	Timeout
}

func (s *Session) screen(ctx context.Context, a screenOptions) (Result, error) {
	id, err := s.shell(ctx, a.WhichShell)
	if err != nil {
		return Result{}, err
	}
	if a.Pattern == "" {
		screen, err := callShell(ctx, s, api.ReadScreen, id, msg.ReadScreen{})
		return Result{Text: shown(screen), Answer: screen}, err
	}
	awaited, err := callShell(ctx, s, api.AwaitScreen, id, msg.AwaitScreen{Pattern: a.Pattern, TimeoutMs: int(a.patience().Milliseconds())})
	if err == nil && awaited.Match == nil {
		err = fault.Failed.New("the screen did not come to match %q (%s). It shows:\n%s", a.Pattern, awaited.Status, shown(awaited.Snapshot))
	}
	return Result{Text: shown(awaited.Snapshot), Answer: awaited}, err
}

func (s *Session) kill(ctx context.Context, a WhichShell) (Result, error) {
	if s.Shell != nil && a.Terminal == 0 {
		if a.Terminal = s.Shell.forget(); a.Terminal == 0 {
			return Result{Text: "You have no shell to end"}, nil
		}
	}
	id, err := s.shell(ctx, a)
	if err != nil {
		return Result{}, err
	}
	done, err := callShell(ctx, s, api.DeleteTerminal, id, msg.DeleteTerminal{TerminalID: id})
	return Result{Text: fmt.Sprintf("Ended terminal %d", id), Answer: done}, err
}

// Leave gives up the caller's own shell and tab. With tidy, a browser that nobody else uses is stopped.
func (s *Session) Leave(ctx context.Context, tidy bool) error {
	_, killing := s.kill(ctx, WhichShell{})
	tabs, err := s.Tabs(ctx)
	switch own := slices.IndexFunc(tabs, s.isOwn); {
	case own >= 0 && len(tabs) == 1 && tidy:
		_, err = s.StopBrowser(ctx)
	case own >= 0:
		_, err = s.CloseTab(ctx)
	}
	return errors.Join(slices.DeleteFunc([]error{killing, err}, fault.NothingOpen.Is)...)
}
