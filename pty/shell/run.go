package shell

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"
)

const (
	// inputTime is how long typed input may take to reach the shell.
	inputTime = 50 * time.Millisecond
	// launchTime is how long a shell may take to start a program. It loses a Ctrl+C that comes meanwhile.
	launchTime = 100 * time.Millisecond
	// replyTime is how long a marker that is due may take, before the shell is looked at.
	replyTime = time.Second
	// The foreground is looked at after firstLook, and then ever more rarely.
	firstLook, slowestLook = 2 * time.Millisecond, time.Second
	// armAttempts bounds how often one command types at a shell that does not respond.
	armAttempts = 3

	armedNote  = "armed"
	armedLimit = 16
)

// ErrEnded is returned once the terminal has ended.
var ErrEnded = errors.New("the shell has ended")

// attempt is one call of Run or Ready.
type attempt struct {
	*Session
	job    *Job // nil when only a prompt is wanted
	staged bool
	// sent says that the job's loader was typed after the last arming. A prompt
	// that comes then may be an old one drawn again, so the loader is not repeated.
	sent bool
	arms int
	// looked says that the foreground was just found to be a shell with hooks.
	looked bool
}

// Ready waits until the shell is at a prompt. It must not overlap Run.
func (s *Session) Ready(ctx context.Context) error {
	return (&attempt{Session: s}).pursue(ctx)
}

// Run waits for a prompt, sends the job, and returns once it has ended. Ctx can
// withdraw the job only until it has started. Calls must not overlap.
func (s *Session) Run(ctx context.Context, job *Job) error {
	s.update(func() { s.jobs[job.ID], s.blocker = job, "" })
	defer s.update(func() { delete(s.jobs, job.ID) })
	a := &attempt{Session: s, job: job}
	err := a.pursue(ctx)
	if err == nil || errors.Is(err, ErrEnded) || !a.staged {
		return err
	}
	// The shell may have read the job just before it was withdrawn.
	_ = s.Host.Stage(commandFile, nil)
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), replyTime)
	defer cancel()
	if a.awaitStart(grace) {
		return a.pursue(ctx)
	}
	return err
}

func (a *attempt) awaitStart(ctx context.Context) bool {
	for {
		a.mu.Lock()
		started, changed := a.job.started, a.changed
		a.mu.Unlock()
		if started {
			return true
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return false
		}
	}
}

func (a *attempt) pursue(ctx context.Context) error {
	defer a.echo.holding.Store(false)
	timer := time.NewTimer(firstLook)
	defer timer.Stop()
	for began := time.Now(); ; {
		a.mu.Lock()
		changed, over := a.changed, a.over
		started, ended := a.job != nil && a.job.started, a.job != nil && a.job.ended
		ready := a.clean() && (a.tmux == nil || a.looked)
		a.mu.Unlock()

		withdrawn := ctx.Done()
		switch {
		case ended || (ready && a.job == nil):
			return nil
		case over:
			return ErrEnded
		case started:
			withdrawn = nil
		case ctx.Err() != nil:
			return ctx.Err()
		case ready:
			if err := a.send(); err != nil {
				return err
			}
			timer.Reset(inputTime)
		}
		select {
		case <-changed:
		case <-withdrawn:
		case <-timer.C:
			if err := a.look(); err != nil {
				return err
			}
			timer.Reset(min(firstLook+time.Since(began)/4, slowestLook))
		}
	}
}

// clean reports whether the shell has shown a prompt at which nothing is typed.
// It is called with the lock held.
func (a *attempt) clean() bool { return a.prompted && !a.touched && !a.sent }

func (a *attempt) send() error {
	a.mu.Lock()
	d := a.dialect
	a.mu.Unlock()
	announcement := ""
	if a.tmux != nil { // Its output reaches watchers unchanged, so the shell must do echo's work.
		announcement = a.tmux.rubOut(commandLoader) + displayed(a.job.Text) + "\n"
	}
	if err := a.Host.Stage(commandFile, commandScript(a.job, d, announcement)); err != nil {
		return err
	}
	a.staged, a.looked = true, false
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.touched {
		return nil
	}
	a.sent = true
	if a.answered.Swap(false) || a.tmux != nil {
		return a.typeLoader(clearLine + commandLoader)
	}
	return a.typeLoader(commandLoader)
}

// typeLoader is called with the lock held, which keeps other input from coming first.
func (a *attempt) typeLoader(loader string) error {
	a.prompted, a.touched, a.settled = false, false, time.Now().Add(replyTime)
	a.echo.holding.Store(true)
	return a.Terminal.Write([]byte(loader + "\n"))
}

// look arms the shell if it is waiting for a line that no marker has announced.
func (a *attempt) look() error {
	a.mu.Lock()
	early := time.Now().Before(a.settled) && !a.clean()
	inputs := a.Inputs()
	a.mu.Unlock()
	if early {
		return nil
	}
	a.echo.holding.Store(false)
	front := a.Host.Foreground()
	if a.arms == armAttempts || !a.needsArming(front) {
		return nil
	}
	loader, announcement := " . "+Quote(a.Host.Path(armFile)), ""
	if a.tmux != nil {
		announcement = a.tmux.rubOut(loader) + "\r\x1b[K"
	}
	if err := a.Host.Stage(armFile, armScript(a.Nonce, a.Host.Path(commandFile), announcement)); err != nil {
		return err
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.Inputs() != inputs {
		return nil
	}
	if a.current != nil {
		a.current.Output.sealBeforePrompt()
	}
	a.arms++
	a.arming, a.looked, a.sent = true, true, false
	if !slices.Contains(a.armed, front.Image) {
		a.armed = append(a.armed[max(0, len(a.armed)-armedLimit):], front.Image)
		a.Terminal.Note(armedNote, []byte(strings.Join(a.armed, "\n")))
	}
	return a.typeLoader(clearLine + loader)
}

func (a *attempt) needsArming(front Foreground) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	known := slices.Contains(a.armed, front.Image)
	switch a.blocker = ""; {
	case front.Name == "": // The host cannot tell, so only a shell that has been left alone is typed at.
		return a.current == nil && !a.entered && a.lastOutput.Load() != 0 && !a.clean()
	case !front.AtPrompt:
		a.blocker = front.Name
		return false
	case a.current != nil: // The job's own shell is running `read` or `wait`.
		return !known || a.current.interrupted
	case known && a.clean():
		a.looked = true
		close(a.changed)
		a.changed = make(chan struct{})
		return false
	}
	return true
}

func splitImages(note []byte) []string {
	return strings.FieldsFunc(string(note), func(r rune) bool { return r == '\n' })
}
