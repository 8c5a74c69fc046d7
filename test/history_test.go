package test

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe-project/troupe/internal/record"
	"github.com/troupe-project/troupe/store"
	"github.com/troupe-project/troupe/test/harness"
)

func TestHistoryIsFilteredPagedDeletedAndKept(t *testing.T) {
	s := harness.New(t)
	daysAgo := func(days int) time.Time { return time.Now().AddDate(0, 0, -days) }
	db, err := store.Open(filepath.Join(s.Home, "troupe.db"))
	require.NoError(t, err)
	require.NoError(t, db.Apply([]store.Change{
		store.AddVisit(record.Visit{ID: record.At(daysAgo(31)), Title: "expired", URL: "https://a.test/", BrowserID: 1}),
		store.AddVisit(record.Visit{ID: record.At(daysAgo(29)), Title: "a1", URL: "https://a.test/", BrowserID: 1}),
		store.AddVisit(record.Visit{ID: record.At(daysAgo(9)), Title: "b0", URL: "https://b.test/", BrowserID: 0}),
		store.AddVisit(record.Visit{ID: record.At(daysAgo(3)), Title: "a2", URL: "https://a.test:8443/", BrowserID: 2}),
		store.AddVisit(record.Visit{ID: record.At(daysAgo(1)), Title: "b2", URL: "https://b.test/", BrowserID: 2}),
	}))
	require.NoError(t, db.Close())
	s.Serve(t)
	api := s.At(t, "browser", 2, "/api/v1/browser")
	titles := func(query ...string) string { return api.Get("/history", query...).OK().Get("entries.#.title").Raw }
	harness.Eventually(t, "the old visit expires", func() bool { return titles() == `["b2","a2","b0","a1"]` })

	week := daysAgo(7).Format(time.DateOnly)
	assert.Equal(t, `["b0"]`, titles("browser_id", "0"))
	assert.Equal(t, `["a2","a1"]`, titles("domain", "A.test"))
	assert.Equal(t, `["b2"]`, titles("domain", "b.test", "since", week))
	assert.Equal(t, `[]`, titles("offset", "4"))
	assert.JSONEq(t, `[["a2","b0"],4,true,2,1]`,
		api.Get("/history", "limit", "2", "offset", "1").Get("[entries.#.title,total,has_more,limit,offset]").Raw)
	assert.False(t, api.Get("/history", "limit", "2", "offset", "2").Get("has_more").Bool())

	api.Get("/history", "limit", "501").Invalid("limit")
	api.Get("/history", "since", "yesterday").Invalid("since")
	// A filter that cannot be read must not widen into deleting everything.
	for _, filter := range []string{"before=", "before=soon", "browser_id=", "browser_id=two", "domain="} {
		api.Delete("/history?"+filter).Fails(400, "VALIDATION_ERROR")
	}
	assert.JSONEq(t, `{"deleted":1}`, api.Delete("/history?browser_id=1&before="+week).OK().Text())

	s.Signal(syscall.SIGKILL)
	s.Serve(t)
	api = s.API(t)
	assert.Equal(t, `["b2","a2","b0"]`, titles())
	assert.JSONEq(t, `{"deleted":3}`, api.Delete("/history").OK().Text())
	assert.Equal(t, `[]`, titles())
}

func TestDamagedStoreStopsTheStart(t *testing.T) {
	s := harness.New(t)
	require.NoError(t, os.WriteFile(filepath.Join(s.Home, "troupe.db"), []byte("notes"), 0o600))
	assert.Contains(t, refusedStart(t, s), "troupe.db is damaged")
}
