package firefox

import (
	"context"
	"sync/atomic"

	"github.com/tidwall/gjson"

	"github.com/troupe-project/troupe/cdp/bidi"
	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/cdp/pagestate"
	"github.com/troupe-project/troupe/cdp/wire"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/web"
)

// page is a top browsing context.
type page struct {
	session *session
	root    *wire.Session
	id      string
	state   *pagestate.Tracker
	// errand marks a page that the driver uses itself, and nobody hears of.
	errand bool
	// setCookie is a header for the answers to an errand's requests.
	setCookie atomic.Pointer[string]
	// closed is closed once the observer has heard so.
	closed chan struct{}

	allowFiles atomic.Bool
	// barred is set while the page may be showing a local file that it must not.
	barred atomic.Bool
	// pressed is where the left button went down, until the pointer moves. Then a drag may have begun.
	pressed  atomic.Pointer[web.Point]
	dragging atomic.Bool
	// chooser hears of file choosers while ChooseFiles waits for one.
	chooser atomic.Pointer[chan fileInput]

	// These belong to the read loop.
	frames   map[string]struct{}
	requests map[string]*web.Exchange
	// incoming is the request for the next top document.
	incoming documentRequest
	// shown is the navigation that brought the top document.
	shown string
	// stopped is set once the top document will load no further.
	stopped bool
}

func newPage(s *session, id string, errand bool) *page {
	p := &page{
		session: s, root: s.process.root, id: id, state: pagestate.New(), errand: errand,
		closed: make(chan struct{}), frames: map[string]struct{}{}, requests: map[string]*web.Exchange{},
	}
	p.allowFiles.Store(s.process.launch.AllowFileURLs)
	return p
}

func (p *page) addFrame(id string) {
	process := p.session.process
	process.mu.Lock()
	defer process.mu.Unlock()
	process.pages[id], p.frames[id] = p, struct{}{}
}

func (p *page) removeFrame(id string) {
	process := p.session.process
	process.mu.Lock()
	defer process.mu.Unlock()
	delete(process.pages, id)
	delete(p.frames, id)
}

// removeFrames forgets a frame and those inside it.
func (p *page) removeFrames(tree gjson.Result) {
	p.removeFrame(tree.Get("context").Str)
	for _, child := range tree.Get("children").Array() {
		p.removeFrames(child)
	}
}

func (p *page) removeChildFrames() {
	for id := range p.frames {
		if id != p.id {
			p.removeFrame(id)
		}
	}
}

func (p *page) destroyed() {
	p.removeChildFrames()
	p.removeFrame(p.id)
	p.state.End(pagestate.ErrClosed)
	p.emit(driver.PageClosed{})
	close(p.closed)
}

func (p *page) crashed() {
	if p.state.End(pagestate.ErrCrashed) {
		p.emit(driver.PageCrashed{})
	}
}

func (p *page) emit(event driver.Event) {
	if !p.errand {
		p.session.audience.Emit(p, event)
	}
}

// call sends a command about the page, and waits for its reply no longer than the page lives.
func (p *page) call(ctx context.Context, method string, params object, result any) error {
	if err := p.state.Usable(ctx); err != nil {
		return err
	}
	return p.state.Reply(ctx, p.root.Send(method, params), result)
}

func (p *page) State() (driver.State, <-chan struct{}) { return p.state.State() }

func (p *page) AnswerDialog(ctx context.Context, accept bool, promptText string) error {
	err := p.call(ctx, "browsingContext.handleUserPrompt", object{"context": p.id, "accept": accept, "userText": promptText}, nil)
	if bidi.Is(err, bidi.NoSuchAlert) {
		return fault.NotFound.New("the tab shows no dialog; it may have been answered already")
	}
	return err
}

func (p *page) Activate(ctx context.Context) error {
	return p.call(ctx, "browsingContext.activate", object{"context": p.id}, nil)
}

func (p *page) Close(ctx context.Context) error {
	// Firefox answers, and leaves the tab open, if it is the last.
	var open struct{ Contexts []struct{ Context string } }
	process := p.session.process
	if err := process.call(ctx, "browsingContext.getTree", object{"maxDepth": 0}, &open); err != nil && ctx.Err() == nil {
		return err
	}
	if len(open.Contexts) == 1 && open.Contexts[0].Context == p.id {
		if _, err := p.session.NewPage(ctx); err != nil {
			return err
		}
	}
	p.root.Send("browsingContext.close", object{"context": p.id})
	select {
	case <-p.closed:
		return nil
	case <-p.root.Done():
		return pagestate.ErrClosed
	case <-ctx.Done():
		return ctx.Err()
	}
}
