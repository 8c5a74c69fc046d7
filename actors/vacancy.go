package actors

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/troupe-project/troupe/actors/kit"
	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/internal/fault"
)

// A server that exits when unused does so once it has been found empty this many times in a row.
const (
	vacancyInterval = time.Second
	vacancyLooks    = 3
)

var errLeaving = fault.Unavailable.New("the server is exiting, since nothing is left in it; try again").With("reason", "exiting")

// door counts requests on their way to the services, so that an empty server
// can shut it knowing that none has slipped in. No actor owns it.
type door struct {
	mu              sync.Mutex
	entered, inside int
	shut            bool
}

func (d *door) enter() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !d.shut {
		d.entered++
		d.inside++
	}
	return !d.shut
}

func (d *door) leave() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.inside--
}

// shutIf shuts the door if nobody is inside, and nobody comes while empty is being asked.
func (d *door) shutIf(empty func() bool) bool {
	d.mu.Lock()
	entered, quiet := d.entered, d.inside == 0
	d.mu.Unlock()
	if !quiet || !empty() {
		return false
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.shut = d.shut || d.entered == entered
	return d.shut
}

// empty reports whether no browser and no shell is running.
func (t *Tree) empty(ctx context.Context) bool {
	if t.Runs(msg.Browsers) {
		list, err := kit.Ask[msg.BrowserList](ctx, t.services[msg.Browsers], 0, msg.ListBrowsers{})
		if err != nil || len(list.Browsers) > 0 {
			return false
		}
	}
	if !t.Runs(msg.Terminals) {
		return true
	}
	terminals, err := kit.Ask[[]msg.TerminalSession](ctx, t.services[msg.Terminals], 0, msg.ListTerminals{})
	return err == nil && !slices.ContainsFunc(terminals, func(terminal msg.TerminalSession) bool { return terminal.Running })
}

// release ends a server that exits when unused, if it is.
func (t *Tree) release(ctx context.Context) (any, error) {
	exiting := t.config.ExitWhenUnused && t.door.shutIf(func() bool { return t.empty(ctx) })
	if exiting {
		t.finish(nil)
	}
	return msg.ServerReleased{Exiting: exiting}, nil
}

// watchVacancy releases the server once it has stayed empty for a while.
func (t *Tree) watchVacancy(self *kit.Self, emptyLooks int) {
	self.After(vacancyInterval, func() {
		kit.Beside(self, func() (int, error) {
			if !t.empty(self.Life()) {
				return 0, nil
			}
			if emptyLooks+1 >= vacancyLooks {
				_, _ = t.release(self.Life())
			}
			return emptyLooks + 1, nil
		}, func(emptyLooks int, _ error) { t.watchVacancy(self, emptyLooks) })
	})
}
