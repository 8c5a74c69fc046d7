package chromium

import (
	"context"
	_ "embed"
	"encoding/json"
	"time"

	"github.com/tidwall/gjson"

	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/internal/web"
)

// The protocol has no event for a new title. The browser is asked when a document
// has loaded, which costs the page nothing; one that stays is then watched from inside.
const (
	// watchDelay is how long a document stays before it is watched.
	watchDelay = 250 * time.Millisecond
	// An animated title is heard once in each titleInterval, after a burst of titleBurst's worth.
	titleInterval = 200 * time.Millisecond
	titleBurst    = 2 * time.Second
)

//go:embed title.js
var nextTitleFunction string

var titleLibrary = &driver.Library{Name: "title", Source: "{next: " + nextTitleFunction + "}"}

// loaded records how far the top document has got, and looks at its title.
func (p *page) loaded(load web.LoadState) {
	p.state.Reach(load)
	state, _ := p.state.State()
	if state.Document == 0 || p.errand.Load() || p.titleIsWatched() {
		return
	}
	if load == web.DOMContentLoaded {
		time.AfterFunc(watchDelay, func() { p.watchTitle(state.Document) })
		return
	}
	if p.state.Travelling() {
		// Navigate asks as it arrives.
		return
	}
	p.wire.Forward("Page.getNavigationHistory", nil, func(history []byte, err error) {
		if err == nil {
			p.setTitle(state.Document, titleIn(history))
		}
	})
}

// readTitle asks the browser, which answers even when the page is too busy to.
// It refuses between two documents, which is no failure.
func (p *page) readTitle(ctx context.Context) error {
	state, _ := p.state.State()
	var history json.RawMessage
	err := p.call(ctx, "Page.getNavigationHistory", nil, &history)
	if err == nil {
		p.setTitle(state.Document, titleIn(history))
	} else if _, refused := refusal(err); refused {
		return nil
	}
	return err
}

func titleIn(history []byte) string {
	return gjson.GetBytes(history, "entries."+gjson.GetBytes(history, "currentIndex").Raw+".title").String()
}

func (p *page) titleIsWatched() bool {
	state, _ := p.state.State()
	return p.watched.Load() == int64(state.Document+1)
}

// watchTitle follows a document's title until the document goes, unless that is being done.
func (p *page) watchTitle(document int) {
	state, _ := p.state.State()
	if state.Document != document || p.watched.Swap(int64(document+1)) == int64(document+1) {
		return
	}
	var due time.Time
	for title := state.Title; state.Document == document; state, _ = p.state.State() {
		call := driver.Call{Library: titleLibrary, Function: "next", Argument: title}
		if p.frames.top.Call(context.Background(), call, &title) != nil {
			return
		}
		p.setTitle(document, title)
		if earliest := time.Now().Add(-titleBurst); due.Before(earliest) {
			due = earliest
		}
		due = due.Add(titleInterval)
		time.Sleep(time.Until(due))
	}
}

func (p *page) setTitle(document int, title string) {
	changed := p.state.Update(func(s *driver.State) {
		if s.Document == document {
			s.Title = title
		}
	})
	if changed {
		p.emit(driver.Titled{Title: title})
	}
}
