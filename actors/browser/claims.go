package browser

import (
	"cmp"
	"time"

	"github.com/troupe-project/troupe/actors/kit"
	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/internal/fault"
)

// claim is the name and the owner of a tab.
type claim struct {
	msg.Claim
	// calls counts the owner's unanswered calls, during which the claim cannot run out.
	calls int
	// temporary says that the tabs opened for it are closed once they have long gone unused.
	temporary bool
	// navigatedAt is when one of those tabs last did, which a person at a window may have caused.
	navigatedAt time.Time
}

// end is when the claim runs out: with its estimate, unless there is none or
// the owner has worked on past it.
func (c *claim) end() time.Time {
	if c.NeededUntil.After(c.LastUsedAt) {
		return c.NeededUntil
	}
	return c.LastUsedAt.Add(msg.ClaimSilence)
}

func (c *claim) held() bool { return c != nil && (c.calls > 0 || time.Now().Before(c.end())) }

func (c *claim) forsaken(maxIdle time.Duration) bool {
	return c != nil && c.temporary && c.calls == 0 && time.Now().After(c.NeededUntil) &&
		min(time.Since(c.LastUsedAt), time.Since(c.navigatedAt)) >= maxIdle
}

func (c *claim) describe() *msg.Claim {
	if c == nil {
		return nil
	}
	described := c.Claim
	described.Held = c.held()
	return &described
}

// check refuses anyone but the owner while the claim is held.
func (c *claim) check(who string) error {
	if !c.held() || c.Who == who {
		return nil
	}
	left := max(time.Until(c.end()), time.Second).Round(time.Second)
	return fault.TabClaimed.New("tab %q is held by %s for %s more; open a tab of your own", c.Name, cmp.Or(c.Who, "a caller without a name"), left).
		With("claim", c.describe())
}

func (t *tabs) named(name string) *entry {
	return t.first(func(e *entry) bool { return e.claim != nil && e.claim.Name == name && !e.closing })
}

func (t *tabs) findNamed(choice msg.OnTab) (*entry, error) {
	e := t.named(choice.Tab)
	switch {
	case e == nil:
		return nil, fault.TabNotFound.New("no tab is named %q; open it with /tab/open, or choose one from /tabs", choice.Tab).
			With("tab", choice.Tab).With("tabs", t.describe())
	case choice.TabID != 0 && choice.TabID != e.id:
		return nil, fault.Invalid("tab", "names tab %d, but tabId is %d; give one or the other", e.id, choice.TabID)
	}
	return e, nil
}

// choose is find for a call that will use the tab. A caller that points at a
// claimed tab without saying who it is knows whose page that is, and is let in;
// one that would only land on it, as the active tab, is not.
func (i *instance) choose(call *kit.Call, choice msg.OnTab) (*entry, error) {
	e, err := i.tabs.find(choice)
	if e == nil {
		return nil, err
	}
	if e.claim == nil {
		// Somebody else has a use for it.
		e.openedFor = nil
		return e, nil
	}
	c := e.claim
	if choice.Who != "" || !choice.Points() {
		if err := c.check(choice.Who); err != nil {
			return nil, err
		}
		if choice.Who != c.Who {
			c.Who, c.Purpose, c.NeededUntil, c.temporary = choice.Who, "", time.Time{}, false
		}
	}
	c.calls++
	c.LastUsedAt, c.LastActivity = time.Now().UTC(), choice.Activity
	i.self.WhenAnswered(call, func() {
		c.calls--
		c.LastUsedAt = time.Now().UTC()
	})
	return e, nil
}

// claimTab gives a name to the tab that has it, the tab that is asked for, or a new one.
func (i *instance) claimTab(call *kit.Call, request msg.OpenTab) {
	switch e, err := i.tabToClaim(request); {
	case err != nil:
		call.Fail(err)
	case e != nil:
		i.grant(call, request, e)
	default:
		i.openTab(call, func(fresh *entry) {
			// Another caller may have taken the name, or this very tab, while it opened.
			if rival := i.tabs.named(request.Name); fresh.claim != nil {
				i.claimTab(call, request)
			} else if rival != nil && rival.usable() {
				i.discard(fresh, func() { i.route(call) })
			} else {
				i.grant(call, request, fresh)
			}
		})
	}
}

// tabToClaim is nil if a tab must be opened.
func (i *instance) tabToClaim(request msg.OpenTab) (*entry, error) {
	holder := i.tabs.named(request.Name)
	if holder != nil {
		if err := holder.claim.check(request.Who); err != nil {
			return nil, err
		}
	}
	switch open := i.tabs.where((*entry).inBrowser); {
	case request.TabID != 0:
		e, err := i.tabs.find(msg.OnTab{TabID: request.TabID})
		if err == nil && e != holder && e.claim.held() {
			err = cmp.Or(e.claim.check(request.Who), error(fault.Invalid("tabId", "names the tab %q; address it by that name", e.claim.Name)))
		}
		return e, err
	case holder != nil && holder.usable():
		return holder, nil
	case len(open) == 1 && i.run.opening == 0 && open[0].untouched():
		return open[0], nil
	}
	return nil, nil
}

// untouched reports whether this is a blank tab that nobody has wanted, like a browser's first.
func (e *entry) untouched() bool {
	return e.usable() && e.claim == nil && e.activated == 0 && e.opener == nil && e.state().URL == "about:blank"
}

func (i *instance) grant(call *kit.Call, request msg.OpenTab, e *entry) {
	now := time.Now().UTC()
	c := &claim{Claim: msg.Claim{Name: request.Name, Who: request.Who, OpenedAt: now}}
	if holder := i.tabs.named(request.Name); holder != nil {
		if holder.claim.Who == request.Who {
			c = holder.claim
		}
		holder.claim = nil
		if holder.orphaned && holder != e {
			i.tabs.remove(holder)
		} else if holder.crashed && holder != e {
			i.discard(holder, func() {})
		}
	}
	c.Purpose, c.LastUsedAt = cmp.Or(request.Purpose, c.Purpose), now
	if request.Needs != "" {
		c.NeededUntil = now.Add(request.Estimate())
	}
	c.temporary = c.temporary || request.Temporary
	if e.untouched() {
		e.openedFor = c
	} else if e.openedFor != c {
		e.openedFor = nil
	}
	e.claim = c
	i.bringForward(e, msg.Browse{})
	call.Reply(e.describe(i.tabs.active()))
}

// closeNamedTab lets an owner give up even the browser's last tab: a blank one takes its place.
func (i *instance) closeNamedTab(call *kit.Call, choice msg.OnTab) {
	if e := i.tabs.named(choice.Tab); e != nil && e.inBrowser() && i.tabs.open() == 1 {
		if _, err := i.choose(call, choice); err != nil {
			call.Fail(err)
			return
		}
		i.openTab(call, func(*entry) { i.closeTab(call, choice) })
		return
	}
	i.closeTab(call, choice)
}

// closeForsakenTabs gives a temporary tab in a busy browser the life that it would have in one of its own.
func (i *instance) closeForsakenTabs() {
	for _, e := range i.tabs.where((*entry).inBrowser) {
		if e.openedFor.forsaken(i.config.MaxIdle) && !i.inPersonsHands(e) && i.tabs.open() > 1 {
			i.discard(e, func() {})
		}
	}
}
