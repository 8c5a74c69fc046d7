// Package firefox drives Firefox over WebDriver BiDi.
//
// A process has one session, and a page is a window's one tab: Firefox hides
// and throttles tabs that are behind another. Events are handled on the socket's
// read loop, which never waits. Callers' goroutines do the waiting.
package firefox

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/cdp/pagestate"
	"github.com/troupe-project/troupe/cdp/program"
	"github.com/troupe-project/troupe/cdp/proxy"
	"github.com/troupe-project/troupe/cdp/wire"
)

// object is a JSON object in a command.
type object = map[string]any

// process is a running Firefox.
type process struct {
	program   *program.Program
	root      *wire.Session
	launch    driver.Launch
	route     proxy.Route
	info      driver.Info
	userAgent string

	// These belong to the read loop.
	downloads []*download
	// firstTab is the one that Firefox opens by itself. It is set before Launch returns.
	firstTab string

	// session is nil until Attach.
	session atomic.Pointer[session]

	mu    sync.Mutex
	pages map[string]*page // by the browsing context of each of their frames
}

func newProcess(launch driver.Launch, route proxy.Route) *process {
	return &process{launch: launch, route: route, pages: map[string]*page{}}
}

func (p *process) Info() driver.Info { return p.info }

func (p *process) Ping(ctx context.Context) error {
	return p.call(ctx, "browser.getUserContexts", object{}, nil)
}

func (p *process) Wait() error { return p.program.Wait() }

func (p *process) Close(ctx context.Context) {
	defer context.AfterFunc(ctx, p.program.Kill)()
	if session := p.session.Load(); session != nil {
		session.audience.Set(nil)
		session.visited.Save(p.launch.ProfileDir)
	}
	p.root.Send("browser.close", object{})
	_ = p.Wait()
}

func (p *process) call(ctx context.Context, method string, params object, result any) error {
	return pagestate.Translate(p.root.Call(ctx, method, params, result))
}

func (p *process) endWithSocket() {
	<-p.root.Done()
	p.route.Close()
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, page := range p.pages {
		page.state.End(pagestate.ErrClosed)
	}
}

// pageShowing returns the page that has a frame, or nil.
func (p *process) pageShowing(frameID string) *page {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.pages[frameID]
}
