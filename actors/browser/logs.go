package browser

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/troupe-project/troupe/actors/kit"
	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/internal/clip"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/redact"
	"github.com/troupe-project/troupe/internal/web"
)

const (
	logSize = 500
	// maxShown bounds a URL, title or console line in a list, a log or history.
	maxShown = 16 << 10
)

func shownURL(link string) string { return redact.URL(shorten(link)) }

func shownText(text string) string { return redact.Text(shorten(text)) }

func shorten(text string) string { return clip.Text(text, maxShown) }

// ring is a log that keeps its newest entries. They are redacted when they are
// read, beside the actor, because a page can log faster than that can be done.
type ring[T any] struct {
	entries []T
	added   int
	dropped int
}

func (r *ring[T]) add(entry T) {
	if len(r.entries) == logSize {
		var none T
		r.entries[0], r.entries = none, r.entries[1:]
		r.dropped++
	}
	r.entries = append(r.entries, entry)
	r.added++
}

// take returns the matching entries and the count of those dropped. With
// clear, it removes them and resets the count.
func (r *ring[T]) take(clear bool, match func(T) bool) (taken []T, dropped int) {
	taken, dropped = []T{}, r.dropped
	for _, entry := range r.entries {
		if match(entry) {
			taken = append(taken, entry)
		}
	}
	if clear {
		r.entries, r.dropped = slices.DeleteFunc(r.entries, match), 0
	}
	return taken, dropped
}

// filterFor returns the test that a query makes of an entry's tab and time.
func (i *instance) filterFor(query msg.LogQuery) (func(tabID int, at time.Time) bool, error) {
	_, err := i.tabs.find(msg.OnTab{TabID: query.TabID})
	return func(tabID int, at time.Time) bool {
		return (query.TabID == 0 || tabID == query.TabID) && !at.Before(query.Since)
	}, err
}

func (i *instance) readConsole(call *kit.Call, request msg.GetConsole) {
	wanted, err := i.filterFor(request.LogQuery)
	if err != nil {
		call.Fail(err)
		return
	}
	if request.Type == "warn" {
		request.Type = "warning"
	}
	lines, dropped := i.console.take(request.Clear, func(line msg.ConsoleLine) bool {
		return wanted(line.TabID, line.Timestamp) && (request.Type == "" || line.Type == request.Type)
	})
	log := msg.ConsoleLog{Logs: lines, Count: len(lines), Dropped: dropped, Capture: "available"}
	if i.plan.Launch.Stealth {
		log.Capture = "partial"
		log.Reason = "Under stealth, uncaught errors and the contents of logged objects are not captured, because pages can detect that; use stealth=false for them."
	}
	call.Go(func(context.Context) (any, error) {
		for at := range lines {
			lines[at].Text = redact.Text(lines[at].Text)
		}
		return log, nil
	})
}

// exchange is an entry of the network log.
type exchange struct {
	web.Exchange
	id    int
	tabID int
	page  driver.Page
}

func (i *instance) logExchange(e *entry, seen web.Exchange) {
	seen.URL = shorten(seen.URL)
	i.network.add(exchange{Exchange: seen, id: i.network.added + 1, tabID: e.id, page: e.page})
}

func (i *instance) takeExchanges(query msg.LogQuery) (exchanges []exchange, dropped int, err error) {
	wanted, err := i.filterFor(query)
	if err != nil {
		return nil, 0, err
	}
	exchanges, dropped = i.network.take(query.Clear, func(x exchange) bool { return wanted(x.tabID, x.Started) })
	return exchanges, dropped, nil
}

func (i *instance) readNetwork(call *kit.Call, request msg.GetNetwork) {
	exchanges, dropped, err := i.takeExchanges(request.LogQuery)
	call.Go(func(context.Context) (any, error) { return networkLog(exchanges, dropped), err })
}

func networkLog(exchanges []exchange, dropped int) msg.NetworkLog {
	log := msg.NetworkLog{Logs: make([]msg.NetworkEntry, len(exchanges)), Count: len(exchanges), Dropped: dropped}
	for at, x := range exchanges {
		log.Logs[at] = msg.NetworkEntry{
			ID: x.id, Timestamp: x.Started.UTC(), Method: x.Method, URL: redact.URL(x.URL), Status: nilIfZero(x.Status),
			ResourceType: x.ResourceType, TabID: x.tabID, Failure: x.Failure,
		}
	}
	return log
}

func (i *instance) responseBody(call *kit.Call, id int) {
	found, _ := i.network.take(false, func(x exchange) bool { return x.id == id })
	if len(found) == 0 {
		call.Fail(fault.NotFound.New("the network log has no entry %d; choose one from /network", id))
		return
	}
	call.Go(func(ctx context.Context) (any, error) {
		body, err := found[0].body(ctx)
		return msg.Content{Type: cmp.Or(found[0].MIMEType, "application/octet-stream"), Bytes: body}, err
	})
}

func (x exchange) body(ctx context.Context) ([]byte, error) {
	// A redirect shares its request with the response that follows it.
	if x.Status == 0 || x.header("Location") != "" && x.Status/100 == 3 {
		return nil, fault.NotFound.New("entry %d has no body: it failed, or was redirected", x.id)
	}
	body, err := x.page.ResponseBody(ctx, x.RequestID)
	if fault.BrowserDisconnected.Is(err) {
		return nil, fault.NotFound.New("the body of entry %d went with its tab; read bodies while the tab is open", x.id)
	}
	return body, err
}

func (x exchange) header(name string) string {
	for key, value := range x.ResponseHeaders {
		if strings.EqualFold(key, name) {
			return value
		}
	}
	return ""
}
