package firefox

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/troupe-project/troupe/cdp/bidi"
	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/cdp/pagestate"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/web"
)

// journey is what has been heard since a Navigate began. The page's mutex guards it.
type journey struct {
	to driver.Destination
	// last describes the latest top document to commit.
	last *driver.Navigated
	// within is set once the page has got there within its document.
	within bool
	// abandoned is why the request ended without a document.
	abandoned  string
	downloadID string
}

// expectsWithin reports whether the journey may have asked for a move within the document.
func (j *journey) expectsWithin(url string) bool {
	if j.last != nil || j.within {
		return false
	}
	return j.to.Steps != 0 || strings.Contains(j.to.URL, "#") && strings.Contains(url, "#")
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

func (p *page) heard(j *journey) journey {
	p.mu.Lock()
	defer p.mu.Unlock()
	return *j
}

func (p *page) Navigate(ctx context.Context, to driver.Destination, until web.LoadState) (driver.Arrival, error) {
	if to.AllowFile {
		p.allowFiles.Store(true)
	}
	if to.URL != "" && localURL.MatchString(web.Address(to.URL).Canonical(true)) && !p.allowFiles.Load() {
		return driver.Arrival{}, errLocalFile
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

	var arrival driver.Arrival
	began := time.Now()
	err := p.depart(ctx, j)
	if err == nil {
		arrival, err = p.arrive(ctx, j, until)
	}
	if err != nil && ctx.Err() != nil {
		p.root.Send("script.evaluate", object{"expression": "window.stop()", "awaitPromise": false, "target": p.top().target(libraryWorld)})
	}
	return arrival, p.session.process.route.Explain(err, began)
}

// depart returns once the page has committed to a document, or has moved within its own.
func (p *page) depart(ctx context.Context, j *journey) (err error) {
	switch {
	case j.to.URL != "":
		err = p.call(ctx, "browsingContext.navigate", object{"context": p.id, "url": j.to.URL}, nil)
	case j.to.Steps == 0:
		err = p.call(ctx, "browsingContext.reload", object{"context": p.id}, nil)
	default:
		if err = p.call(ctx, "browsingContext.traverseHistory", object{"context": p.id, "delta": j.to.Steps}, nil); err == nil {
			_, err = p.state.Await(ctx, func(driver.State) bool { return p.heard(j) != journey{to: j.to} })
		}
	}
	seen := p.heard(j)
	switch code, words := bidi.Refusal(err); {
	case seen.downloadID != "" && seen.last == nil:
		return pagestate.IsDownload(seen.downloadID)
	case code == bidi.NoSuchHistoryEntry:
		return pagestate.ErrNoHistory
	case seen.last != nil && seen.last.Failure == "" && code != "":
		// The page has come, and its script is already on the way to another.
		return nil
	case code != "":
		return navigationFailure(cmp.Or(seen.abandoned, words))
	case err == nil && seen.abandoned != "" && seen.last == nil && j.to.Steps != 0:
		return navigationFailure(seen.abandoned)
	}
	return err
}

// arrive waits for the top document to load. If a script replaces it first, that is the one awaited.
func (p *page) arrive(ctx context.Context, j *journey, until web.LoadState) (driver.Arrival, error) {
	state, err := p.state.Await(ctx, func(s driver.State) bool { return s.Load.Reached(until) })
	if err != nil {
		return driver.Arrival{}, err
	}
	arrival := driver.Arrival{URL: state.URL, Title: state.Title}
	if last := p.heard(j).last; last != nil {
		if last.Failure != "" {
			return driver.Arrival{}, navigationFailure(last.Failure)
		}
		arrival.HTTPStatus = last.HTTPStatus
	}
	return arrival, nil
}

var errLocalFile = fault.Navigation.New("the page is a local file, which this browser may not show; serve it over HTTP").With("reason", "file")

func navigationFailure(reason string) error {
	advice := "check the URL, and that the site is up"
	switch reason {
	case "NS_ERROR_ABORT", "NS_ERROR_PROXY_CONNECTION_REFUSED":
		advice = "the instance's allowDomains, blockUrls or proxy refuse it"
	case "NS_BINDING_ABORTED":
		advice = "the answer had no content, the page refused to leave, or another navigation took its place"
	}
	return fault.Navigation.New("the page could not be loaded (%s); %s", reason, advice).With("reason", reason)
}
