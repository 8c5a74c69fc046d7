package terminal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"time"

	"github.com/troupe-project/troupe/actors/kit"
	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/internal/fault"
)

// Program is a [[program]] of config.toml: a command that is kept running in a terminal.
type Program struct {
	Name       string            `toml:"name"`
	Command    string            `toml:"command"`
	TerminalID int               `toml:"terminal_id"`
	Cwd        string            `toml:"cwd"`
	User       string            `toml:"user"`
	Display    int               `toml:"display"`
	Env        map[string]string `toml:"env"`
	Restart    string            `toml:"restart"`
	Autostart  *bool             `toml:"autostart"`
}

// The restart policies.
const (
	restartAlways    = "always"
	restartOnFailure = "on-failure"
	restartNever     = "never"
)

// CheckPrograms refuses programs that could not run side by side.
func CheckPrograms(programs []Program) error {
	for i, p := range programs {
		var err error
		switch {
		case p.Name == "" || p.Command == "":
			err = errors.New("it needs a name and a command")
		case p.TerminalID < 1 || p.TerminalID > lastID:
			err = fmt.Errorf("it needs a terminal_id from 1 to %d", lastID)
		case !slices.Contains([]string{"", restartAlways, restartOnFailure, restartNever}, p.Restart):
			err = fmt.Errorf("restart is %q; it takes always, on-failure or never", p.Restart)
		case slices.ContainsFunc(programs[:i], func(q Program) bool { return q.Name == p.Name || q.TerminalID == p.TerminalID }):
			err = errors.New("an earlier program has its name or its terminal_id")
		default:
			err = p.options().Validate()
		}
		if err != nil {
			return fmt.Errorf("[[program]] %d (%q): %w", i+1, p.Name, err)
		}
	}
	return nil
}

func (p Program) options() msg.SessionOptions {
	options := msg.SessionOptions{Shell: "sh", Cwd: p.Cwd, User: p.User, Env: p.Env}
	if p.Display != 0 {
		options.Display = msg.ID(strconv.Itoa(p.Display))
	}
	return options
}

// describeProgram asks a program's terminal for its msg.Program.
type describeProgram struct{}

type programState struct {
	Program
	state       string
	problem     string
	restarts    int
	budget      kit.Budget
	stopBackoff func()
}

func (c *shared) programAt(id int) *programState {
	for _, program := range c.Programs {
		if program.TerminalID == id && c.Cluster.Has(msg.TerminalKind, id) {
			return &programState{Program: program, state: msg.ProgramStopped, budget: programBudget(), stopBackoff: func() {}}
		}
	}
	return nil
}

// programBudget gives up on a program that ends six times in ten seconds.
func programBudget() kit.Budget {
	return kit.Budget{Restarts: 5, Window: 10 * time.Second, Backoff: 50 * time.Millisecond}
}

func (p *programState) errStopped() error {
	return fault.ProgramStopped.New("the program %q of terminal %d is not running (%s); POST /create there starts it", p.Name, p.TerminalID, p.state)
}

func (p *programState) stop() {
	p.stopBackoff()
	p.state, p.problem = msg.ProgramStopped, ""
}

// runsProgram is false while a shell that was there first has the program's terminal.
func (t *terminal) runsProgram() bool {
	return t.program != nil && (t.session == nil || t.session.Program != nil)
}

// resumeProgram brings the terminal in line with the configuration.
func (t *terminal) resumeProgram() {
	s, p := t.session, t.program
	switch {
	case s != nil && s.Program == nil:
	case s != nil && p != nil && reflect.DeepEqual(*s.Program, p.Program):
		p.state = msg.ProgramRunning
	case s != nil:
		t.close(t.resumeProgram)
	case p != nil && (p.Autostart == nil || *p.Autostart):
		t.startProgram(nil)
	}
}

// startProgram starts the program anew, for a call or by policy.
func (t *terminal) startProgram(call *kit.Call) {
	p := t.program
	if p.stopBackoff(); call != nil {
		p.budget = programBudget()
	}
	p.state, p.problem = msg.ProgramRunning, ""
	options := p.options()
	if t.session != nil {
		size := t.session.view.Status().Size
		options.Cols, options.Rows = size.Cols, size.Rows
	}
	t.open(call, options, &p.Program)
}

// programEnded applies the restart policy. Without an exit code, err says what happened.
func (t *terminal) programEnded(exitCode *int, err error) {
	p := t.program
	if err != nil {
		p.problem = err.Error()
	}
	failed := exitCode == nil || *exitCode != 0
	if policy := cmp.Or(p.Restart, restartOnFailure); policy == restartNever || (policy == restartOnFailure && !failed) {
		p.state = msg.ProgramExited
		return
	}
	delay, ok := p.budget.Spend(time.Now())
	if !ok {
		p.state = msg.ProgramFailed
		t.self.Log().Error("a program keeps ending, and is given up", "program", p.Name, "problem", p.problem)
		return
	}
	p.state = msg.ProgramRestarting
	p.stopBackoff = t.self.After(delay, func() {
		if t.phase == steady {
			p.restarts++
			t.startProgram(nil)
		}
	})
}

func (t *terminal) programStatus() msg.Program {
	p := t.program
	status := msg.Program{
		ID: msg.ID(p.Name), Name: p.Name, Command: p.Command, TerminalID: t.label(), State: p.state,
		Restart: cmp.Or(p.Restart, restartOnFailure), Restarts: p.restarts, Error: p.problem,
	}
	switch s := t.session; {
	case s == nil:
	case s.Program == nil:
		status.Error = "a shell has the program's terminal; delete it"
	case s.live():
		status.Pid, status.StartedAt = s.pid, s.CreatedAt
	default:
		status.ExitCode = s.exitCode()
	}
	return status
}

func (s *terminals) listPrograms(call *kit.Call) {
	var owners []kit.Ref
	for _, program := range s.Programs {
		if s.Cluster.Has(msg.TerminalKind, program.TerminalID) {
			owners = append(owners, s.terminal(program.TerminalID))
		}
	}
	call.Go(func(ctx context.Context) (any, error) {
		programs, err := askAll[msg.Program](ctx, owners, describeProgram{})
		return msg.Programs{Programs: programs}, err
	})
}
