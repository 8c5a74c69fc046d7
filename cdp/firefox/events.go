package firefox

import (
	"strings"

	"github.com/tidwall/gjson"

	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/cdp/pagestate"
	"github.com/troupe-project/troupe/cdp/wire"
	"github.com/troupe-project/troupe/internal/web"
)

// Firefox keeps response bodies only for those who hear of network.responseCompleted.
var subscriptions = []string{"browsingContext", "input", "log", "network", "script.message"}

func (p *process) handle(method string, params []byte) {
	if method == "network.responseCompleted" {
		return
	}
	event := gjson.ParseBytes(params)
	frameID := event.Get("context").Str
	if frameID == "" {
		frameID = event.Get("source.context").Str
	}
	page := p.pageShowing(frameID)
	switch {
	case method == "browsingContext.contextCreated":
		p.contextCreated(event)
	case method == "browsingContext.downloadEnd":
		p.downloadEnded(event)
	case strings.HasPrefix(method, "network."):
		p.release(page, method, event)
		if page != nil {
			page.networkEvent(method, frameID, event)
		}
	case page != nil:
		page.handle(method, frameID, event)
	}
}

func (p *process) contextCreated(event gjson.Result) {
	id, parentID := wire.Text(event, "context"), event.Get("parent").Str
	p.mu.Lock()
	session, parent, opener := p.session.Load(), p.pages[parentID], p.pages[event.Get("originalOpener").Str]
	p.mu.Unlock()
	switch {
	case parent != nil:
		parent.addFrame(id)
	case parentID != "", event.Get("userContext").Str != ownContext:
	case session != nil:
		session.adopt(id, opener)
	case p.firstTab == "":
		p.firstTab = id
	}
}

// handle takes the events of any of the page's frames.
func (p *page) handle(method, frameID string, event gjson.Result) {
	switch method {
	case "log.entryAdded":
		p.emit(logged(event))
	case "input.fileDialogOpened":
		p.fileDialogOpened(frameID, event)
	case "browsingContext.userPromptOpened":
		p.emit(driver.DialogOpened{Dialog: web.Dialog{Type: wire.Text(event, "type"), Message: wire.Text(event, "message")}})
	case "browsingContext.userPromptClosed":
		p.emit(driver.DialogClosed{})
	case "browsingContext.downloadWillBegin":
		p.downloadBegan(event)
	default:
		if frameID == p.id {
			p.topFrameEvent(method, event)
		} else {
			p.childFrameEvent(method, event)
		}
	}
}

func (p *page) childFrameEvent(method string, event gjson.Result) {
	switch method {
	case "browsingContext.contextDestroyed":
		p.removeFrames(event)
	case "browsingContext.navigationCommitted", "browsingContext.fragmentNavigated", "browsingContext.historyUpdated":
		p.session.visited.Note(event.Get("url").Str)
		// A step through history may move nothing but a frame.
		if state, _ := p.State(); !state.Navigating {
			p.state.Travel(func(j *pagestate.Journey) { j.Within = j.Within || j.To.Steps != 0 })
		}
	}
}
