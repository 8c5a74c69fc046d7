package test

import (
	"context"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/stretchr/testify/assert"
	"golang.org/x/sys/unix"
)

func isKeeper(line string) bool { return strings.HasSuffix(line, " keeper") }

// soakVictims tell kinds of process by their command lines.
var soakVictims = map[string]func(line string) bool{
	"renderer": func(line string) bool {
		return strings.Contains(line, "--type=renderer") || strings.HasSuffix(line, " tab")
	},
	"browser": func(line string) bool {
		return strings.Contains(line, "--remote-debugging-p") && !strings.Contains(line, "--type=")
	},
	"shell":   func(line string) bool { return strings.HasSuffix(strings.Fields(line + " .")[0], "sh") },
	"display": func(line string) bool { return strings.Contains(line, "-rfbunix") },
	"keeper":  isKeeper,
}

// injectFaults runs until ctx ends. The server itself is killed only in the first
// third, because a new one has forgotten what the old one leaked.
func (s *soak) injectFaults(ctx context.Context, random *rand.Rand) {
	kinds, began := slices.Sorted(maps.Keys(soakVictims)), time.Now()
	nextKill, longestPause := *soakFor/8, min(*soakFor/10, 5*time.Second)
	for !s.t.Failed() {
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Duration(random.Int64N(int64(longestPause)))):
		}
		kind, pick := kinds[random.IntN(len(kinds))], random.Int()
		freezes, frozenFor := random.IntN(3) == 0, time.Duration(random.IntN(8000))*time.Millisecond
		if time.Since(began) > nextKill && nextKill < *soakFor/3 {
			nextKill += max(*soakFor/24, 10*time.Second)
			s.killServer()
			continue
		}
		if s.sshd != nil && random.IntN(10) == 0 {
			s.count("dropped: SSH links")
			s.sshd.dropLinks()
			continue
		}
		victim := s.victim(kind, pick)
		switch {
		case victim == nil:
		case freezes:
			s.count("froze: " + kind)
			s.freeze(ctx, victim, frozenFor)
		default:
			s.count("killed: " + kind)
			_ = victim.Kill()
		}
	}
}

// victim returns a handle, which unlike a pid never comes to name another process.
func (s *soak) victim(kind string, pick int) *os.Process {
	family := s.server.Family()
	maps.DeleteFunc(family, func(pid int, line string) bool {
		// A shell's fork looks like it, and may be a command by the time it is hit, of which the shell would then print news.
		session, _ := unix.Getsid(pid)
		return !soakVictims[kind](line) || (kind == "shell" && session != pid)
	})
	if len(family) == 0 {
		return nil
	}
	victim, _ := os.FindProcess(slices.Sorted(maps.Keys(family))[pick%len(family)])
	return victim
}

func (s *soak) freeze(ctx context.Context, victim *os.Process, duration time.Duration) {
	_ = victim.Signal(syscall.SIGSTOP)
	s.thaws.Go(func() {
		select {
		case <-ctx.Done():
		case <-time.After(duration):
		}
		_ = victim.Signal(syscall.SIGCONT)
	})
}

// killServer may lose only the visits that were made after history was last read.
func (s *soak) killServer() {
	s.mu.Lock()
	s.written = append(s.written, s.visited[s.lives]...)
	s.mu.Unlock()
	assert.Equal(s.t, 200, s.root.Get("/history?limit=1").Status)

	s.up.Lock()
	defer s.up.Unlock()
	s.server.Signal(syscall.SIGKILL)
	s.count("killed: server")
	s.serve()
}
