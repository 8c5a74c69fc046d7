package browser

import (
	"sync"
	"time"

	"github.com/troupe-project/troupe/actors/kit"
	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/redact"
)

// closePatience is how long a tab that is closing stays listed. A frozen browser
// will close it on waking, or be replaced.
const closePatience = 2 * time.Second

// onTab runs a call on the tab that it chose.
func (i *instance) onTab(call *kit.Call, choice msg.OnTab) {
	run := func(e *entry) {
		i.askTab(call, e, func(answer any, err error) {
			if done, ok := answer.(*msg.Done); ok && err == nil {
				i.answerWithEffects(call, e, done, time.Now().Add(effectsPatience))
			} else {
				call.Settle(answer, err)
			}
		})
	}
	switch e, err := i.choose(call, choice); {
	case err != nil:
		call.Fail(err)
	case e == nil:
		i.openTab(call, run)
	default:
		run(e)
	}
}

// askTab has a tab carry out a call. The answer comes back through this actor's
// mailbox, behind the events that the call caused, so the caller's next request
// finds them in the tab list, the logs and history.
func (i *instance) askTab(call *kit.Call, e *entry, then func(answer any, err error)) {
	if e.crashed {
		then(nil, fault.PageCrashed.New("the page of tab %d has crashed; close it with /tab/close and open a new tab", e.id).With("tabId", e.id))
		return
	}
	actor := e.actor
	kit.Beside(i.self, func() (any, error) { return kit.Ask[any](call.Ctx, actor, call.ID, call.Request) }, then)
}

// openTab opens a blank tab for a call, and hands it to then, or fails the call.
func (i *instance) openTab(call *kit.Call, then func(*entry)) {
	run := i.run
	if i.tabs.open()+run.opening >= i.config.MaxTabs {
		call.Fail(fault.TabLimit.New("the instance has its limit of %d tabs; close one, reuse one with tabId, or raise --max-tabs", i.config.MaxTabs))
		return
	}
	run.opening++
	// Under the run's life, because a page whose caller has left must still be known, to be closed.
	kit.Beside(i.self, func() (driver.Page, error) { return run.lease.Session.NewPage(run.life) }, func(page driver.Page, err error) {
		run.opening--
		switch e := i.tabs.of(page); {
		case err != nil && run.life.Err() == nil:
			call.Fail(err)
		case e == nil || !e.inBrowser():
			call.Fail(errDisconnected)
		case call.Ctx.Err() != nil:
			i.discard(e, func() { call.Fail(call.Ctx.Err()) })
		default:
			then(e)
		}
	})
}

// discard closes a tab that nobody wants, and then calls done.
func (i *instance) discard(e *entry, done func()) {
	e.closing = true
	closed := sync.OnceFunc(func() {
		i.tabClosed(e)
		done()
	})
	page, life, cancel := e.page, i.run.life, i.self.After(closePatience, closed)
	kit.Beside(i.self, func() (any, error) { return nil, page.Close(life) }, func(any, error) {
		cancel()
		closed()
	})
}

func (i *instance) browse(call *kit.Call, request msg.Browse) {
	if request.Points() {
		if e, err := i.choose(call, request.OnTab); err != nil {
			call.Fail(err)
		} else {
			i.browseIn(call, e, false)
		}
		return
	}
	if e := i.tabAlreadyAt(request); e != nil {
		i.bringForward(e, request)
		state := e.state()
		call.Reply(msg.Navigation{
			TabID: e.id, URL: redact.URL(state.URL), RequestedURL: redact.URL(string(request.URL)), Title: redact.Text(state.Title), Reused: true,
		})
		return
	}
	i.openTab(call, func(e *entry) { i.browseIn(call, e, true) })
}

func (i *instance) tabAlreadyAt(request msg.Browse) *entry {
	if !request.OnlyIfNotExists {
		return nil
	}
	withQuery := !request.IgnoreGetParameters
	wanted := request.URL.Canonical(withQuery)
	return i.tabs.first(func(e *entry) bool {
		return e.usable() && e.claim.check(request.Who) == nil && msg.Address(e.state().URL).Canonical(withQuery) == wanted
	})
}

// browseIn loads the URL. A tab that was created for it is closed again if the
// load fails, but not if it only ran out of time: part of the page may be there.
func (i *instance) browseIn(call *kit.Call, e *entry, created bool) {
	i.askTab(call, e, func(answer any, err error) {
		if navigation, ok := answer.(*msg.Navigation); ok && err == nil {
			navigation.Created, navigation.Reused = created, !created
			i.bringForward(e, call.Request.(msg.Browse))
		}
		if err != nil && created && e.inBrowser() && !fault.Timeout.Is(err) {
			i.discard(e, func() { call.Fail(err) })
			return
		}
		call.Settle(answer, err)
	})
}

func (i *instance) bringForward(e *entry, request msg.Browse) {
	if !msg.Or(request.Active, true) || i.tabs.active() == e {
		return
	}
	i.tabs.activate(e)
	if !i.plan.Launch.Headless {
		page, life := e.page, i.run.life
		go func() { _ = page.Activate(life) }()
	}
}

func (i *instance) closeTab(call *kit.Call, choice msg.OnTab) {
	e, err := i.choose(call, choice)
	closed := func() { call.Reply(msg.TabClosed{Closed: e.id, Remaining: len(i.tabs.list)}) }
	switch {
	case err != nil:
		call.Fail(err)
	case e != nil && e.orphaned:
		i.tabs.remove(e)
		closed()
	case e == nil || (!e.closing && i.tabs.open() == 1):
		call.Fail(fault.Invalid("tabId", "names the last open tab, which cannot be closed; open another first, or /stop the instance"))
	default:
		i.discard(e, closed)
	}
}
