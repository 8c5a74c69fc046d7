package terminal

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/troupe-project/troupe/actors/kit"
	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/pty/shell"
)

const (
	defaultCols, defaultRows = 80, 24
	// promptWait bounds how long creating a terminal waits for its prompt.
	promptWait = 10 * time.Second
)

type openingState struct {
	// by is the call that opened the latest session, which must not open another.
	by     *kit.Call
	cancel context.CancelFunc
}

// live returns a live session for a call that may start one. If it returns nil,
// the call has been answered, or will be served again once there is a session.
func (t *terminal) live(call *kit.Call, options msg.SessionOptions) *session {
	opened := t.opening.by == call
	if opened {
		t.opening.by = nil
	}
	switch {
	case t.session.live() && (opened || !options.Reset || t.runsProgram()):
		return t.session
	case t.runsProgram():
		call.Fail(t.program.errStopped())
	default:
		t.open(call, t.inherit(options), nil)
	}
	return nil
}

// inherit gives the successor of a shell that has ended the same options, unless
// the caller has its own. Without that, a command meant for an SSH host would run here.
func (t *terminal) inherit(options msg.SessionOptions) msg.SessionOptions {
	if t.session == nil || options.Reset || options.SSHHost != "" {
		return options
	}
	inherited := t.session.Options
	from, to := reflect.ValueOf(options), reflect.ValueOf(&inherited).Elem()
	for i := range from.NumField() {
		if !from.Field(i).IsZero() {
			to.Field(i).Set(from.Field(i))
		}
	}
	return inherited
}

// open starts a session in place of any other, for a call or, if that is nil,
// for the queue or a program.
func (t *terminal) open(call *kit.Call, options msg.SessionOptions, program *Program) {
	ctx := t.self.Life()
	if call != nil {
		ctx = call.Ctx
		t.parked = append(t.parked, call)
	}
	ctx, cancel := context.WithCancel(ctx)
	t.phase, t.opening = opening, openingState{by: call, cancel: cancel}
	// A command or a viewer that comes without options may be meant for a host that the terminal was on.
	unsure := false
	if call != nil && program == nil && t.session == nil && !options.Reset && !options.Ephemeral && options.SSHHost == "" {
		_, deliberate := call.Request.(msg.CreateTerminal)
		unsure = !deliberate
	}
	options.Reset = false
	options.Cols, options.Rows = cmp.Or(options.Cols, defaultCols), cmp.Or(options.Rows, defaultRows)
	s := &session{facts: facts{Options: options, Program: program, Nonce: shell.NewNonce(), CreatedAt: time.Now().UTC()}}
	s.life, s.release = context.WithCancel(t.self.Life())
	old := t.session
	kit.Beside(t.self, func() (any, error) {
		defer cancel()
		if unsure {
			if err := t.refuseIfWasRemote(t.id); err != nil {
				return nil, err
			}
		}
		return nil, t.launch(ctx, t.id, s, old)
	}, func(_ any, err error) {
		defer t.steady()
		if err != nil {
			s.release()
			t.openFailed(call, err)
			return
		}
		t.pump(s, options.Cols, options.Rows, nil)
		t.publishStart(call == nil)
		t.usedAt = time.Now()
		if options.StartupScript != "" {
			t.runStartupScript(options.StartupScript)
		}
	})
}

func (t *terminal) openFailed(call *kit.Call, err error) {
	t.opening.by = nil
	switch {
	case t.runsProgram():
		t.programEnded(nil, err)
	case call == nil:
		t.dropQueue(fault.From(err).Message)
	}
	if call != nil {
		t.parked = without(t.parked, call)
		call.Fail(err)
	}
}

// launch runs beside the actor. The old session is closed only once the new one
// is known to be possible.
func (c *shared) launch(ctx context.Context, id int, s, old *session) error {
	prepare := c.prepareLocal
	if s.Options.SSHHost != "" {
		prepare = c.prepareRemote
	}
	start, err := prepare(ctx, id, s)
	if err != nil {
		return err
	}
	if old != nil {
		old.close()
	}
	c.rememberHost(id, s.Options)
	return start()
}

