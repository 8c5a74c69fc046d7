package terminal

import (
	"context"
	"os"
	"slices"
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

// parentOfOne spawns its child for the first call, and hands it every call.
type parentOfOne struct {
	self  *kit.Self
	spec  kit.Spec
	child kit.Ref
}

func (p *parentOfOne) Receive(message any) {
	if call, ok := message.(*kit.Call); ok {
		if p.child == nil {
			p.child = p.self.Spawn(p.spec)
		}
		call.Forward(p.child)
	}
}

func TestAShellOutlivesAPanicOfItsActor(t *testing.T) {
	// Not t.TempDir, whose path can be too long for a Unix socket.
	dir, err := os.MkdirTemp("", "troupe-home")
	require.NoError(t, err)
	defer os.RemoveAll(dir)
	sink, selves := kittest.Sink(t), make(chan *kit.Self, 2)
	config := Config{Home: home.Dir(dir), Dir: dir, Quiet: time.Minute, EndedTimeout: time.Minute}
	common := &shared{config, Neighbours{History: sink, Displays: sink, Events: sink}, keeper.NewClient(dir)}
	service := kittest.Start(t, func(self *kit.Self) kit.Actor {
		return &parentOfOne{self: self, spec: kit.Spec{Name: "terminal-1", Produce: func(self *kit.Self) kit.Actor {
			selves <- self
			return newTerminal(common, self, 1)
		}}}
	})
	ctx, cancel := context.WithTimeout(t.Context(), 90*time.Second)
	defer cancel()
	defer kit.Ask[any](ctx, service, 0, msg.Shutdown{})
	run := func(command string) (msg.CommandResult, error) {
		request := msg.Execute{Command: command}
		request.Shell = "sh"
		return kit.Ask[msg.CommandResult](ctx, service, 1, request)
	}

	go func() {
		assert.Eventually(t, func() bool { _, err := os.Stat(dir + "/begun"); return err == nil }, time.Minute, 5*time.Millisecond)
		(<-selves).Do(func() { panic("boom") })
	}()
	_, err = run("kept=yes; touch begun; until [ -e go ]; do sleep 0.01; done")
	require.True(t, fault.Internal.Is(err), err)
	require.NoError(t, os.WriteFile(dir+"/go", nil, 0o600))
	result, err := run("echo $kept")
	require.NoError(t, err)
	assert.Equal(t, "yes\n", result.Stdout)
}
