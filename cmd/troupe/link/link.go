// Package link is how commands reach their server: the one at $TROUPE_URL, or
// that of the home folder, which they start if need be.
package link

import (
	"context"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/httpapi/api"
	"github.com/troupe-project/troupe/httpapi/client"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/home"
	"github.com/troupe-project/troupe/internal/redact"
	"github.com/troupe-project/troupe/internal/web"
)

const (
	// A call that takes long asks every pulseInterval whether the server still
	// answers, and gives up after pulsePatience of silence.
	pulseInterval = 10 * time.Second
	pulsePatience = 20 * time.Second
	tidyTimeout   = 10 * time.Second
)

// Server is a server to call.
type Server struct {
	Client *client.Client
	// Home is set for a server on this machine, and URL for any other.
	Home home.Dir
	URL  string
	// pinned is the pid that a local server must have, if any.
	pinned int
}

// Find returns the server that the environment names. It sends nothing.
func Find() (*Server, error) {
	if address := strings.TrimSpace(os.Getenv("TROUPE_URL")); address != "" {
		if !web.HasScheme(address, "http") && !web.HasScheme(address, "https") {
			return nil, fault.Usage.New("TROUPE_URL must be like http://127.0.0.1:7700")
		}
		return &Server{Client: client.New(address, strings.TrimSpace(os.Getenv("TROUPE_TOKEN"))), URL: redact.URL(address)}, nil
	}
	dir, err := home.Find()
	if err != nil {
		return nil, err
	}
	s := Local(dir)
	if pin := os.Getenv("TROUPE_DAEMON_PID"); pin != "" {
		if s.pinned, err = strconv.Atoi(pin); err != nil || s.pinned <= 0 {
			return nil, fault.Usage.New("TROUPE_DAEMON_PID is %q; it takes the pid that `troupe status` prints", pin)
		}
	}
	return s, nil
}

// Local returns the server of a home folder.
func Local(dir home.Dir) *Server { return &Server{Client: client.Local(dir.Socket()), Home: dir} }

// Own returns the server that this process is. No other is ever started in its place.
func Own(dir home.Dir) *Server {
	s := Local(dir)
	s.pinned = os.Getpid()
	return s
}

// IsLocal reports whether the server is reached over its Unix socket.
func (s *Server) IsLocal() bool { return s.Home != "" }

// IsOwn reports whether the server is this process.
func (s *Server) IsOwn() bool { return s.pinned == os.Getpid() }

// Call runs an operation. It fails with NoServer if no local server is running,
// and with NotAnswering if the server is frozen.
func Call[Request, Answer any](ctx context.Context, s *Server, op api.Op[Request, Answer], id int, request Request) (answer Answer, err error) {
	err = s.Do(ctx, func(ctx context.Context) (err error) {
		answer, err = client.Call(ctx, s.Client, op, id, request)
		return err
	})
	return answer, err
}

// Tidy is Call for clearing up: it does what it can, even after a signal.
func Tidy[Request, Answer any](s *Server, op api.Op[Request, Answer], id int, request Request) {
	ctx, cancel := context.WithTimeout(context.Background(), tidyTimeout)
	defer cancel()
	_, _ = Call(ctx, s, op, id, request)
}

// Do is Call for any use of the client.
func (s *Server) Do(ctx context.Context, use func(context.Context) error) error {
	if s.pinned != 0 && s.recordedPid() != s.pinned {
		return s.errUnpinned()
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer time.AfterFunc(pulseInterval, func() { s.watchPulse(ctx, cancel) }).Stop()
	err := use(ctx)
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return s.explain(err)
}

func (s *Server) watchPulse(ctx context.Context, giveUp context.CancelCauseFunc) {
	for ctx.Err() == nil {
		if _, err := s.Status(ctx, pulsePatience); fault.NotAnswering.Is(err) {
			giveUp(err)
		}
		Sleep(ctx, pulseInterval)
	}
}

// Status describes the server, unless it is silent for longer than patience.
func (s *Server) Status(ctx context.Context, patience time.Duration) (msg.Status, error) {
	limited, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	status, err := client.Call(limited, s.Client, api.Status, 0, msg.GetStatus{})
	switch {
	case s.pinned != 0 && s.recordedPid() != s.pinned:
		return status, s.errUnpinned()
	case ctx.Err() != nil:
		return status, context.Cause(ctx)
	case err != nil && limited.Err() != nil:
		return status, s.errNotAnswering()
	}
	return status, s.explain(err)
}

// explain says what a failure to get an answer means.
func (s *Server) explain(err error) error {
	failure, ok := errors.AsType[*url.Error](err)
	absent := errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ECONNREFUSED)
	switch {
	case s.IsLocal() && fault.Unavailable.Is(err) && fault.From(err).Details["reason"] == "exiting":
		return s.errNoServer()
	case !ok:
		return err
	case !s.IsLocal():
		return fault.Unavailable.New("the server at %s gave no answer (%w); check TROUPE_URL, and that it is running", s.URL, failure.Err)
	case absent && s.pinned != 0 && !s.IsOwn():
		return s.errUnpinned()
	case absent:
		return s.errNoServer()
	case errors.Is(err, syscall.EAGAIN):
		// Nobody takes connections from the socket's backlog.
		return s.errNotAnswering()
	case errors.Is(err, syscall.EINVAL):
		return fault.Usage.New("%s is too long for a Unix socket; set TROUPE_HOME to a shorter path", s.Home.Socket())
	default:
		return fault.Unavailable.New("the server went away before it answered (%w); see %s, and try again", failure.Err, s.Home.Log())
	}
}

func (s *Server) errNoServer() error {
	return fault.NoServer.New("no server is running in %s; start one with `troupe serve`", s.Home)
}

func (s *Server) errNotAnswering() error {
	if !s.IsLocal() {
		return fault.NotAnswering.New("the server at %s is not answering; look at it on its own machine", s.URL)
	}
	return fault.NotAnswering.New("the server (pid %d) is not answering; stop it by force with `troupe browser close`", s.recordedPid())
}

func (s *Server) errUnpinned() error {
	return fault.Failed.New("the server that TROUPE_DAEMON_PID names (%d) is not the one running in %s; start it again, or unset the variable", s.pinned, s.Home)
}

// recordedPid is that of the last server to claim the home folder, or 0.
func (s *Server) recordedPid() int {
	recorded, _ := os.ReadFile(s.Home.Lock())
	pid, _ := strconv.Atoi(string(recorded))
	return pid
}

// Sleep waits for a while, or until ctx ends.
func Sleep(ctx context.Context, while time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(while):
	}
}
