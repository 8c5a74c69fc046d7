package chromium

import (
	"context"
	"encoding/json"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/cdp/pagestate"
	"github.com/troupe-project/troupe/cdp/wire"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/web"
)

// maxOrigins bounds the origins that a session remembers having visited.
const maxOrigins = 10_000

func (s *session) noteOrigin(origin string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, known := s.origins[origin]; !known && isHTTP(origin) && len(s.origins) < maxOrigins {
		s.origins[strings.Clone(origin)] = struct{}{}
	}
}

func (s *session) visitedOrigins() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Sorted(maps.Keys(s.origins))
}

// originsFile carries a profile's visited origins to its next run, since the browser will not list them.
func (s *session) originsFile() string {
	return filepath.Join(s.process.launch.ProfileDir, "Visited Origins")
}

func (s *session) loadOrigins() {
	saved, _ := os.ReadFile(s.originsFile())
	for origin := range strings.FieldsSeq(string(saved)) {
		s.noteOrigin(origin)
	}
}

func (s *session) saveOrigins() {
	if origins := s.visitedOrigins(); len(origins) > 0 {
		if err := replaceFile(s.originsFile(), []byte(strings.Join(origins, "\n"))); err != nil {
			slog.Warn("a profile's visited origins were not saved", "error", err)
		}
	}
}

func (s *session) LocalStorage(ctx context.Context) ([]web.OriginStorage, error) {
	origins := s.visitedOrigins()
	stored := []web.OriginStorage{}
	err := s.visitOffline(ctx, origins, func(i int, errand *page) error {
		const read = `Array.from({length: localStorage.length}, (_, i) => localStorage.key(i)).sort()
			.map(name => ({name, value: Storage.prototype.getItem.call(localStorage, name)}))`
		value, err := errand.Evaluate(ctx, read, web.MainWorld)
		var items []web.StorageItem
		if err == nil {
			err = json.Unmarshal(value, &items)
		}
		if len(items) > 0 {
			stored = append(stored, web.OriginStorage{Origin: origins[i], LocalStorage: items})
		}
		return err
	})
	return stored, err
}

func (s *session) SetLocalStorage(ctx context.Context, stored []web.OriginStorage) error {
	origins := make([]string, len(stored))
	for i, storage := range stored {
		if origins[i] = strings.TrimSuffix(storage.Origin, "/"); !isHTTP(origins[i]) {
			return fault.Invalid("storageState", "has the origin %q; an origin is like https://example.com", storage.Origin)
		}
	}
	return s.visitOffline(ctx, origins, func(i int, errand *page) error {
		items, err := json.Marshal(stored[i].LocalStorage)
		if err != nil {
			return err
		}
		s.noteOrigin(origins[i])
		_, err = errand.Evaluate(ctx, "for (const {name, value} of "+string(items)+" ?? []) localStorage.setItem(name, value)", web.MainWorld)
		if fault.Eval.Is(err) {
			return fault.Invalid("storageState", "could not be stored for %s: %v", origins[i], err)
		}
		return err
	})
}

// visitOffline takes an unseen page to an empty document of each origin in turn.
func (s *session) visitOffline(ctx context.Context, origins []string, visit func(i int, errand *page) error) error {
	if len(origins) == 0 {
		return nil
	}
	errand, err := s.newErrand(ctx)
	if err != nil {
		return err
	}
	defer errand.Close(ctx)
	err = errand.awaitAll(ctx, []*wire.Pending{
		errand.wire.Send("Network.setBypassServiceWorker", object{"bypass": true}),
		errand.wire.Send("Fetch.enable", nil),
	})
	for i := 0; err == nil && i < len(origins); i++ {
		if _, err = errand.Navigate(ctx, driver.Destination{URL: origins[i] + "/"}, web.Committed); err == nil {
			err = visit(i, errand)
		}
	}
	return err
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
