package browser

import (
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/troupe-project/troupe/actors/kit"
	"github.com/troupe-project/troupe/actors/live"
	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/actors/tab"
	"github.com/troupe-project/troupe/cdp/agent"
	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/cdp/screencast"
	"github.com/troupe-project/troupe/internal/record"
	"github.com/troupe-project/troupe/internal/redact"
	"github.com/troupe-project/troupe/internal/web"
)

// observation is an event of one run's browser.
type observation struct {
	run   *run
	page  driver.Page
	event driver.Event
}

func (i *instance) observe(seen observation) {
	switch {
	case seen.run != i.run || i.phase == phaseStopping:
		i.observeLate(seen)
		return
	case i.phase == phaseStarting:
		i.run.early = append(i.run.early, seen)
		return
	}
	size := chatterSize(seen.event)
	moreChatter := i.run.chatter.Add(-size) > 0 && size > 0
	e := i.tabs.of(seen.page)
	switch event := seen.event.(type) {
	case driver.PageOpened:
		i.pageOpened(seen.page, i.tabs.of(event.Opener))
	case driver.DownloadStarted:
		i.downloadStarted(event, e)
	case driver.DownloadEnded:
		i.downloadEnded(event)
	default:
		if e != nil {
			i.observeTab(e, event)
		}
	}
	switch seen.event.(type) {
	case driver.Logged, driver.Exchanged:
	default:
		// Of a run of chatter, viewers need only the last.
		if !moreChatter {
			i.showViewers()
		}
	}
}

// observeLate takes an event that a stop or a crash has overtaken. Only history
// still wants it: the request that caused it may yet be answered with success.
func (i *instance) observeLate(seen observation) {
	e := i.tabs.of(seen.page)
	if e == nil {
		return
	}
	switch event := seen.event.(type) {
	case driver.Navigated:
		i.recordVisit(e, event)
	case driver.Titled:
		i.retitleVisit(e, shownText(event.Title))
	}
}

func (i *instance) observeTab(e *entry, event driver.Event) {
	switch event := event.(type) {
	case driver.PageClosed:
		i.tabClosed(e)
		if !e.closing {
			i.stopIfWindowless()
		}
	case driver.PageCrashed:
		e.crashed = true
		i.publish(msg.Event{Type: msg.EventTabCrashed, TabID: e.id, URL: shownURL(e.state().URL)})
	case driver.Navigated:
		i.lastUsed = time.Now()
		if e.openedFor != nil {
			e.openedFor.navigatedAt = i.lastUsed
		}
		e.private = e.private || !live.ForGuests(event.URL)
		visit := i.recordVisit(e, event)
		i.publish(msg.Event{Type: msg.EventNavigated, TabID: e.id, URL: visit.URL, Cause: msg.Or(visit.Error, "")})
	case driver.Titled:
		title := shownText(event.Title)
		i.publish(msg.Event{Type: msg.EventTitled, TabID: e.id, Title: title})
		i.retitleVisit(e, title)
	case driver.Logged:
		i.console.add(msg.ConsoleLine{Timestamp: event.Time.UTC(), Type: event.Type, Text: shorten(event.Text), TabID: e.id})
	case driver.Exchanged:
		i.logExchange(e, event.Exchange)
		i.cookiesMayHaveChanged()
	case driver.DialogOpened:
		e.dialog = &event.Dialog
		i.tellIfWatched(e)
		e.actor.Tell(event)
	case driver.DialogClosed:
		e.dialog = nil
		e.actor.Tell(event)
	default:
		e.actor.Tell(event)
	}
}

func (i *instance) tabClosed(e *entry) {
	if slices.Contains(i.tabs.list, e) {
		i.tabs.remove(e)
		i.publish(msg.Event{Type: msg.EventTabClosed, TabID: e.id})
	}
}

func (i *instance) pageOpened(page driver.Page, opener *entry) {
	e := i.tabs.revived[page]
	lastURL := ""
	if e != nil {
		lastURL, e.crashed, e.orphaned = e.state().URL, false, false
	} else {
		i.lastTabID++
		e = &entry{id: i.lastTabID, opener: opener, opened: time.Now()}
		if opener != nil {
			e.private, e.openedFor = opener.private, opener.openedFor
		}
		i.tabs.list = append(i.tabs.list, e)
	}
	world := web.MainWorld
	if i.plan.Launch.Stealth {
		world = web.IsolatedWorld
	}
	i.tabs.setPage(e, page)
	e.feed, e.dialog = screencast.NewFeed(page), nil
	i.publish(msg.Event{Type: msg.EventTabOpened, TabID: e.id})
	i.followPopup(e)
	e.actor = i.self.Spawn(kit.Spec{
		Name:    "tab-" + strconv.Itoa(e.id),
		Produce: tab.New(tab.Page{Page: page, ID: e.id, World: world, Headless: i.plan.Launch.Headless, Agent: agent.New(page, i.run.generation, i.run.lease.DownloadDir)}),
		Gone:    errDisconnected,
	})
	if lastURL != "" {
		actor, life := e.actor, i.run.life
		go func() { _, _ = kit.Ask[any](life, actor, 0, msg.Browse{URL: msg.Address(lastURL)}) }()
	}
	if i.tabs.open() > i.config.MaxTabs {
		i.self.Log().Warn("closing a page that is over the tab limit", "tab", e.id)
		i.discard(e, func() {})
	}
}

// openPagesFor opens a blank page for each tab that is to be revived.
func openPagesFor(ctx context.Context, session driver.Session, lost []*entry) (map[driver.Page]*entry, error) {
	revived := map[driver.Page]*entry{}
	for _, e := range lost {
		page, err := session.NewPage(ctx)
		if err != nil {
			return nil, err
		}
		revived[page] = e
	}
	return revived, nil
}

// tabActorStopped counts a tab whose actor is out of restarts as crashed.
func (i *instance) tabActorStopped(stopped kit.ChildStopped) {
	if at := slices.IndexFunc(i.tabs.list, func(e *entry) bool { return e.actor == stopped.Child }); at >= 0 {
		i.tabs.list[at].crashed = true
	}
}

func (i *instance) recordVisit(e *entry, event driver.Navigated) record.Visit {
	e.visit = record.NewID()
	visit := record.Visit{
		ID: e.visit, URL: shownURL(event.URL), TabID: e.id, BrowserID: i.id,
		HTTPStatus: nilIfZero(event.HTTPStatus), Error: nilIfZero(redact.Text(event.Failure)), Source: record.SourcePage,
	}
	if visit.RequestedURL = visit.URL; event.RequestedURL != event.URL {
		visit.RequestedURL = shownURL(event.RequestedURL)
	}
	// A move within a document keeps its title. A page that has moved on since has another's.
	if now := e.state(); now.URL == event.URL {
		visit.Title = shownText(now.Title)
	}
	if event.ByDriver {
		visit.Source = record.SourceAPI
	}
	i.neighbours.History.Tell(msg.RecordVisit{Visit: visit})
	return visit
}

func (i *instance) retitleVisit(e *entry, title string) {
	if e.visit != 0 {
		i.neighbours.History.Tell(msg.RetitleVisit{ID: e.visit, Title: title})
	}
}

func nilIfZero[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}
