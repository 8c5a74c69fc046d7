package firefox

import (
	"cmp"
	"context"
	"sync/atomic"

	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/cdp/evaluate"
	"github.com/troupe-project/troupe/cdp/origins"
	"github.com/troupe-project/troupe/cdp/pagestate"
	"github.com/troupe-project/troupe/cdp/rules"
	"github.com/troupe-project/troupe/cdp/wire"
	"github.com/troupe-project/troupe/internal/web"
)

// ownContext is the user context of the profile itself.
const ownContext = "default"

// session is the profile's user context.
type session struct {
	process  *process
	settings driver.Settings
	rules    *rules.Matcher
	visited  origins.Visited
	// identity is fixed once the session is open.
	identity web.Identity

	// opening is held while a page is made, so that it is known whether it is an errand.
	opening       chan struct{}
	openingErrand atomic.Bool

	audience pagestate.Audience
}

// Attach replaces Firefox's first tab, which never gets the focus from the address bar.
func (p *process) Attach(ctx context.Context, observe driver.Observer) (driver.Session, error) {
	settings := p.launch.Settings
	s := &session{process: p, settings: settings, rules: rules.New(settings.Rules), opening: make(chan struct{}, 1)}
	s.audience.Set(observe)
	p.session.Store(s)
	s.visited.Load(p.launch.ProfileDir)
	if err := s.open(ctx); err != nil {
		return nil, err
	}
	return s, p.call(ctx, "browsingContext.close", object{"context": p.firstTab}, nil)
}

// open applies the settings, and opens the first page.
func (s *session) open(ctx context.Context) error {
	if err := pagestate.WaitAll(ctx, s.configure()); err != nil {
		return s.process.tooOld(err)
	}
	if given := s.settings.Rules; len(given.AllowDomains)+len(given.BlockResources)+len(given.BlockURLs) > 0 {
		if _, err := s.process.intercept(ctx); err != nil {
			return err
		}
	}
	first, err := s.newPage(ctx, object{"type": "tab"}, false)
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
		sent = append(sent, s.process.root.Send(method, object{key: value, "userContexts": []string{ownContext}}))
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
	size["userContexts"], screen["userContexts"] = []string{ownContext}, []string{ownContext}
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

// Close does nothing: the session ends with its process.
func (s *session) Close(context.Context) error { return nil }
