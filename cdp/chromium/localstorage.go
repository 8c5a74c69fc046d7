package chromium

import (
	"context"

	"github.com/tidwall/gjson"

	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/cdp/pagestate"
	"github.com/troupe-project/troupe/cdp/wire"
	"github.com/troupe-project/troupe/internal/web"
)

func (s *session) LocalStorage(ctx context.Context) ([]web.OriginStorage, error) {
	return s.visited.Read(ctx, s.openErrand)
}

func (s *session) SetLocalStorage(ctx context.Context, stored []web.OriginStorage) error {
	return s.visited.Write(ctx, s.openErrand, stored)
}

// openErrand is an origins.Errand.
func (s *session) openErrand(ctx context.Context) (driver.Page, error) {
	errand, err := s.newErrand(ctx)
	if err != nil {
		return nil, err
	}
	err = errand.state.Replies(ctx, []*wire.Pending{
		errand.wire.Send("Network.setBypassServiceWorker", object{"bypass": true}),
		errand.wire.Send("Fetch.enable", nil),
	})
	if err != nil {
		_ = errand.Close(ctx)
		return nil, err
	}
	return errand, nil
}

// newErrand opens a page that the observer never hears of. It is known only by
// the browser's reply, so until then no new page is announced unless it does something.
func (s *session) newErrand(ctx context.Context) (*page, error) {
	s.errandsOpening.Add(1)
	defer func() {
		if s.errandsOpening.Add(-1) == 0 {
			for _, page := range s.process.pagesOf(s) {
				page.announce()
			}
		}
	}()
	errand, err := s.newPage(ctx, object{"url": pagestate.Blank, "background": true})
	if err == nil {
		errand.errand.Store(true)
	}
	return errand, err
}

func serveEmptyPage(from *wire.Session, paused gjson.Result) {
	from.Send("Fetch.fulfillRequest", object{
		"requestId":       paused.Get("requestId").Str,
		"responseCode":    200,
		"responseHeaders": []object{{"name": "Content-Type", "value": "text/html"}},
		"body":            []byte(`<link rel="icon" href="data:,">`),
	})
}