func (c *shared) prepareLocal(ctx context.Context, id int, s *session) (start func() error, err error) {
	options := s.Options
	paired, err := c.pair(ctx, id, s)
	if err != nil {
		return nil, err
	}
	env := paired.env
	for name, value := range options.Env {
		env = append(env, name+"="+value)
	}
	local, err := shell.Launch{
		Shell: options.Shell, User: options.User, Dir: cmp.Or(options.Cwd, c.Dir), MakeDir: options.CwdAutoCreate,
		Env: env, Cols: options.Cols, Rows: options.Rows, Staging: c.staging(),
	}.Prepare()
	if err != nil {
		return nil, err
	}
	if err := c.invite(ctx, paired, local); err != nil {
		local.Close()
		return nil, err
	}
	s.Shell, s.Dir = filepath.Base(local.Program.Path), local.Program.Dir
	if s.Program != nil {
		local.Program.Args = append(local.Program.Args, "-c", s.Program.Command)
	}
	s.Local = local
	return func() error {
		err := c.spawn(id, s)
		if err != nil {
			local.Close()
		}
		return err
	}, nil
}

func (c *shared) spawn(id int, s *session) (err error) {
	if shell.IsTmux(s.Shell) {
		if s.Tmux, err = s.Local.Tmux(strconv.Itoa(id)); err != nil {
			return fault.TerminalStart.New("tmux could not be prepared: %w", err)
		}
	}
	note, _ := json.Marshal(s.facts)
	kept, err := c.keeper.Spawn(id, s.Local.Program, map[string][]byte{sessionNote: note})
	if err != nil {
		return err
	}
	if err = s.keptBy(c.keeper, kept, false); err != nil {
		s.close()
	}
	return err
}

// runStartupScript puts the script ahead of any commands that wait for the new shell.
func (t *terminal) runStartupScript(script string) {
	if strings.HasPrefix(script, "/") && !strings.ContainsAny(script, " \t\n;&|") {
		script = ". " + shell.Quote(script)
	}
	waiting := t.queue
	t.queue = nil
	t.submit(msg.Execute{Command: script})
	t.queue = append(t.queue, waiting...)
}

func (t *terminal) create(call *kit.Call, request msg.CreateTerminal) {
	isNew := t.opening.by == call
	if t.runsProgram() && !isNew && (request.Reset || !t.session.live()) {
		t.startProgram(call)
		return
	}
	if t.live(call, request.SessionOptions) == nil {
		return
	}
	if t.runsProgram() || (!isNew && t.active != nil) {
		call.Reply(t.created(false))
		return
	}
	t.creators = append(t.creators, call)
	t.advance()
	stop := t.self.After(promptWait, func() { call.Reply(t.created(false)) })
	t.self.WhenAnswered(call, func() {
		stop()
		if t.creators = without(t.creators, call); len(t.creators) == 0 && t.stopReadying != nil {
			t.stopReadying()
		}
	})
}

func (t *terminal) created(ready bool) msg.TerminalCreated {
	return msg.TerminalCreated{Status: "ok", TerminalID: t.label(), ShellReady: ready}
}

// ready has the shell found at its prompt, for those who are creating it.
func (t *terminal) ready() {
	s := t.session
	ctx, cancel := context.WithCancel(s.life)
	t.stopReadying = cancel
	kit.Beside(t.self, func() (any, error) { return nil, s.shell.Ready(ctx) }, func(_ any, err error) {
		interrupted := ctx.Err() != nil || errors.Is(err, shell.ErrEnded)
		cancel()
		if t.stopReadying = nil; err == nil || !interrupted {
			t.answerCreators(err)
		}
		t.advance()
	})
}

func (t *terminal) answerCreators(err error) {
	for _, call := range t.creators {
		call.Settle(t.created(true), err)
	}
	t.creators = nil
}
