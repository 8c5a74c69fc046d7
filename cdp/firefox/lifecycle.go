package firefox

import (
	"cmp"
	_ "embed"
	"net/url"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/troupe-project/troupe/cdp/bidi"
	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/cdp/pagestate"
	"github.com/troupe-project/troupe/cdp/wire"
	"github.com/troupe-project/troupe/internal/web"
)

//go:embed watch.js
var watchFunction string

var watchArguments = []object{{"type": "channel", "value": object{"channel": "watch"}}}

func (p *process) watchDocuments() *wire.Pending {
	return p.root.Send("script.addPreloadScript", object{"functionDeclaration": watchFunction, "arguments": watchArguments, "sandbox": libraryWorld})
}

// watchDocument is for a popup's first documents, which preload scripts can miss.
func (p *page) watchDocument() {
	p.root.Send("script.callFunction", object{
		"functionDeclaration": watchFunction, "arguments": watchArguments, "target": p.top().target(libraryWorld), "awaitPromise": false,
	})
}

func (p *page) topFrameEvent(method string, event gjson.Result) {
	switch method {
	case "browsingContext.contextDestroyed":
		p.destroyed()
	case "browsingContext.navigationStarted":
		p.incoming = documentRequest{navigation: wire.Text(event, "navigation"), url: wire.Text(event, "url")}
		p.guardFiles(p.incoming.url)
		p.setNavigating(!forAnotherProgram(p.incoming.url))
	case "browsingContext.navigationFailed":
		if event.Get("navigation").Str == p.incoming.navigation {
			p.setNavigating(false)
		}
	case "browsingContext.navigationCommitted":
		p.committed(wire.Text(event, "navigation"), wire.Text(event, "url"))
	case "browsingContext.fragmentNavigated", "browsingContext.historyUpdated":
		p.state.MoveWithin(wire.Text(event, "url"), p.emit)
	case "browsingContext.domContentLoaded":
		p.state.Reach(web.DOMContentLoaded)
	case "browsingContext.load":
		p.state.Reach(web.Loaded)
	case "script.message":
		p.watched(gjson.Parse(event.Get("data.value").Str))
	}
}

var ownScheme = regexp.MustCompile(`^(https?|about|blob|data|file):`)

// forAnotherProgram picks out links such as mailto:, whose navigation Firefox never ends.
func forAnotherProgram(address string) bool { return address != "" && !ownScheme.MatchString(address) }

func (p *page) setNavigating(navigating bool) {
	p.state.Update(func(s *driver.State) { s.Navigating = navigating })
	p.settle()
}

// settle counts a stopped document as loaded, unless it was stopped to make way for another.
func (p *page) settle() {
	if state, _ := p.State(); p.stopped && !state.Navigating {
		p.state.Reach(web.Loaded)
	}
}

// watched takes a report from watch.js.
func (p *page) watched(news gjson.Result) {
	switch {
	case p.barred.Load() || p.state.Err() != nil:
	case news.Get("loaded").Bool():
		p.stopped = true
		p.settle()
	case news.Get("leaving").Bool():
		p.incoming = documentRequest{}
		p.setNavigating(true)
	case news.Get("url").Exists():
		p.state.MoveWithin(wire.Text(news, "url"), p.emit)
	default:
		title := wire.Text(news, "title")
		if p.state.Update(func(s *driver.State) { s.Title = title }) {
			p.emit(driver.Titled{Title: title})
		}
	}
}

// errorPage matches the pages that Firefox shows in place of one that failed.
var errorPage = regexp.MustCompile(`^about:(\w*error|blocked)\?`)

// committed records a new top document.
func (p *page) committed(navigation, address string) {
	failed := errorPage.MatchString(address)
	switch {
	case strings.HasPrefix(address, "about:tabcrashed"):
		p.crashed()
		return
	case navigation == p.shown && !failed:
		// Either document.open, or the blank page that a crash leaves in a hidden tab.
		p.checkForCrash()
		return
	}
	if p.shown == "" {
		p.watchDocument()
	}
	p.shown, p.stopped = navigation, false
	p.removeChildFrames()
	p.barred.Store(p.guardFiles(address))

	navigated := p.describeDocument(navigation, address, failed)
	p.state.Commit(navigated.URL)
	if failed {
		p.state.Reach(web.Loaded)
	} else if !p.errand {
		p.session.visited.Note(address)
	}
	// The observer hears of the document before Navigate returns it.
	navigated.ByDriver = p.state.Expects()
	p.emit(navigated)
	p.state.Travel(func(j *pagestate.Journey) { j.Last = &navigated })
}

func (p *page) describeDocument(navigation, address string, failed bool) driver.Navigated {
	var request documentRequest
	if p.incoming.navigation == navigation {
		request = p.incoming
	}
	navigated := driver.Navigated{URL: address, HTTPStatus: request.status}
	if failed {
		_, query, _ := strings.Cut(address, "?")
		about, _ := url.ParseQuery(query)
		navigated = driver.Navigated{URL: about.Get("u"), Failure: cmp.Or(request.failure, about.Get("e"), "NS_ERROR_FAILURE")}
	}
	navigated.RequestedURL = cmp.Or(request.url, navigated.URL)
	return navigated
}

// checkForCrash asks for a script, which a crashed tab refuses: Firefox has no event for a crash.
func (p *page) checkForCrash() {
	probe := `{"expression":"0","awaitPromise":false,"target":{"context":"` + p.id + `"}}`
	p.root.Forward("script.evaluate", []byte(probe), func(_ []byte, err error) {
		if bidi.Is(err, bidi.UnsupportedOperation) {
			p.crashed()
		}
	})
}

// localURL matches every way to show a local file.
var localURL = regexp.MustCompile(`(?i)^((view-source:|jar:)*file:|about:reader)`)

// guardFiles sends the page away from a local file, and reports whether address
// is one. Firefox keeps web pages from loading one, but not a person at its window.
func (p *page) guardFiles(address string) bool {
	if p.allowFiles.Load() || !localURL.MatchString(address) {
		return false
	}
	p.barred.Store(true)
	p.root.Send("browsingContext.navigate", object{"context": p.id, "url": pagestate.Blank})
	return true
}
