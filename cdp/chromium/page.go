package chromium

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"

	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/cdp/pagestate"
	"github.com/troupe-project/troupe/cdp/wire"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/web"
)

// page is a tab.
type page struct {
	session *session
	// id names both the target and its top frame.
	id    string
	wire  *wire.Session
	state *pagestate.Tracker
	// errand marks a page that the driver uses itself, and nobody hears of.
	errand atomic.Bool
	// setup holds the replies to the commands that made the page ready.
	setup []*wire.Pending
	// closed is closed once the observer has heard so.
	closed chan struct{}
	// drawing is held while a screenshot, PDF or resize changes the page's size.
	drawing chan struct{}

	frames     *frameTree
	console    consoleQueue
	allowFiles atomic.Bool
	viewport   atomic.Pointer[web.Viewport]
	// watched is one more than the number of the document whose title is watched.
	watched atomic.Int64
	// intents counts the top navigations that have been asked for or begun.
	intents atomic.Int64

	// These belong to the read loop.
	requests map[string]*request
	// incoming is the request for the next top document.
	incoming documentRequest
	// latestLoader names the top navigation that began last.
	latestLoader string
	// untyped holds the answers to paused requests whose type is not known yet.
	untyped map[string]func(resourceType string)
	// leaving is set while the last dialog was a beforeunload.
	leaving bool

	mu sync.Mutex
	// helpers are the page's frames in other processes, and its workers.
	helpers map[*wire.Session]struct{}

	// These are guarded by the session's audience. Opening is nil once it has
	// been sent, and silent is set once PageClosed has.
	opening *driver.PageOpened
	silent  bool
}

func newPage(s *session, target attachment) *page {
	p := &page{
		session:  s,
		id:       target.id,
		wire:     target.wire,
		state:    pagestate.New(),
		untyped:  map[string]func(string){},
		opening:  &driver.PageOpened{},
		closed:   make(chan struct{}),
		drawing:  make(chan struct{}, 1),
		requests: map[string]*request{},
		helpers:  map[*wire.Session]struct{}{},
	}
	p.frames = newFrameTree(p)
	p.viewport.Store(s.currentViewport())
	return p
}

// emulateFocus has the page behave as if it were in front.
func (p *page) emulateFocus(enabled bool) *wire.Pending {
	return p.wire.Send("Emulation.setFocusEmulationEnabled", object{"enabled": enabled})
}

// start sends a new page its settings, all at once, and lets it run.
func (p *page) start(target attachment) {
	p.listen(p.wire)
	p.setup = append(p.session.configure(target),
		p.wire.Send("Page.setLifecycleEventsEnabled", object{"enabled": true}),
		p.emulateFocus(true))
	if viewport := p.viewport.Load(); viewport != nil {
		p.setup = append(p.setup, p.emulateViewport(viewport))
	}
	p.catchUp(target)
	p.setup = append(p.setup, target.resume())
}

// adopt takes in a frame that has its own process, or a worker.
func (p *page) adopt(parent *wire.Session, target attachment) {
	if target.kind != "iframe" && target.kind != "worker" {
		target.dismiss(parent)
		return
	}
	p.mu.Lock()
	p.helpers[target.wire] = struct{}{}
	p.mu.Unlock()
	if target.kind == "iframe" {
		p.frames.host(target.id, target.wire)
	}
	p.listen(target.wire)
	p.session.configure(target)
	target.resume()
}

// sessions returns the page's own session, then those of its live helpers.
func (p *page) sessions() []*wire.Session {
	p.mu.Lock()
	defer p.mu.Unlock()
	live := []*wire.Session{p.wire}
	for helper := range p.helpers {
		if helper.Err() == nil {
			live = append(live, helper)
		} else {
			delete(p.helpers, helper)
		}
	}
	return live
}

func (p *page) listen(from *wire.Session) {
	from.Listen(func(method string, params []byte) {
		switch domain, _, _ := strings.Cut(method, "."); domain {
		case "Network":
			p.networkEvent(method, params)
		case "Page":
			p.pageEvent(method, gjson.ParseBytes(params))
		case "Runtime", "Console", "Log":
			p.consoleEvent(from, method, gjson.ParseBytes(params))
		default:
			p.targetEvent(from, method, params)
		}
	})
}

func (p *page) targetEvent(from *wire.Session, method string, params []byte) {
	switch method {
	case "Target.attachedToTarget":
		p.adopt(from, p.session.process.attachment(params))
	case "Target.detachedFromTarget":
		p.sessions()
	case "Fetch.requestPaused":
		if p.errand.Load() {
			serveEmptyPage(from, gjson.ParseBytes(params))
		} else {
			p.judge(from, gjson.ParseBytes(params))
		}
	case "Inspector.targetCrashed":
		if from == p.wire && p.state.End(pagestate.ErrCrashed) {
			p.emit(driver.PageCrashed{})
		}
	}
}

// announce sends PageOpened, unless that has been done.
func (p *page) announce() { p.emit(nil) }

// emit tells the observer, between the page's PageOpened and its PageClosed.
func (p *page) emit(event driver.Event) {
	p.session.audience.Address(func(observe driver.Observer) {
		if p.errand.Load() || p.silent {
			return
		}
		if p.opening != nil {
			observe(p, *p.opening)
			p.opening = nil
		}
		if event != nil {
			_, p.silent = event.(driver.PageClosed)
			observe(p, event)
		}
	})
}

// call sends the page a command, and waits for its reply.
func (p *page) call(ctx context.Context, method string, params, result any) error {
	const patience, pause = 3 * time.Second, 5 * time.Millisecond
	var firstRefused time.Time
	for {
		err := p.callOn(ctx, p.wire, method, params, result)
		if words, _ := refusal(err); !slices.Contains(passingRefusals, words) {
			return err
		}
		if firstRefused = cmp.Or(firstRefused, time.Now()); time.Since(firstRefused) > patience {
			return err
		}
		time.Sleep(pause)
	}
}

// passingRefusals are heard for a moment around a commit, of commands that did nothing.
var passingRefusals = []string{"Not attached to an active page", "Unable to capture screenshot"}

// callOn is call for any of the page's sessions.
func (p *page) callOn(ctx context.Context, to *wire.Session, method string, params, result any) error {
	if err := p.state.Usable(ctx); err != nil {
		return err
	}
	return p.state.Reply(ctx, to.Send(method, params), result)
}

func (p *page) State() (driver.State, <-chan struct{}) { return p.state.State() }

func (p *page) AnswerDialog(ctx context.Context, accept bool, promptText string) error {
	err := p.call(ctx, "Page.handleJavaScriptDialog", object{"accept": accept, "promptText": promptText}, nil)
	if _, refused := refusal(err); refused {
		return fault.NotFound.New("the tab shows no dialog; it may have been answered already")
	}
	return err
}

func (p *page) Activate(ctx context.Context) error {
	return p.session.process.call(ctx, "Target.activateTarget", object{"targetId": p.id}, nil)
}

func (p *page) Close(ctx context.Context) error {
	root := p.session.process.root
	root.Send("Target.closeTarget", object{"targetId": p.id})
	select {
	case <-p.closed:
		return nil
	case <-root.Done():
		return pagestate.ErrClosed
	case <-ctx.Done():
		return ctx.Err()
	}
}
