package firefox

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"

	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/cdp/evaluate"
	"github.com/troupe-project/troupe/cdp/origins"
	"github.com/troupe-project/troupe/cdp/pagestate"
	"github.com/troupe-project/troupe/cdp/proxy"
	"github.com/troupe-project/troupe/cdp/rules"
	"github.com/troupe-project/troupe/cdp/wire"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/web"
)

// ownContext is the user context of the profile itself.
const ownContext = "default"

// session is a user context.
type session struct {
	process  *process
	id       string
	settings driver.Settings
	rules    *rules.Matcher
	route    proxy.Route
	visited  origins.Visited
	// identity and intercept are fixed once the session is open.
	identity  web.Identity
	intercept string

	// opening is held while a page is made, so that it is known whether it is an errand.
	opening       chan struct{}
	openingErrand atomic.Bool

	// telling makes the observer hear one event at a time.
	telling sync.Mutex
	observe driver.Observer
}

func (p *process) addSession(id string, settings driver.Settings, route proxy.Route, observe driver.Observer) *session {
	s := &session{
		process: p, id: id, settings: settings, rules: rules.New(settings.Rules), route: route,
		opening: make(chan struct{}, 1), observe: observe,
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.sessions[id] = s
	return s
}

// Attach replaces Firefox's first tab, which never gets the focus from the address bar.
func (p *process) Attach(ctx context.Context, observe driver.Observer) (driver.Session, error) {
	s := p.addSession(ownContext, p.launch.Settings, p.route, observe)
	s.visited.Load(p.launch.ProfileDir)
	if err := s.open(ctx, "tab"); err != nil {
		return nil, err
	}
	return s, p.call(ctx, "browsingContext.close", object{"context": p.firstTab}, nil)
}

func (p *process) Isolate(ctx context.Context, settings driver.Settings, observe driver.Observer) (driver.Session, error) {
	if settings.Identity.Geolocation != nil {
		return nil, fault.NotSupported.New("Firefox takes a geolocation only for a whole process; leave isolation out")
	}
	route, err := proxy.OpenRoute(settings.Proxy, settings.Rules)
	if err != nil {
		return nil, err
	}
	id, err := pagestate.Create(ctx, p.root, "browser.createUserContext", contextParams(route), "userContext", "browser.removeUserContext")
	if err != nil {
		route.Close()
		return nil, err
	}
	s := p.addSession(id, settings, route, observe)
	if err := s.open(ctx, "window"); err != nil {
		s.setObserver(nil)
		_ = s.Close(ctx)
		return nil, err
	}
	return s, nil
}

// open applies the settings, and opens the first page as a tab or a window.
func (s *session) open(ctx context.Context, kind string) (err error) {
	if err := pagestate.WaitAll(ctx, s.configure()); err != nil {
		return s.process.tooOld(err)
	}
	if given := s.settings.Rules; len(given.AllowDomains)+len(given.BlockResources)+len(given.BlockURLs) > 0 {
		// An intercept cannot be limited to a user context.
		if s.intercept, err = s.process.intercept(ctx); err != nil {
			return err
		}
	}
	first, err := s.newPage(ctx, object{"type": kind}, false)
	if err != nil {
		return err
	}
	seen, err := evaluate.Clock(ctx, first)
	s.identity = s.settings.Identity
	s.identity.UserAgent = cmp.Or(s.identity.UserAgent, s.process.userAgent)
	s.identity.Locale, s.identity.TimezoneID = cmp.Or(s.identity.Locale, seen.Locale), cmp.Or(s.identity.TimezoneID, seen.TimezoneID)
	return err
}

func (s *session) configure() []*wire.Pending {
	identity := s.settings.Identity
	var sent []*wire.Pending
	set := func(method, key string, value any) {
		sent = append(sent, s.process.root.Send(method, object{key: value, "userContexts": []string{s.id}}))
	}
	set("browser.setDownloadBehavior", "downloadBehavior", downloadBehavior(s.settings.DownloadDir))
	if identity.UserAgent != "" {
		set("emulation.setUserAgentOverride", "userAgent", identity.UserAgent)
	}
	if identity.Locale != "" {
		set("emulation.setLocaleOverride", "locale", identity.Locale)
	}
	if identity.TimezoneID != "" {
		set("emulation.setTimezoneOverride", "timezone", identity.TimezoneID)
	}
	if at := identity.Geolocation; at != nil {
		set("emulation.setGeolocationOverride", "coordinates", object{"latitude": at.Latitude, "longitude": at.Longitude, "accuracy": at.Accuracy})
	}
	if headers := s.settings.Rules.ExtraHeaders; len(headers) > 0 {
		set("network.setExtraHeaders", "headers", headerList(headers))
	}
	if s.settings.Viewport != nil {
		sent = append(sent, s.emulateViewport(s.settings.Viewport)...)
	}
	return sent
}

func (s *session) Identity() web.Identity { return s.identity }

// SetViewport resizes the open pages too: Firefox has no setting for later ones alone.
func (s *session) SetViewport(viewport *web.Viewport) { s.emulateViewport(viewport) }

func (s *session) emulateViewport(viewport *web.Viewport) []*wire.Pending {
	size, screen := viewportParams(viewport)
	size["userContexts"], screen["userContexts"] = []string{s.id}, []string{s.id}
	return s.process.resize(size, screen)
}

func (s *session) NewPage(ctx context.Context) (driver.Page, error) {
	return s.newPage(ctx, object{"type": "window"}, false)
}

func (s *session) newPage(ctx context.Context, params object, errand bool) (driver.Page, error) {
	select {
	case s.opening <- struct{}{}:
		defer func() { <-s.opening }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	s.openingErrand.Store(errand)
	defer s.openingErrand.Store(false)
	params["userContext"] = s.id
	id, err := pagestate.Create(ctx, s.process.root, "browsingContext.create", params, "context", "browsingContext.close")
	if err != nil {
		return nil, err
	}
	// The browser announces a new page before it answers.
	if page := s.process.pageShowing(id); page != nil {
		return page, nil
	}
	return nil, pagestate.ErrClosed
}

// adopt takes in a new page, whoever opened it.
func (s *session) adopt(id string, opener *page) {
	p := newPage(s, id, opener == nil && s.openingErrand.Load())
	p.addFrame(id)
	if opener == nil {
		p.emit(driver.PageOpened{})
	} else {
		p.emit(driver.PageOpened{Opener: opener})
		p.watchDocument()
	}
}

func (s *session) setObserver(observe driver.Observer) {
	s.telling.Lock()
	defer s.telling.Unlock()
	s.observe = observe
}

func (s *session) emit(page driver.Page, event driver.Event) {
	s.telling.Lock()
	defer s.telling.Unlock()
	if s.observe != nil {
		s.observe(page, event)
	}
}

func (s *session) Close(ctx context.Context) error {
	if s.id == ownContext {
		return nil
	}
	p := s.process
	defer s.route.Close()
	p.mu.Lock()
	delete(p.sessions, s.id)
	p.mu.Unlock()
	removed := p.root.Send("browser.removeUserContext", object{"userContext": s.id})
	if s.intercept != "" {
		p.root.Send("network.removeIntercept", object{"intercept": s.intercept})
	}
	return pagestate.Translate(removed.Wait(ctx, nil))
}
