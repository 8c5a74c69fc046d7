// Package origins reads and writes local storage. No browser lists the origins
// that have some, so a session remembers those that it has visited.
package origins

import (
	"context"
	"encoding/json"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/google/renameio/v2"

	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/web"
)

const (
	// maxOrigins bounds the origins that a session remembers.
	maxOrigins = 10_000
	// file carries a profile's origins to its next run.
	file = "Visited Origins"
)

// Visited is a set of origins. Its zero value is empty, and it is safe for concurrent use.
type Visited struct {
	mu      sync.Mutex
	origins map[string]struct{}
}

// Errand opens a page that nobody hears of, whose every request is answered with an empty document.
type Errand func(ctx context.Context) (driver.Page, error)

var originOf = regexp.MustCompile(`^(https?://)(?:[^/?#]*@)?([^/?#]+)`)

// Note remembers the origin of a URL, as a browser spells it, if it has local storage.
func (v *Visited) Note(url string) {
	parts := originOf.FindStringSubmatch(url)
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.origins == nil {
		v.origins = map[string]struct{}{}
	}
	if parts != nil && len(v.origins) < maxOrigins {
		v.origins[parts[1]+parts[2]] = struct{}{}
	}
}

func (v *Visited) list() []string {
	v.mu.Lock()
	defer v.mu.Unlock()
	return slices.Sorted(maps.Keys(v.origins))
}

// Load adds the origins that Save left in a profile.
func (v *Visited) Load(profileDir string) {
	saved, _ := os.ReadFile(filepath.Join(profileDir, file))
	for origin := range strings.FieldsSeq(string(saved)) {
		v.Note(origin)
	}
}

// Save leaves the origins in a profile.
func (v *Visited) Save(profileDir string) {
	if origins := v.list(); len(origins) > 0 {
		if err := renameio.WriteFile(filepath.Join(profileDir, file), []byte(strings.Join(origins, "\n")), 0o600); err != nil {
			slog.Warn("a profile's visited origins were not saved", "error", err)
		}
	}
}

// Read returns the local storage of every visited origin that has some.
func (v *Visited) Read(ctx context.Context, open Errand) ([]web.OriginStorage, error) {
	origins := v.list()
	stored := []web.OriginStorage{}
	err := visitOffline(ctx, open, origins, func(i int, errand driver.Page) error {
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

// Write adds to the local storage of origins, which then count as visited.
func (v *Visited) Write(ctx context.Context, open Errand, stored []web.OriginStorage) error {
	origins := make([]string, len(stored))
	for i, storage := range stored {
		if origins[i] = strings.TrimSuffix(storage.Origin, "/"); !originOf.MatchString(origins[i]) {
			return fault.Invalid("storageState", "has the origin %q; an origin is like https://example.com", storage.Origin)
		}
	}
	return visitOffline(ctx, open, origins, func(i int, errand driver.Page) error {
		items, err := json.Marshal(stored[i].LocalStorage)
		if err != nil {
			return err
		}
		v.Note(origins[i])
		_, err = errand.Evaluate(ctx, "for (const {name, value} of "+string(items)+" ?? []) localStorage.setItem(name, value)", web.MainWorld)
		if fault.Eval.Is(err) {
			return fault.Invalid("storageState", "could not be stored for %s: %v", origins[i], err)
		}
		return err
	})
}

// visitOffline takes an unseen page to an empty document of each origin in turn.
func visitOffline(ctx context.Context, open Errand, origins []string, visit func(i int, errand driver.Page) error) error {
	if len(origins) == 0 {
		return nil
	}
	errand, err := open(ctx)
	if err != nil {
		return err
	}
	defer errand.Close(ctx)
	for i := 0; err == nil && i < len(origins); i++ {
		if _, err = errand.Navigate(ctx, driver.Destination{URL: origins[i] + "/"}, web.Committed); err == nil {
			err = visit(i, errand)
		}
	}
	return err
}
