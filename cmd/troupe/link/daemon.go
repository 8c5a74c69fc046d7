package link

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/httpapi/api"
	"github.com/troupe-project/troupe/internal/child"
	"github.com/troupe-project/troupe/internal/fault"
)

const (
	pollInterval = 5 * time.Millisecond
	// exitPatience is longer than a server allows itself to shut down.
	exitPatience = 40 * time.Second
	// frozenAfter is how long a server may be silent before it is stopped by force.
	frozenAfter   = 10 * time.Second
	startAttempts = 3
)

// Starting runs call, and if no server is running, starts one and runs it again.
// call must be safe to repeat: an unused server may leave just as it arrives.
func (s *Server) Starting(ctx context.Context, call func() error) (err error) {
	for attempt := 0; ; attempt++ {
		err = call()
		gone := fault.NoServer.Is(err) || fault.Unavailable.Is(err) || fault.BrowserDisconnected.Is(err)
		if !gone || !s.IsLocal() || s.pinned != 0 || attempt == startAttempts {
			return err
		}
		if err := s.start(ctx); err != nil {
			return err
		}
	}
}

// start returns once a server answers. Of commands that race here, one starts it.
func (s *Server) start(ctx context.Context) error {
	if err := s.Home.Create(); err != nil {
		return err
	}
	turn := flock.New(s.Home.Path("start.lock"))
	if _, err := turn.TryLockContext(ctx, pollInterval); err != nil {
		return err
	}
	defer turn.Close()
	var daemon *child.Process
	for ; ctx.Err() == nil; Sleep(ctx, pollInterval) {
		_, err := s.Status(ctx, pulsePatience)
		switch {
		case !fault.NoServer.Is(err) && !fault.Unavailable.Is(err):
			return err
		case daemon != nil:
			select {
			case <-daemon.Done():
				return s.errExited()
			default:
			}
		case !s.claimed():
			if daemon, err = s.spawn(); err != nil {
				return err
			}
		}
	}
	return context.Cause(ctx)
}

// outputPath is where a started server's last words go: why it cannot start, or a crash.
func (s *Server) outputPath() string { return s.Home.Path("troupe.out") }

func (s *Server) spawn() (*child.Process, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	output, err := os.OpenFile(s.outputPath(), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return nil, err
	}
	defer output.Close()
	cmd := exec.Command(program, "serve", "--listen", "none", "--exit-when-unused")
	cmd.Dir, cmd.Stderr = string(s.Home), output
	// What belongs to this one caller must not reach the shells of all.
	cmd.Env = slices.DeleteFunc(child.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "OPENAI_API_KEY=") || strings.HasPrefix(entry, "TROUPE_WHO=")
	})
	cmd.Env = append(cmd.Env, "TROUPE_HOME="+string(s.Home))
	return child.StartDetached(cmd)
}

func (s *Server) errExited() error {
	words, _ := os.ReadFile(s.outputPath())
	return fault.Failed.New("the server could not start: %s", strings.TrimPrefix(strings.TrimSpace(string(words)), "troupe: "))
}

// claimed reports whether a live server holds the home folder.
func (s *Server) claimed() bool {
	lock := flock.New(s.Home.Lock(), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && !free
}

// AwaitExit waits until the local server with this pid has let go of its home folder.
func (s *Server) AwaitExit(ctx context.Context, pid int) error {
	ctx, cancel := context.WithTimeout(ctx, exitPatience)
	defer cancel()
	for ; s.recordedPid() == pid && s.claimed(); Sleep(ctx, pollInterval) {
		if ctx.Err() != nil {
			return fmt.Errorf("the server (pid %d) has not exited; see %s", pid, s.Home.Log())
		}
	}
	return nil
}

// Release lets a server that a command started exit now, if nothing is left in it.
func (s *Server) Release(ctx context.Context) error {
	if !s.IsLocal() {
		return nil
	}
	pid := s.recordedPid()
	answer, err := Call(ctx, s, api.ReleaseServer, 0, msg.ReleaseServer{})
	if gone := fault.NoServer.Is(err) || fault.Unavailable.Is(err); gone || answer.Exiting {
		return s.AwaitExit(ctx, pid)
	}
	return err
}

// OrKill runs call, unless a local server is frozen or freezes meanwhile. Then it
// stops that server by force, and removes what it leaves.
func (s *Server) OrKill(ctx context.Context, call func() error) (killed bool, err error) {
	pid := s.recordedPid()
	if _, err = s.Status(ctx, frozenAfter); err == nil {
		err = call()
	}
	// Only while the pid still holds the folder is it certain to be that server's.
	if !fault.NotAnswering.Is(err) || !s.IsLocal() || pid <= 0 || s.recordedPid() != pid || !s.claimed() {
		return false, err
	}
	// Removed first, so that a successor's socket is never touched.
	_ = os.Remove(s.Home.Socket())
	if err := syscall.Kill(pid, syscall.SIGKILL); err != nil && !errors.Is(err, syscall.ESRCH) {
		return false, err
	}
	return true, s.AwaitExit(ctx, pid)
}
