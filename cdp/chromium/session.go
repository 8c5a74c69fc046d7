package chromium

import (
	"context"
	"errors"
	"maps"
	"sync"
	"sync/atomic"

	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/cdp/origins"
	"github.com/troupe-project/troupe/cdp/pagestate"
	"github.com/troupe-project/troupe/cdp/proxy"
	"github.com/troupe-project/troupe/cdp/rules"
	"github.com/troupe-project/troupe/cdp/wire"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/web"
)

// session is a browser context.
type session struct {
	process *Process
	// contextID is empty for the profile's own context.
	contextID string
	settings  driver.Settings
	rules     *rules.Matcher
	route     proxy.Route
	visited   origins.Visited
	// offlineSockets is the browser's form of the rules for WebSockets.
	offlineSockets []object
	// agent is the user-agent override, or nil when the browser's own will do.
	agent    *agentOverride
	disposed atomic.Bool
	// errandsOpening counts the errands that have been asked for and are not known yet.
	errandsOpening atomic.Int32

	audience pagestate.Audience

	mu       sync.Mutex
	viewport *web.Viewport
}

func newSession(p *Process, contextID string, settings driver.Settings, route proxy.Route) *session {
	return &session{
		process:   p,
		contextID: contextID,
		settings:  settings,
		rules:     rules.New(settings.Rules),
		route:     route,
		agent:     p.agentFor(settings.Identity),
		viewport:  settings.Viewport,

		offlineSockets: socketConditions(settings.Rules),
	}
}

// Attach implements driver.Process.
func (p *Process) Attach(ctx context.Context, observe driver.Observer) (driver.Session, error) {
	if err := p.own.open(ctx, observe); err != nil {
		return nil, err
	}
	return p.own, nil
}

// Isolate implements driver.Isolator.
func (p *Process) Isolate(ctx context.Context, settings driver.Settings, observe driver.Observer) (driver.Session, error) {
	route, err := proxy.OpenRoute(settings.Proxy, settings.Rules)
	if err != nil {
		return nil, err
	}
	params := object{}
	if server, bypass := spellRoute(route); server != "" {
		params["proxyServer"], params["proxyBypassList"] = server, bypass
	}
	contextID, err := pagestate.Create(ctx, p.root, "Target.createBrowserContext", params, "browserContextId", "Target.disposeBrowserContext")
	if err != nil {
		route.Close()
		return nil, err
	}
	s := newSession(p, contextID, settings, route)
	p.mu.Lock()
	p.isolated[contextID] = s
	p.mu.Unlock()
	if err := s.open(ctx, observe); err != nil {
		s.audience.Set(nil)
		s.dispose()
		return nil, err
	}
	return s, nil
}

// open applies the settings that the browser keeps by context, and opens the first page.
func (s *session) open(ctx context.Context, observe driver.Observer) error {
	s.audience.Set(observe)
	setup := s.configureContext()
	params := object{"url": pagestate.Blank}
	if viewport := s.settings.Viewport; viewport != nil && s.contextID != "" && s.process.launch.Stealth {
		// A page that is larger than its window gives the emulation away.
		params["newWindow"], params["width"], params["height"] = true, viewport.Width, viewport.Height
	}
	first, err := s.newPage(ctx, params)
	if err != nil {
		return err
	}
	if err := pagestate.WaitAll(ctx, setup); err != nil {
		return err
	}
	return s.learnNativeIdentity(ctx, first)
}

func (s *session) configureContext() []*wire.Pending {
	sent := []*wire.Pending{s.keepDownloads()}
	if s.settings.Identity.Geolocation != nil {
		permission := object{"permission": object{"name": "geolocation"}, "setting": "granted"}
		sent = append(sent, s.process.root.Send("Browser.setPermission", s.scoped(permission)))
	}
	return sent
}

// scoped returns the parameters of a browser command, made to apply to this session.
func (s *session) scoped(params object) object {
	scoped := object{}
	maps.Copy(scoped, params)
	if s.contextID != "" {
		scoped["browserContextId"] = s.contextID
	}
	return scoped
}

func (s *session) NewPage(ctx context.Context) (driver.Page, error) {
	page, err := s.newPage(ctx, object{"url": pagestate.Blank})
	if err != nil {
		return nil, err
	}
	page.announce()
	return page, nil
}

func (s *session) newPage(ctx context.Context, params object) (*page, error) {
	p := s.process
	id, err := pagestate.Create(ctx, p.root, "Target.createTarget", s.scoped(params), "targetId", "Target.closeTarget")
	if err != nil && (s.disposed.Load() || p.closing.Load()) {
		return nil, pagestate.ErrClosed
	}
	if err != nil {
		return nil, err
	}
	// The browser attaches a new target before it answers.
	page := p.page(id)
	if page == nil {
		return nil, pagestate.ErrClosed
	}
	if err := page.state.Replies(ctx, page.setup); err != nil {
		p.root.Send("Target.closeTarget", object{"targetId": id})
		if refused, ok := errors.AsType[*wire.Error](err); ok && refused.Code == wire.CodeInvalidParams {
			return nil, fault.Validation.New("the browser refuses a start option (%s); check userAgent, locale, viewport and extraHeaders", refused.Message)
		}
		return nil, err
	}
	return page, nil
}

func (s *session) SetViewport(viewport *web.Viewport) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.viewport = viewport
}

func (s *session) currentViewport() *web.Viewport {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.viewport
}

func (s *session) Close(ctx context.Context) error {
	if s.contextID == "" || s.disposed.Swap(true) {
		return nil
	}
	select {
	case err := <-s.dispose():
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// dispose ends an isolated session. It stays listed until the browser has
// answered, so that none of its last pages is taken for the profile's own.
func (s *session) dispose() <-chan error {
	p := s.process
	pending := p.root.Send("Target.disposeBrowserContext", s.scoped(nil))
	disposed := make(chan error, 1)
	go func() {
		err := pending.Wait(context.Background(), nil)
		s.route.Close()
		p.mu.Lock()
		delete(p.isolated, s.contextID)
		maps.DeleteFunc(p.downloads, func(_ string, d download) bool { return d.session == s })
		p.mu.Unlock()
		disposed <- pagestate.Translate(err)
	}()
	return disposed
}
