package engine

import (
	"context"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe-project/troupe/actors/kit"
	"github.com/troupe-project/troupe/actors/kit/kittest"
	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/cdp/chromium/chromiumtest"
	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/home"
)

const patience = 90 * time.Second

// service is the engines service, open to a test.
type service struct {
	t      *testing.T
	ctx    context.Context
	config Config
	actor  *engines
}

func startService(t *testing.T) service {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	s := service{t: t, ctx: ctx, config: Config{
		Home: home.Dir(t.TempDir()), Chromium: "chromium-headless-shell", BrowserArgs: chromiumtest.Offline(),
		LaunchTimeout: patience, HangTimeout: patience,
		Pool: PoolConfig{SessionsPerProcess: 10, MaxAge: time.Hour, MaxUses: 10, MaxMemoryMB: 1 << 20},
	}}
	made := make(chan kit.Actor, 1)
	ref := kittest.Start(t, func(self *kit.Self) kit.Actor {
		actor := Supervisor(s.config)(self)
		made <- actor
		return actor
	})
	s.actor = (<-made).(*engines)
	t.Cleanup(func() {
		defer cancel()
		_, err := kit.Ask[any](ctx, ref, 0, msg.Shutdown{})
		assert.NoError(t, err)
	})
	return s
}

func (s service) order(holder string, options msg.StartOptions) *Lease {
	plan, err := s.config.Plan(s.ctx, options)
	require.NoError(s.t, err)
	order := Order{Plan: plan, Holder: holder, Life: s.t.Context(), Observe: func(driver.Page, driver.Event) {}}
	lease, err := kit.Ask[*Lease](s.ctx, s.actor.self.Ref(), 0, order)
	require.NoError(s.t, err)
	return lease
}

// child picks one of the service's children, inside its actor.
func (s service) child(pick func(*engines) kit.Ref) kit.Ref {
	picked := make(chan kit.Ref)
	s.actor.self.Do(func() { picked <- pick(s.actor) })
	return <-picked
}

func (s service) requireCrash(lease *Lease) {
	require.Error(s.t, lease.Wait(), "its instance would not come back")
	require.Error(s.t, lease.Process.Ping(s.ctx))
}

func TestAPanicOfAProcessActorEndsItsBrowserAloneAndFreesItsProfile(t *testing.T) {
	s := startService(t)
	kept := msg.StartOptions{}
	kept.Profile = "kept"
	broken := s.order("browser-1", kept)
	process := s.child(func(e *engines) kit.Ref { return slices.Collect(maps.Keys(e.processes))[0] })
	neighbour := s.order("browser-2", msg.StartOptions{})

	// It has no call to fail.
	process.Tell(begin{})
	s.requireCrash(broken)
	assert.NoError(t, neighbour.Process.Ping(s.ctx))
	assert.NoError(t, s.order("browser-3", kept).Process.Ping(s.ctx))

}

func TestAPanicOfAPoolEndsItsProcessesAndTheNextOrderIsServed(t *testing.T) {
	s := startService(t)
	shared := msg.StartOptions{}
	shared.Isolation = msg.ContextIsolation
	tenant := s.order("browser-1", shared)

	_, err := kit.Ask[any](s.ctx, s.child(func(e *engines) kit.Ref { return e.pools["pool"] }), 0, Order{})
	require.True(t, fault.Internal.Is(err), err)
	s.requireCrash(tenant)
	_, err = s.order("browser-1", shared).Session.Cookies(s.ctx)
	assert.NoError(t, err)
}
