package browser

import (
	"slices"
	"time"

	"github.com/troupe-project/troupe/actors/kit"
	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/cdp/screencast"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/record"
	"github.com/troupe-project/troupe/internal/redact"
)

// entry is what an instance knows of one tab.
type entry struct {
	id    int
	page  driver.Page
	actor kit.Ref
	// opener is the tab that opened this one, if any.
	opener  *entry
	opened  time.Time
	crashed bool
	// orphaned says that the page went with an earlier browser.
	orphaned bool
	closing  bool
	// activated orders the tabs by when they were last made active.
	activated int
	// visit is the newest record of the tab in history.
	visit record.ID
	// claim is nil unless the tab has a name.
	claim *claim
	// openedFor is the claim that the tab, or its opener, was opened for, until another caller takes the tab.
	openedFor *claim
	feed      *screencast.Feed
	// private is set for good by a page that guests may not see, whose picture outlasts it for a moment.
	// A popup inherits it, since its opener can write in it.
	private bool
	// dialog is the one that the page shows, if any.
	dialog *msg.Dialog
}

// tabs is an instance's tabs, oldest first.
type tabs struct {
	list        []*entry
	byPage      map[driver.Page]*entry
	activations int
	// revived is set while a relaunched browser's first events are handled.
	revived map[driver.Page]*entry
}

func (t *tabs) where(match func(*entry) bool) []*entry {
	return slices.DeleteFunc(slices.Clone(t.list), func(e *entry) bool { return !match(e) })
}

func (t *tabs) first(match func(*entry) bool) *entry {
	if at := slices.IndexFunc(t.list, match); at >= 0 {
		return t.list[at]
	}
	return nil
}

func (t *tabs) of(page driver.Page) *entry { return t.byPage[page] }

// setPage gives a listed tab its page, or another in place of one that was lost.
func (t *tabs) setPage(e *entry, page driver.Page) {
	if t.byPage == nil {
		t.byPage = map[driver.Page]*entry{}
	}
	delete(t.byPage, e.page)
	e.page, t.byPage[page] = page, e
}

// open counts the tabs that the browser has.
func (t *tabs) open() int { return len(t.where((*entry).inBrowser)) }

func (e *entry) inBrowser() bool { return !e.orphaned && !e.closing }

func (e *entry) usable() bool { return e.inBrowser() && !e.crashed }

// active is the tab of this browser that was made active last, or else its oldest.
func (t *tabs) active() (latest *entry) {
	for _, e := range t.list {
		if e.inBrowser() && (latest == nil || e.activated > latest.activated) {
			latest = e
		}
	}
	return latest
}

func (t *tabs) activate(e *entry) {
	t.activations++
	e.activated = t.activations
}

// find returns the tab that a request chose. It is nil, with no error, if the
// request wants the active tab and there is none.
func (t *tabs) find(choice msg.OnTab) (*entry, error) {
	if choice.Tab != "" {
		return t.findNamed(choice)
	}
	if choice.TabID == 0 {
		return t.active(), nil
	}
	if e := t.first(func(e *entry) bool { return e.id == choice.TabID }); e != nil {
		return e, nil
	}
	return nil, fault.TabNotFound.New("tab %d is not open; choose one from /tabs", choice.TabID).
		With("tabId", choice.TabID).With("tabs", t.describe())
}

func (t *tabs) remove(gone *entry) {
	t.list = slices.DeleteFunc(t.list, func(e *entry) bool { return e == gone })
	delete(t.byPage, gone.page)
	if !gone.orphaned {
		gone.actor.Tell(driver.PageClosed{})
	}
	gone.opener = nil
}

// orphanAll marks every tab as lost with its browser, and lists only the newest of them.
func (t *tabs) orphanAll(keep int) {
	for _, e := range t.list {
		e.crashed, e.orphaned = true, true
		e.actor.Stop()
	}
	for len(t.list) > keep {
		t.remove(t.list[0])
	}
}

// worthReviving returns the orphans that showed something.
func (t *tabs) worthReviving() []*entry {
	return t.where(func(e *entry) bool {
		return e.orphaned && !e.closing && msg.Address(e.state().URL).Check(false) == nil && e.visit != 0
	})
}

func (e *entry) state() driver.State {
	state, _ := e.page.State()
	return state
}

func (t *tabs) describe() []msg.Tab {
	active, described := t.active(), make([]msg.Tab, len(t.list))
	for at, e := range t.list {
		described[at] = e.describe(active)
	}
	return described
}

func (e *entry) describe(active *entry) msg.Tab {
	state := e.state()
	return msg.Tab{ID: e.id, URL: shownURL(state.URL), Title: redact.Text(state.Title), IsActive: e == active, Crashed: e.crashed, Claim: e.claim.describe()}
}
