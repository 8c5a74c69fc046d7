package chromium

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/cdp/pagestate"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/web"
)

func (p *page) Navigate(ctx context.Context, to driver.Destination, until web.LoadState) (driver.Arrival, error) {
	if err := p.state.Usable(ctx); err != nil {
		return driver.Arrival{}, err
	}
	if to.AllowFile {
		p.allowFiles.Store(true)
	}
	j, end := p.state.Depart(to)
	defer end()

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
func (p *page) goToURL(ctx context.Context, j *pagestate.Journey) error {
	var reply struct {
		LoaderID, ErrorText string
		IsDownload          *bool
	}
	err := p.call(ctx, "Page.navigate", object{"url": j.To.URL}, &reply)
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
	seen, err := p.state.Follow(ctx, j, func(j pagestate.Journey) bool {
		if reply.LoaderID == "" {
			return j.Within || j.Last != nil
		}
		return slices.Contains(j.Loaders, reply.LoaderID)
	})
	if err == nil && reply.ErrorText != "" && (seen.Last == nil || seen.Last.HTTPStatus < http.StatusBadRequest) {
		return navigationFailure(reply.ErrorText)
	}
	return err
}

func (p *page) awaitDownload(ctx context.Context, j *pagestate.Journey) error {
	seen, err := p.state.Follow(ctx, j, func(j pagestate.Journey) bool { return j.DownloadID != "" })
	if err != nil {
		return err
	}
	return pagestate.IsDownload(seen.DownloadID)
}

// goThroughHistory returns once the page has committed to another entry, or has reloaded.
func (p *page) goThroughHistory(ctx context.Context, j *pagestate.Journey) error {
	if err := p.step(ctx, j.To.Steps); err != nil {
		if words, refused := refusal(err); refused {
			return navigationFailure(words)
		}
		return err
	}
	seen, err := p.state.Follow(ctx, j, func(j pagestate.Journey) bool { return j.Last != nil || j.Within || j.Stopped })
	if err == nil && seen.Last == nil && !seen.Within {
		// The browser's word that loading has stopped can overtake the renderer's of where.
		if err = p.call(ctx, "Page.getFrameTree", nil, nil); err == nil {
			seen = p.state.Heard(j)
		}
		if err == nil && seen.Last == nil && !seen.Within {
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
func (p *page) arrive(ctx context.Context, j *pagestate.Journey, until web.LoadState) (driver.Arrival, error) {
	state, err := p.state.Await(ctx, func(s driver.State) bool { return s.Load.Reached(until) })
	if err == nil {
		err = p.readTitle(ctx)
	}
	if err != nil {
		return driver.Arrival{}, err
	}
	if now, _ := p.state.State(); now.Document == state.Document {
		state = now
	}
	arrival := driver.Arrival{URL: state.URL, Title: state.Title}
	switch last := p.state.Heard(j).Last; {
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
