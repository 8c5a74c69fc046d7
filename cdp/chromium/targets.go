package chromium

import (
	"strings"

	"github.com/tidwall/gjson"

	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/cdp/pagestate"
	"github.com/troupe-project/troupe/cdp/wire"
)

// autoAttach has the browser hold each new target until it is resumed.
var autoAttach = object{"autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true}

// attachment is a target that the browser has just handed over.
type attachment struct {
	wire    *wire.Session
	id      string
	kind    string
	url     string
	context string
	opener  string
	// held is false for a target that was running already.
	held bool
}

func (p *Process) attachment(params []byte) attachment {
	event := gjson.ParseBytes(params)
	info := event.Get("targetInfo")
	return attachment{
		wire:    p.Conn().Session(event.Get("sessionId").Str),
		id:      info.Get("targetId").Str,
		kind:    info.Get("type").Str,
		url:     info.Get("url").Str,
		context: info.Get("browserContextId").Str,
		opener:  info.Get("openerId").Str,
		held:    event.Get("waitingForDebugger").Bool(),
	}
}

func (a attachment) resume() *wire.Pending {
	return a.wire.Send("Runtime.runIfWaitingForDebugger", nil)
}

// dismiss lets a target run, and leaves it. An attached service worker is never stopped.
func (a attachment) dismiss(parent *wire.Session) {
	a.resume()
	parent.Send("Target.detachFromTarget", object{"sessionId": a.wire.ID()})
}

// handle takes the events of the browser itself.
func (p *Process) handle(method string, params []byte) {
	switch method {
	case "Target.attachedToTarget":
		p.attached(p.attachment(params))
	case "Target.detachedFromTarget":
		p.detached(gjson.ParseBytes(params))
	case "Fetch.requestPaused":
		p.fileRequested(gjson.ParseBytes(params))
	case "Browser.downloadWillBegin":
		p.downloadBegan(gjson.ParseBytes(params))
	case "Browser.downloadProgress":
		p.downloadProgressed(gjson.ParseBytes(params))
	}
}

func (p *Process) attached(target attachment) {
	session := p.sessionOf(target.context)
	switch {
	case target.kind == "browser":
		// A relayed client's own session.
	case target.kind == "page" && !strings.HasPrefix(target.url, "devtools:"):
		if p.page(target.id) == nil {
			p.pageAttached(session, target)
		}
	case target.kind == "service_worker", target.kind == "shared_worker":
		session.adoptSharedWorker(target)
	default:
		target.dismiss(p.root)
	}
}

func (p *Process) pageAttached(session *session, target attachment) {
	page := newPage(session, target)
	page.start(target)
	p.mu.Lock()
	if opener := p.pages[target.opener]; opener != nil {
		page.opening.Opener = opener
		go opener.thawFramesAfter(page)
	}
	p.pages[target.id] = page
	p.mu.Unlock()
	if target.opener != "" || session.errandsOpening.Load() == 0 {
		page.announce()
	}
}

func (p *Process) detached(event gjson.Result) {
	page := p.page(event.Get("targetId").Str)
	if page == nil || page.wire.ID() != event.Get("sessionId").Str {
		return
	}
	p.mu.Lock()
	delete(p.pages, page.id)
	p.mu.Unlock()
	page.state.End(pagestate.ErrClosed)
	if !p.closing.Load() {
		page.emit(driver.PageClosed{})
	}
	page.session.reassertClock()
	close(page.closed)
}

func (p *Process) sessionOf(context string) *session {
	p.mu.Lock()
	defer p.mu.Unlock()
	if session := p.isolated[context]; session != nil {
		return session
	}
	return p.own
}

func (p *Process) page(id string) *page {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.pages[id]
}

// pagesOf returns a session's pages, or with nil every page.
func (p *Process) pagesOf(session *session) []*page {
	p.mu.Lock()
	defer p.mu.Unlock()
	var pages []*page
	for _, page := range p.pages {
		if session == nil || page.session == session {
			pages = append(pages, page)
		}
	}
	return pages
}

// pageShowing returns the page that holds a frame, or nil.
func (p *Process) pageShowing(frameID string) *page {
	if page := p.page(frameID); page != nil {
		return page
	}
	for _, page := range p.pagesOf(nil) {
		if page.frames.has(frameID) {
			return page
		}
	}
	return nil
}

// thawFramesAfter works around a fault of Chromium's. Holding a popup pauses its
// opener, and a frame that commits in that time never loads, until the end of another pause.
func (p *page) thawFramesAfter(popup *page) {
	<-popup.setup[len(popup.setup)-1].Done()
	if p.frames.count() > 1 {
		p.wire.Send("Page.waitForDebugger", nil)
		p.wire.Send("Runtime.runIfWaitingForDebugger", nil)
	}
}
