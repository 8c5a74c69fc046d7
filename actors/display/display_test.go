package display

import (
	"context"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe-project/troupe/actors/events"
	"github.com/troupe-project/troupe/actors/kit"
	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/internal/child"
	"github.com/troupe-project/troupe/internal/fault"
)

// fixture is a supervisor and one display number. Numbers are the whole
// machine's, so each test takes one that nothing else is likely to have.
type fixture struct {
	t      *testing.T
	ref    kit.Ref
	number int
}

func start(t *testing.T) fixture {
	dir, err := os.MkdirTemp("", "displays")
	require.NoError(t, err)
	feed := kit.Start(kit.Spec{Name: "events", Produce: events.Produce})
	t.Cleanup(feed.Stop)
	ref := kit.Start(kit.Spec{Name: "displays", Produce: Config{Dir: dir, Events: feed}.Produce})
	t.Cleanup(func() {
		_, err := kit.Ask[any](context.Background(), ref, 0, msg.Shutdown{})
		assert.NoError(t, err)
		ref.Stop()
		<-ref.Stopped()
		os.RemoveAll(dir)
	})
	return fixture{t, ref, 10_000 + rand.IntN(20_000)}
}

func (f fixture) pair(request Pair) (env []string, end func(), err error) {
	request.Lease, end = context.WithCancel(context.Background())
	env, err = kit.Ask[[]string](f.t.Context(), f.ref, f.number, request)
	return env, end, err
}

// state is the zero Display when there is none.
func (f fixture) state() (display msg.Display) {
	listed, _ := kit.Ask[[]msg.Display](f.t.Context(), f.ref, 0, msg.ListDisplays{})
	if len(listed) > 0 {
		display = listed[0]
	}
	return display
}

func (f fixture) await(holds func(msg.Display) bool) {
	require.Eventually(f.t, func() bool { return holds(f.state()) }, time.Minute, 10*time.Millisecond)
}

func (f fixture) awaitGone() {
	f.await(func(d msg.Display) bool {
		_, err := os.Stat("/tmp/.X11-unix/X" + strconv.Itoa(f.number))
		return d.Name == "" && err != nil
	})
}

func (f fixture) connect(env ...string) error {
	cmd := exec.Command("xwininfo", "-root")
	cmd.Env = env
	ctx, cancel := context.WithTimeout(f.t.Context(), time.Minute)
	defer cancel()
	_, err := child.Output(ctx, cmd)
	return err
}

func TestFirstClientStartsADisplayThatOnlyItsCookieOpens(t *testing.T) {
	f := start(t)
	env, end, err := f.pair(Pair{Keep: true})
	require.NoError(t, err)
	assert.Equal(t, "idle", f.state().State)

	require.NoError(t, f.connect(env...))
	assert.ErrorContains(t, f.connect(env[0], "XAUTHORITY=/dev/null"), "exited with code 1")
	f.await(func(d msg.Display) bool { return d.PID != 0 })

	end()
	first := f.state()
	require.NoError(t, syscall.Kill(first.PID, syscall.SIGKILL))
	f.await(func(d msg.Display) bool { return d.PID != 0 && d.Restarts == 1 })
	require.NoError(t, f.connect(env...))

	second := f.state()
	_, err = kit.Ask[any](t.Context(), f.ref, 0, msg.StopDisplay{Number: f.number})
	require.NoError(t, err)
	assert.ErrorIs(t, syscall.Kill(second.PID, 0), syscall.ESRCH)
	f.awaitGone()
}

func TestDisplayEndsWithItsLease(t *testing.T) {
	for name, request := range map[string]Pair{"started": {Start: true}, "kept but never used": {Keep: true}} {
		t.Run(name, func(t *testing.T) {
			f := start(t)
			_, end, err := f.pair(request)
			require.NoError(t, err)
			assert.Equal(t, request.Start, f.state().PID != 0)
			end()
			f.awaitGone()
		})
	}
}

func TestNumberOfAnotherServerIsLeftToIt(t *testing.T) {
	holder, f := start(t), start(t)
	f.number = holder.number
	_, _, err := holder.pair(Pair{})
	require.NoError(t, err)

	env, _, err := f.pair(Pair{})
	require.NoError(t, err)
	assert.Equal(t, []string{"DISPLAY=:" + strconv.Itoa(f.number)}, env)
	_, _, err = f.pair(Pair{Start: true})
	assert.ErrorContains(t, err, "another X server")
	assert.FileExists(t, "/tmp/.X11-unix/X"+strconv.Itoa(f.number))
}

func TestMissingOrBrokenProgramsAreNamed(t *testing.T) {
	xwininfo, err := exec.LookPath("xwininfo")
	require.NoError(t, err)
	bin := t.TempDir()
	require.NoError(t, os.Symlink(xwininfo, filepath.Join(bin, "xwininfo")))
	t.Setenv("PATH", bin)
	f := start(t)
	refusal := func(request Pair) error {
		_, _, err := f.pair(request)
		return err
	}

	err = refusal(Pair{Start: true})
	assert.True(t, fault.DisplayUnavailable.Is(err))
	assert.ErrorContains(t, err, "tigervnc-standalone-server")

	require.NoError(t, os.WriteFile(filepath.Join(bin, "Xvnc"), []byte("#!/bin/sh\necho no keymap >&2\n"), 0o700))
	assert.ErrorContains(t, refusal(Pair{Start: true}), "no keymap")
	assert.ErrorContains(t, refusal(Pair{Start: true, Desktop: "xfce"}), "xfce4-session")
	assert.True(t, fault.Validation.Is(refusal(Pair{Start: true, Desktop: "sh"})))

	env, _, err := f.pair(Pair{})
	require.NoError(t, err)
	assert.ErrorContains(t, f.connect(env...), "exited with code 1", "the client is turned away, not left waiting")
}

func TestAPanicEndsTheXServerAndKeepsItsLeases(t *testing.T) {
	f := start(t)
	env, end, err := f.pair(Pair{Start: true})
	require.NoError(t, err)
	first := f.state().PID
	require.NotZero(t, first)

	_, _ = kit.Ask[any](t.Context(), f.ref, f.number, Pair{Lease: nil}) // The actor panics over it.
	f.await(func(d msg.Display) bool { return d.State == "idle" && syscall.Kill(first, 0) != nil })
	assert.NoError(t, f.connect(env...))
	end()
	f.awaitGone()
}
