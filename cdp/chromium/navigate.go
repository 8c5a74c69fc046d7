package chromium

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/cdp/pagestate"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/web"
)

// journey is what has been heard since a Navigate began. The page's mutex guards it.
type journey struct {
	to driver.Destination
	// started and stopped follow the top frame's loading.
	started, stopped bool
	// loaders name the top documents that have committed, and last describes the latest.
	loaders []string
	last    *driver.Navigated
	// within is set once the page has got there within its document.
	within     bool
	downloadID string
}

// travel updates the journey, if one is under way.
func (p *page) travel(update func(*journey)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.journey != nil {
		update(p.journey)
		p.state.Wake()
	}
}

// expected reports whether Navigate is waiting for a document.
func (p *page) expected() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.journey != nil && p.journey.last == nil
}

// expectedWithin reports whether Navigate may have asked for a move within the document.
func (p *page) expectedWithin(url string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	j := p.journey
	if j == nil || j.last != nil || j.within {
		return false
	}
	return j.to.Steps != 0 || strings.Contains(j.to.URL, "#") && strings.Contains(url, "#")
}

// follow waits until done holds of the journey, and returns it as it then was.
func (p *page) follow(ctx context.Context, j *journey, done func(journey) bool) (seen journey, err error) {
	_, err = p.state.Await(ctx, func(driver.State) bool {
		p.mu.Lock()
		defer p.mu.Unlock()
		seen = *j
		return done(seen)
	})
	return seen, err
}

func (p *page) Navigate(ctx context.Context, to driver.Destination, until web.LoadState) (driver.Arrival, error) {
	if err := p.state.Usable(ctx); err != nil {
		return driver.Arrival{}, err
	}
	if to.AllowFile {
		p.allowFiles.Store(true)
	}
	j := &journey{to: to}
	p.mu.Lock()
	p.journey = j
	p.mu.Unlock()
	defer p.travel(func(current *journey) {
		if current == j {
			p.journey = nil
		}
	})

	depart := p.goToURL
	if to.URL == "" {
		depart = p.goThroughHistory
	}
	var arrival driver.Arrival
	began := time.Now()
	err := depart(ctx, j)
	if err == nil {
		arrival, err = p.arrive(ctx, j, until)
	}
	if err != nil && ctx.Err() != nil {
		p.wire.Send("Page.stopLoading", nil)
	}
	return arrival, p.session.route.Explain(err, began)
}

// goToURL returns once the page has committed to the journey's URL, or to an error page.
func (p *page) goToURL(ctx context.Context, j *journey) error {
	var reply struct {
		LoaderID, ErrorText string
		IsDownload          *bool
	}
	err := p.call(ctx, "Page.navigate", object{"url": j.to.URL}, &reply)
	if words, refused := refusal(err); refused {
		return navigationFailure(words)
	}
	switch {
	case err != nil:
		return err
	case reply.IsDownload != nil && *reply.IsDownload:
		return p.awaitDownload(ctx, j)
	case reply.ErrorText == "net::ERR_ABORTED":
		if reply.IsDownload == nil {
			// An older browser does not say, but a download would begin at once.
			soon, cancel := context.WithTimeout(ctx, time.Second)
			defer cancel()
			if err := p.awaitDownload(soon, j); fault.NavigationIsDownload.Is(err) {
				return err
			}
		}
		return navigationFailure(reply.ErrorText)
	}
	seen, err := p.follow(ctx, j, func(j journey) bool {
		if reply.LoaderID == "" {
			return j.within || j.last != nil
		}
		return slices.Contains(j.loaders, reply.LoaderID)
	})
	if err == nil && reply.ErrorText != "" && (seen.last == nil || seen.last.HTTPStatus < http.StatusBadRequest) {
		return navigationFailure(reply.ErrorText)
	}
	return err
}

func (p *page) awaitDownload(ctx context.Context, j *journey) error {
	seen, err := p.follow(ctx, j, func(j journey) bool { return j.downloadID != "" })
	if err != nil {
		return err
	}
	return pagestate.IsDownload(seen.downloadID)
}

// goThroughHistory returns once the page has committed to another entry, or has reloaded.
func (p *page) goThroughHistory(ctx context.Context, j *journey) error {
	if err := p.step(ctx, j.to.Steps); err != nil {
		if words, refused := refusal(err); refused {
			return navigationFailure(words)
		}
		return err
	}
	seen, err := p.follow(ctx, j, func(j journey) bool { return j.last != nil || j.within || j.stopped })
	if err == nil && seen.last == nil && !seen.within {
		// The browser's word that loading has stopped can overtake the renderer's of where.
		if err = p.call(ctx, "Page.getFrameTree", nil, nil); err == nil {
			seen, err = p.follow(ctx, j, func(journey) bool { return true })
		}
		if err == nil && seen.last == nil && !seen.within {
			return navigationFailure("net::ERR_ABORTED")
		}
	}
	return err
}

func (p *page) step(ctx context.Context, steps int) error {
	if steps == 0 {
		return p.call(ctx, "Page.reload", nil, nil)
	}
	var history struct {
		CurrentIndex int
		Entries      []struct{ ID int }
	}
	if err := p.call(ctx, "Page.getNavigationHistory", nil, &history); err != nil {
		return err
	}
	index := history.CurrentIndex + steps
	if index < 0 || index >= len(history.Entries) {
		return pagestate.ErrNoHistory
	}
	return p.call(ctx, "Page.navigateToHistoryEntry", object{"entryId": history.Entries[index].ID}, nil)
}

// arrive waits for the top document to load. If a script replaces it first, that is the one awaited.
func (p *page) arrive(ctx context.Context, j *journey, until web.LoadState) (driver.Arrival, error) {
	state, err := p.state.Await(ctx, func(s driver.State) bool { return s.Load.Reached(until) })
	if err != nil {
		return driver.Arrival{}, err
	}
	p.readTitle(ctx)
	if now, _ := p.state.State(); now.Document == state.Document {
		state = now
	}
	arrival := driver.Arrival{URL: state.URL, Title: state.Title}
	p.mu.Lock()
	last := j.last
	p.mu.Unlock()
	switch {
	case last == nil:
	case last.Failure != "":
		return driver.Arrival{}, navigationFailure(last.Failure)
	case last.HTTPStatus == http.StatusProxyAuthRequired:
		return driver.Arrival{}, errProxyAuth
	default:
		arrival.HTTPStatus = last.HTTPStatus
	}
	return arrival, nil
}

var errProxyAuth = fault.ProxyAuth.New("the proxy refused the credentials; check proxyUsername and proxyPassword")

func navigationFailure(reason string) error {
	advice := "check the URL, and that the site is up"
	switch reason {
	case "net::ERR_PROXY_AUTH_UNSUPPORTED", "net::ERR_PROXY_AUTH_REQUESTED":
		return errProxyAuth
	case "net::ERR_BLOCKED_BY_CLIENT":
		advice = "it is a local file, or the instance's allowDomains or blockUrls refuse it"
	case "net::ERR_ABORTED":
		advice = "the answer had no content, the page refused to leave, or another navigation took its place"
	case "net::ERR_PROXY_CONNECTION_FAILED", "net::ERR_TUNNEL_CONNECTION_FAILED", "net::ERR_SOCKS_CONNECTION_FAILED":
		advice = "check proxyServer, and that the proxy can reach the site"
	}
	return fault.Navigation.New("the page could not be loaded (%s); %s", reason, advice).With("reason", reason)
}
