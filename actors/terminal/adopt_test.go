package terminal

import (
	"context"
	"os"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe-project/troupe/actors/kit"
	"github.com/troupe-project/troupe/actors/kit/kittest"
	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/home"
	"github.com/troupe-project/troupe/pty/keeper"
)

// TestMain lets the test program be its own keeper.
func TestMain(m *testing.M) {
	if slices.Contains(os.Args, keeper.Command) {
		_ = keeper.Run()
		return
	}
	m.Run()
}

func TestShellAndItsCommandsOutliveAPanicOfTheirActor(t *testing.T) {
	dir, err := os.MkdirTemp("", "terminals") // Not t.TempDir, whose path can be too long for a socket.
	require.NoError(t, err)
	defer os.RemoveAll(dir)
	neighbour := kittest.Sink(t)
	config := Config{Home: home.Dir(dir), Quiet: time.Hour}
	terminals := kit.Start(kit.Spec{Name: "terminals", Produce: Supervisor(config, Neighbours{History: neighbour, Events: neighbour})})
	defer terminals.Stop()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	defer kit.Ask[any](ctx, terminals, 0, msg.Shutdown{})
	ask := func(request any) msg.CommandResult {
		result, err := kit.Ask[msg.CommandResult](ctx, terminals, 1, request)
		require.NoError(t, err)
		return result
	}
	result := func(of msg.CommandResult) msg.CommandResult {
		id, _ := strconv.ParseInt(string(of.CommandID), 10, 64)
		return ask(msg.GetResult{CommandRef: msg.CommandRef{CommandID: id}})
	}

	running := ask(msg.Execute{Command: "echo asking; read line; (exit 7)", Wait: new(false), SessionOptions: msg.SessionOptions{Shell: "sh"}})
	queued := ask(msg.Execute{Command: "echo got $line", Wait: new(false)})
	for result(running).Stdout == "" {
		time.Sleep(5 * time.Millisecond)
	}
	_, err = kit.Ask[any](ctx, terminals, 1, Join{Lease: nil})
	require.Equal(t, fault.Internal, fault.From(err).Code, "a viewer without a lease makes the actor panic")

	_, err = kit.Ask[any](ctx, terminals, 1, msg.WriteTerminal{Input: "this"})
	require.NoError(t, err)
	assert.Equal(t, "after\n", ask(msg.Execute{Command: "echo after"}).Stdout)
	assert.Equal(t, "asking\nthis\n", result(running).Stdout)
	assert.Equal(t, new(7), result(running).ExitCode)
	assert.Equal(t, "got this\n", result(queued).Stdout)
}
