package chromium

import (
	"cmp"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/cdp/pagestate"
	"github.com/troupe-project/troupe/cdp/wire"
	"github.com/troupe-project/troupe/internal/web"
)

// pageEvent takes the Page domain's events, from any of the page's frames.
func (p *page) pageEvent(method string, event gjson.Result) {
	switch method {
	case "Page.frameAttached":
		p.frames.child(event.Get("parentFrameId").Str, event.Get("frameId").Str)
	case "Page.frameDetached":
		// A frame that moves to another process is still there.
		if event.Get("reason").Str != "swap" {
			p.frames.remove(event.Get("frameId").Str)
		}
	case "Page.frameNavigated":
		p.frameNavigated(event.Get("frame"))
	case "Page.javascriptDialogOpening":
		p.leaving = event.Get("type").Str == "beforeunload"
		p.emit(driver.DialogOpened{Dialog: web.Dialog{Type: event.Get("type").Str, Message: event.Get("message").Str}})
	case "Page.javascriptDialogClosed":
		// A page that is kept from unloading says no more of its navigation.
		if p.leaving && !event.Get("result").Bool() {
			p.setNavigating(false)
			p.state.Travel(func(j *pagestate.Journey) { j.Stopped = true })
		}
		p.emit(driver.DialogClosed{})
	default:
		if event.Get("frameId").Str == p.id {
			p.topFrameEvent(method, event)
		}
	}
}

func (p *page) topFrameEvent(method string, event gjson.Result) {
	switch method {
	case "Page.frameRequestedNavigation":
		if event.Get("disposition").Str == "currentTab" {
			p.navigationRequested()
		}
	case "Page.frameStartedNavigating":
		p.latestLoader = wire.Text(event, "loaderId")
		p.intents.Add(1)
		if !strings.HasSuffix(event.Get("navigationType").Str, "ameDocument") {
			p.setNavigating(true)
		}
		p.state.Travel(func(j *pagestate.Journey) { j.Started = true })
	case "Page.navigatedWithinDocument":
		p.state.MoveWithin(event.Get("url").Str, p.emit)
	case "Page.lifecycleEvent":
		switch event.Get("name").Str {
		case "DOMContentLoaded":
			p.loaded(web.DOMContentLoaded)
		case "load":
			p.loaded(web.Loaded)
		}
	case "Page.frameStoppedLoading":
		// A load that was cut short fires no load event, and never will.
		p.state.Update(func(s *driver.State) { s.Load, s.Navigating = web.Loaded, false })
		p.state.Travel(func(j *pagestate.Journey) { j.Stopped = j.Started })
	}
}

// navigationRequested records a page's wish to navigate. Nothing is heard if the
// page then thinks better of it, so a wish that the browser has not taken up lapses.
func (p *page) navigationRequested() {
	p.setNavigating(true)
	intent := p.intents.Add(1)
	time.AfterFunc(time.Second, func() {
		p.state.Update(func(s *driver.State) { s.Navigating = s.Navigating && p.intents.Load() != intent })
	})
}

func (p *page) setNavigating(navigating bool) {
	p.state.Update(func(s *driver.State) { s.Navigating = navigating })
}

func (p *page) frameNavigated(frame gjson.Result) {
	f, origin := p.frames.child(frame.Get("parentId").Str, wire.Text(frame, "id")), wire.Text(frame, "securityOrigin")
	p.frames.renew(f, origin)
	// Frames of other sites, in other processes, have storage of their own that is not exported.
	if at, _ := f.locate(""); at.wire == p.wire && !p.errand.Load() {
		p.session.visited.Note(origin)
	}
	if f == p.frames.top {
		p.committed(frame)
	}
}

// committed records a new top document.
func (p *page) committed(frame gjson.Result) {
	loaderID := frame.Get("loaderId").Str
	url := cmp.Or(frame.Get("unreachableUrl").Str, frame.Get("url").Str+frame.Get("urlFragment").Str)
	navigated := driver.Navigated{URL: url, RequestedURL: url}
	if request := p.incoming; request.loaderID == loaderID {
		navigated.RequestedURL, navigated.HTTPStatus = request.url, request.status
		// An error status with no body is the site's answer, though the browser shows its own page.
		if request.status == 0 {
			navigated.Failure = request.failure
		}
	}
	if frame.Get("unreachableUrl").Exists() && navigated.HTTPStatus == 0 {
		navigated.Failure = cmp.Or(navigated.Failure, "net::ERR_FAILED")
	}
	p.forgetRequestsBefore(loaderID)

	before, _ := p.state.State()
	firstBlank := before.Document == 0 && url == pagestate.Blank
	p.state.Commit(url)
	// The observer hears of the document before Navigate returns it.
	navigated.ByDriver = p.state.Expects()
	if !firstBlank {
		p.emit(navigated)
	}
	p.state.Travel(func(j *pagestate.Journey) {
		j.Loaders = append(j.Loaders, loaderID)
		if !firstBlank || j.To.URL == pagestate.Blank || j.To.URL == "" {
			j.Last = &navigated
		}
	})
}

// catchUp learns where a page is that had begun to load before it was attached.
func (p *page) catchUp(target attachment) {
	if target.url == "" || target.url == pagestate.Blank {
		return
	}
	p.wire.Forward("Page.getFrameTree", nil, func(result []byte, err error) {
		frame := gjson.GetBytes(result, "frameTree.frame")
		if state, _ := p.state.State(); err == nil && state.Document == 0 && len(frame.Get("url").Str) > 1 {
			p.frameNavigated(frame)
			// Enabling these again repeats those that have passed.
			p.wire.Send("Page.setLifecycleEventsEnabled", object{"enabled": true})
		}
	})
}
