package browser

import (
	"context"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe-project/troupe/actors/engine"
	"github.com/troupe-project/troupe/actors/kit"
	"github.com/troupe-project/troupe/actors/kit/kittest"
	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/cdp/chromium/chromiumtest"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/home"
)

const patience = 90 * time.Second

// Requests that make the actor which looks into them panic.
type (
	breaksInstance   struct{}
	breaksSupervisor struct{}
)

func (breaksInstance) ChosenTab() msg.OnTab        { panic("boom") }
func (breaksSupervisor) Destination() *msg.Address { panic("boom") }

func TestAPanicAnswersItsCallerAndLeavesNoBrowserBehind(t *testing.T) {
	config := Config{MaxInstances: 2, MaxTabs: 4, Engine: engine.Config{
		Home: home.Dir(t.TempDir()), Chromium: "chromium-headless-shell", BrowserArgs: chromiumtest.Offline(),
		LaunchTimeout: patience, HangTimeout: patience,
	}}
	engines, sink := kittest.Start(t, engine.Supervisor(config.Engine)), kittest.Sink(t)
	browsers := kittest.Start(t, Supervisor(config, Neighbours{Engines: engines, History: sink, Events: sink}))
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	start := func(id int) msg.Metadata {
		meta, err := kit.Ask[msg.Metadata](ctx, browsers, id, msg.Start{})
		require.NoError(t, err)
		return meta
	}
	breakWith := func(to kit.Ref, request any) {
		_, err := kit.Ask[any](ctx, to, 1, request)
		require.True(t, fault.Internal.Is(err), err)
	}
	awaitExit := func(meta msg.Metadata) {
		require.Eventually(t, func() bool { return syscall.Kill(meta.Pid, 0) != nil }, patience, 10*time.Millisecond)
	}
	first, neighbour := start(1), start(2)

	// What an instance said before it stopped can arrive after its successor has started.
	browsers.Tell(vacated{id: 1, instance: sink})
	require.Equal(t, first.Pid, start(1).Pid)

	_, err := kit.Ask[any](ctx, browsers, 1, msg.SetCookies{Cookies: []msg.Cookie{{Name: "login", Value: "1", URL: "http://localhost/"}}})
	require.NoError(t, err)
	breakWith(browsers, breaksInstance{})
	awaitExit(first)
	second := start(1)
	assert.Equal(t, []int{1, 2}, []int{second.Restarts, second.Tabs[0].ID})
	kept, err := kit.Ask[msg.CookieList](ctx, browsers, 1, msg.GetCookies{})
	require.NoError(t, err)
	assert.Len(t, kept.Cookies, 1)
	assert.Equal(t, neighbour.InstanceGeneration, start(2).InstanceGeneration)

	breakWith(engines, engine.Order{})
	awaitExit(neighbour)
	require.Eventually(t, func() bool {
		meta, _ := kit.Ask[msg.Metadata](ctx, browsers, 2, msg.Start{})
		neighbour = meta
		return meta.Restarts > 0
	}, patience, 10*time.Millisecond)

	life, err := kit.Ask[msg.Life](ctx, browsers, 2, msg.GetLife{})
	require.NoError(t, err)
	breakWith(browsers, breaksSupervisor{})
	awaitExit(neighbour)
	assert.Error(t, life.Lasts.Err(), "a share would pass to the next browser-2")
	list, err := kit.Ask[msg.BrowserList](ctx, browsers, 0, msg.ListBrowsers{})
	require.NoError(t, err)
	assert.Empty(t, list.Browsers)
	_, err = kit.Ask[any](ctx, engines, 0, msg.Shutdown{})
	assert.NoError(t, err)
}
