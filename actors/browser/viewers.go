package browser

import (
	"context"
	"slices"
	"time"

	"github.com/troupe-project/troupe/actors/kit"
	"github.com/troupe-project/troupe/actors/live"
	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/internal/fault"
)

const (
	maxViewers       = 64
	thumbnailQuality = 40
	thumbnailTimeout = 5 * time.Second
)

// viewer is what an instance knows of one live view.
type viewer struct {
	*live.Viewer
	// chosen are the tab that it has picked and, before it, those whose popups led
	// there. With none, it follows the active tab.
	chosen []*entry
	shown  *entry
}

func (i *instance) join(call *kit.Call, request live.Join) {
	if len(i.viewers) >= maxViewers {
		call.Fail(fault.Capacity.New("the instance has its limit of %d viewers; close one", maxViewers))
		return
	}
	v, self := &viewer{}, i.self
	v.Viewer = live.NewViewer(request, live.Instance{
		Life: self.Life(), Session: i.session.life,
		Ask: func(ctx context.Context, request any) (any, error) {
			return kit.Ask[any](ctx, self.Parent(), call.ID, request)
		},
		Choose: func(tabID int) { self.Do(func() { i.chooseFor(v, tabID) }) },
	})
	i.viewers = append(i.viewers, v)
	done := i.use()
	self.WhenDone(request.Stay, func() {
		i.viewers = slices.DeleteFunc(i.viewers, func(other *viewer) bool { return other == v })
		i.turn(v, nil)
		done()
	})
	i.showViewers()
	call.Reply(v.Viewer)
}

// chooseFor leaves the instance's active tab as it is, since callers rely on that.
func (i *instance) chooseFor(v *viewer, tabID int) {
	v.chosen = i.tabs.where(func(e *entry) bool { return e.id == tabID })
	i.showViewers()
}

// followPopup takes a person to the window that their page has opened, as a browser would.
func (i *instance) followPopup(popup *entry) {
	for _, v := range i.viewers {
		if len(v.chosen) > 0 && !v.Readonly && popup.opener != nil && v.shown == popup.opener {
			v.chosen = append(v.chosen, popup)
		}
	}
}

// showViewers tells each viewer how things stand.
func (i *instance) showViewers() {
	if len(i.viewers) == 0 || i.phase == phaseStopping {
		return
	}
	for _, v := range i.viewers {
		v.chosen = slices.DeleteFunc(v.chosen, func(e *entry) bool { return !e.inBrowser() || !slices.Contains(i.tabs.list, e) })
		if len(v.chosen) > 0 {
			i.turn(v, v.chosen[len(v.chosen)-1])
		} else {
			i.turn(v, i.tabs.active())
		}
		v.Show(i.sceneFor(v))
	}
}

func (i *instance) sceneFor(v *viewer) live.Scene {
	state := msg.LiveState{Target: msg.BrowserKind.Label(i.id), Running: i.phase == phaseRunning, Tabs: i.tabs.describe(), Following: len(v.chosen) == 0}
	scene := live.Scene{Generation: i.run.generation}
	for at, e := range i.tabs.list {
		withheld := v.Guest && (e.private || !live.ForGuests(state.Tabs[at].URL))
		if withheld {
			state.Tabs[at].URL, state.Tabs[at].Title = "", "Not shared"
			scene.Withheld = append(scene.Withheld, e.id)
		}
		if e == v.shown {
			state.TabID, state.Withheld = e.id, withheld
		}
		if e == v.shown && e.usable() && !withheld {
			scene.Page, scene.Feed, state.Dialog = e.page, e.feed, e.dialog
		}
	}
	scene.State = state
	return scene
}

// turn gives a viewer another tab. The dialogs of the one that it leaves are troupe's again.
func (i *instance) turn(v *viewer, to *entry) {
	from := v.shown
	v.shown = to
	if from != nil && from != to && from.inBrowser() && i.phase == phaseRunning {
		i.tellIfWatched(from)
	}
}

// inPersonsHands reports whether someone at a live view can answer the tab's dialogs.
func (i *instance) inPersonsHands(e *entry) bool {
	return slices.ContainsFunc(i.viewers, func(v *viewer) bool { return v.shown == e && !v.Readonly && !(v.Guest && e.private) })
}

func (i *instance) thumbnail(call *kit.Call) {
	e := i.tabs.active()
	if i.phase != phaseRunning || e == nil || e.crashed || e.dialog != nil {
		call.Fail(fault.NotFound.New("%s has no page that can be drawn now; try again later", msg.BrowserKind.Label(i.id)))
		return
	}
	page := e.page
	call.Go(func(ctx context.Context) (any, error) {
		ctx, cancel := context.WithTimeout(ctx, thumbnailTimeout)
		defer cancel()
		picture, err := page.Screenshot(ctx, driver.Shot{JPEG: true, Quality: thumbnailQuality})
		return msg.Content{Type: "image/jpeg", Bytes: picture}, err
	})
}
