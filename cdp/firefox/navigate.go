package firefox

import (
	"cmp"
	"context"
	"time"

	"github.com/troupe-project/troupe/cdp/bidi"
	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/cdp/pagestate"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/web"
)

func (p *page) Navigate(ctx context.Context, to driver.Destination, until web.LoadState) (driver.Arrival, error) {
	if to.AllowFile {
		p.allowFiles.Store(true)
	}
	if to.URL != "" && localURL.MatchString(web.Address(to.URL).Canonical(true)) && !p.allowFiles.Load() {
		return driver.Arrival{}, errLocalFile
	}
	j, end := p.state.Depart(to)
	defer end()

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
func (p *page) depart(ctx context.Context, j *pagestate.Journey) (err error) {
	switch {
	case j.To.URL != "":
		err = p.call(ctx, "browsingContext.navigate", object{"context": p.id, "url": j.To.URL}, nil)
	case j.To.Steps == 0:
		err = p.call(ctx, "browsingContext.reload", object{"context": p.id}, nil)
	default:
		if err = p.call(ctx, "browsingContext.traverseHistory", object{"context": p.id, "delta": j.To.Steps}, nil); err == nil {
			_, err = p.state.Follow(ctx, j, func(j pagestate.Journey) bool {
				return j.Last != nil || j.Within || j.Abandoned != "" || j.DownloadID != ""
			})
		}
	}
	seen := p.state.Heard(j)
	switch code, words := bidi.Refusal(err); {
	case seen.DownloadID != "" && seen.Last == nil:
		return pagestate.IsDownload(seen.DownloadID)
	case code == bidi.NoSuchHistoryEntry:
		return pagestate.ErrNoHistory
	case seen.Last != nil && seen.Last.Failure == "" && code != "":
		// The page has come, and its script is already on the way to another.
		return nil
	case code != "":
		return navigationFailure(cmp.Or(seen.Abandoned, words))
	case err == nil && seen.Abandoned != "" && seen.Last == nil && j.To.Steps != 0:
		return navigationFailure(seen.Abandoned)
	}
	return err
}

// arrive waits for the top document to load. If a script replaces it first, that is the one awaited.
func (p *page) arrive(ctx context.Context, j *pagestate.Journey, until web.LoadState) (driver.Arrival, error) {
	state, err := p.state.Await(ctx, func(s driver.State) bool { return s.Load.Reached(until) })
	if err != nil {
		return driver.Arrival{}, err
	}
	arrival := driver.Arrival{URL: state.URL, Title: state.Title}
	if last := p.state.Heard(j).Last; last != nil {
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
