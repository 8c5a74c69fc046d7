package tab

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe-project/troupe/actors/kit"
	"github.com/troupe-project/troupe/actors/kit/kittest"
	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/cdp/agent"
	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/web"
)

// faultyPage panics or stalls, as the URL says.
type faultyPage struct {
	driver.Page
	stalled chan struct{}
}

func (p faultyPage) Navigate(ctx context.Context, to driver.Destination, _ web.LoadState) (arrival driver.Arrival, err error) {
	switch to.URL {
	case "panic":
		panic("boom")
	case "stall":
		close(p.stalled)
		<-ctx.Done()
	}
	return arrival, ctx.Err()
}

func TestAPanicAnswersTheControllerAndOpensTheGate(t *testing.T) {
	page, selves := faultyPage{stalled: make(chan struct{})}, make(chan *kit.Self, 2)
	tab := kittest.Start(t, func(self *kit.Self) kit.Actor {
		selves <- self
		return New(Page{Page: page, Agent: agent.New(page, "", t.TempDir())})(self)
	})
	browse := func(url msg.Address) error {
		_, err := kit.Ask[any](t.Context(), tab, 0, msg.Browse{URL: url})
		return err
	}
	assert.True(t, fault.Internal.Is(browse("panic")))
	require.NoError(t, browse("fine"))

	go func() {
		<-page.stalled
		(<-selves).Do(func() { panic("boom") })
	}()
	assert.True(t, fault.Internal.Is(browse("stall")))
	assert.NoError(t, browse("fine"))
}
