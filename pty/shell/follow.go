package shell

import (
	"maps"
	"sync"
	"sync/atomic"
	"time"

	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/pty"
)

// lastWords bounds the wait for a pane's output once tmux's client has ended.
const lastWords = 2 * time.Second

// Follow reads the terminal until it ends.
func (s *Session) Follow() pty.Exit {
	defer s.update(func() { s.over = true })
	var past Past
	if s.Past != nil {
		past, s.Past = *s.Past, nil
	}
	if s.tmux != nil {
		return s.followTmux(past)
	}
	old := past.End > 0
	framer := s.newFramer(func(p []byte) { s.Show(p, old) })
	s.echo.replay(old)
	defer s.echo.release()
	return follow(s.Terminal, past.End, framer.feed, func() {
		if old {
			s.echo.replay(false)
		}
		old = false
		s.catchUp()
	})
}

// followTmux shows what tmux draws, and takes the markers from its pane's own output.
func (s *Session) followTmux(past Past) pty.Exit {
	var oneCaughtUp atomic.Bool
	caughtUp := func() {
		if oneCaughtUp.Swap(true) {
			s.catchUp()
		}
	}
	framed := make(chan struct{})
	go func() {
		defer close(framed)
		if _, err := fault.Guarded(func() (pty.Exit, error) {
			return follow(s.tmux.Pane, past.PaneEnd, s.newFramer(func([]byte) {}).feed, caughtUp), nil
		}); err != nil {
			// With no markers, no command would ever end.
			s.Terminal.Close()
		}
	}()
	exit := follow(s.Terminal, past.End, func(offset int64, p []byte) { s.Show(p, offset < past.End) }, caughtUp)
	if exit.Lost == nil {
		s.tmux.endPane()
	}
	select {
	case <-framed:
	case <-time.After(lastWords):
	}
	if exit == (pty.Exit{}) {
		return s.tmux.exit()
	}
	return exit
}

// follow calls caughtUp once, when all output before oldEnd has been received.
func follow(terminal pty.Terminal, oldEnd int64, receive func(offset int64, p []byte), caughtUp func()) pty.Exit {
	caughtUp = sync.OnceFunc(caughtUp)
	defer caughtUp()
	if oldEnd == 0 {
		caughtUp()
	}
	return terminal.Follow(func(offset int64, p []byte) {
		if n := oldEnd - offset; n > 0 && n <= int64(len(p)) {
			receive(offset, p[:n])
			caughtUp()
			offset, p = oldEnd, p[n:]
		}
		receive(offset, p)
	})
}

func (s *Session) catchUp() {
	s.update(func() {
		maps.DeleteFunc(s.jobs, func(_ int64, job *Job) bool { return job.Output.isSealed() })
	})
	s.CaughtUp()
}
