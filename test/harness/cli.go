package harness

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// CLI runs troupe's commands as a user without a desktop or a model key would.
type CLI struct {
	T      testing.TB
	Server *Server
	// Dir is the folder that commands run in.
	Dir   string
	env   []string
	stdin string
}

// NewCLI has a home folder without a server. One that a command starts is stopped when the test ends.
func NewCLI(t testing.TB) CLI {
	c := New(t).CLI(t).With("TROUPE_CHROMIUM=chromium-headless-shell")
	t.Cleanup(func() {
		c.Run("stop").OK()
		lastWords, _ := os.ReadFile(filepath.Join(c.Server.Home, "troupe.out"))
		require.NotContains(t, string(lastWords), "goroutine ", "the server raced or panicked")
	})
	return c
}

// CLI returns commands that use the server's home folder.
func (s *Server) CLI(t testing.TB) CLI {
	return CLI{T: t, Server: s, Dir: t.TempDir(), env: []string{
		"DISPLAY=", "WAYLAND_DISPLAY=", "TROUPE_URL=", "TROUPE_WHO=", "TROUPE_MODEL_KEY=", "TROUPE_MODEL_URL=", "OPENAI_API_KEY=", "OPENAI_BASE_URL=" + nowhere,
	}}
}

// With adds to the environment.
func (c CLI) With(env ...string) CLI {
	c.env = slices.Concat(c.env, env)
	return c
}

// Given sets standard input.
func (c CLI) Given(stdin string) CLI {
	c.stdin = stdin
	return c
}

// In returns the same commands for a subtest.
func (c CLI) In(t testing.TB) CLI {
	c.T = t
	return c
}

// Command prepares a command, for a test that runs it by itself.
func (c CLI) Command(args ...string) *exec.Cmd {
	cmd := c.Server.Command(args...)
	cmd.Dir, cmd.Env = c.Dir, append(cmd.Env, c.env...)
	return cmd
}

// Browser runs `troupe browser`.
func (c CLI) Browser(args ...string) Outcome { return c.Run(append([]string{"browser"}, args...)...) }

// Terminal runs `troupe terminal`.
func (c CLI) Terminal(args ...string) Outcome { return c.Run(append([]string{"terminal"}, args...)...) }

// Run runs a command to its end. It is safe on any goroutine.
func (c CLI) Run(args ...string) Outcome {
	var stdout, stderr strings.Builder
	cmd := c.Command(args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(c.stdin), &stdout, &stderr
	err := cmd.Start()
	if err == nil {
		defer time.AfterFunc(Patience, func() { _ = cmd.Process.Kill() }).Stop()
		err = cmd.Wait()
	}
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		stderr.WriteString(err.Error())
	}
	return Outcome{Code: cmd.ProcessState.ExitCode(), Stdout: stdout.String(), Stderr: stderr.String(), t: c.T, args: args}
}

// Outcome is how a command ended.
type Outcome struct {
	Code           int
	Stdout, Stderr string

	t    testing.TB
	args []string
}

// OK fails the test unless the command succeeded, and returns its output without the last line end.
func (o Outcome) OK() string {
	o.t.Helper()
	require.Equal(o.t, 0, o.Code, "%.200q: %s", o.args, o.Stderr)
	return strings.TrimSuffix(o.Stdout, "\n")
}

// Fails fails the test unless the command exited so, said these things, and kept its output clean.
func (o Outcome) Fails(code int, words ...string) Outcome {
	o.t.Helper()
	require.Equal(o.t, code, o.Code, "%.200q: %s%s", o.args, o.Stdout, o.Stderr)
	require.Empty(o.t, o.Stdout, "%.200q", o.args)
	for _, word := range words {
		require.Contains(o.t, o.Stderr, word, "%.200q", o.args)
	}
	return o
}
