package store

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/troupe-project/troupe/internal/record"
)

func selects(f VisitFilter, v record.Visit) bool {
	return !v.Timestamp.Before(f.Since) && (f.Before.IsZero() || v.Timestamp.Before(f.Before)) &&
		(f.Domain == "" || strings.EqualFold(f.Domain, v.Domain)) && (f.BrowserID == nil || *f.BrowserID == v.BrowserID)
}

func TestVisitsAgreeWithAPlainList(t *testing.T) {
	db := openTemporary(t)
	domains := rapid.SampledFrom([]string{"", "a.test", "a.test1", "b.a.test"})
	browsers := rapid.SampledFrom([]int{0, 1, 11})
	ids := rapid.Custom(func(t *rapid.T) record.ID { // on and beside the edges of periods
		return 400_000*period + record.ID(rapid.IntRange(0, 8).Draw(t, "half"))*period/2 + record.ID(rapid.IntRange(-1, 1).Draw(t, "nudge"))
	})
	filters := rapid.Custom(func(t *rapid.T) VisitFilter {
		f := VisitFilter{Domain: strings.ToUpper(domains.Draw(t, "domain")), BrowserID: rapid.Ptr(browsers, true).Draw(t, "browser")}
		for _, bound := range []*time.Time{&f.Since, &f.Before} {
			if rapid.Bool().Draw(t, "bounded") {
				*bound = ids.Draw(t, "bound").Time()
			}
		}
		return f
	})

	rapid.Check(t, func(t *rapid.T) {
		_, err := db.DeleteVisits(VisitFilter{})
		require.NoError(t, err)
		var list []record.Visit
		t.Repeat(map[string]func(*rapid.T){
			"add": func(t *rapid.T) {
				var changes []Change
				for _, id := range rapid.SliceOfN(ids, 1, 6).Draw(t, "ids") {
					v := record.Visit{ID: id, URL: "http://" + domains.Draw(t, "domain") + "/", BrowserID: browsers.Draw(t, "browser")}
					changes = append(changes, AddVisit(v))
					v.Domain, v.Timestamp = strings.Trim(v.URL[5:], "/"), id.Time()
					list = append(slices.DeleteFunc(list, func(old record.Visit) bool { return old.ID == id }), v)
				}
				require.NoError(t, db.Apply(changes))
				slices.SortFunc(list, func(a, b record.Visit) int { return int(b.ID - a.ID) })
			},
			"retitle": func(t *rapid.T) {
				id := ids.Draw(t, "id")
				require.NoError(t, db.Apply([]Change{SetTitle(id, "new")}))
				if i := slices.IndexFunc(list, func(v record.Visit) bool { return v.ID == id }); i >= 0 {
					list[i].Title = "new"
				}
			},
			"delete": func(t *rapid.T) {
				filter, had := filters.Draw(t, "filter"), len(list)
				list = slices.DeleteFunc(list, func(v record.Visit) bool { return selects(filter, v) })
				deleted, err := db.DeleteVisits(filter)
				require.NoError(t, err)
				require.Equal(t, had-len(list), deleted)
			},
			"": func(t *rapid.T) {
				filter, offset, limit := filters.Draw(t, "filter"), rapid.IntRange(0, 5).Draw(t, "offset"), rapid.IntRange(1, 8).Draw(t, "limit")
				want := slices.DeleteFunc(append([]record.Visit{}, list...), func(v record.Visit) bool { return !selects(filter, v) })
				page, total, err := db.Visits(filter, offset, limit)
				require.NoError(t, err)
				require.Equal(t, len(want), total)
				require.Equal(t, want[min(offset, total):min(offset+limit, total)], page)
			},
		})
	})
}

func TestDomainOf(t *testing.T) {
	for address, want := range map[string]string{
		"https://user@Example.COM:8443/a": "example.com",
		"http://example.com/100%":         "example.com",
		"http://[::1]:80?x":               "::1",
		"data:text/html,http://a.test/":   "",
		"about:blank":                     "",
	} {
		assert.Equal(t, want, domainOf(address), address)
	}
}

func TestHugeTextIsCutAndStored(t *testing.T) {
	db := openTemporary(t)
	huge := record.Visit{ID: record.NewID(), URL: "http://" + strings.Repeat("a", 1<<20), Title: strings.Repeat("語", 1<<20)}
	require.NoError(t, db.Apply([]Change{AddVisit(huge)}))
	page, _, err := db.Visits(VisitFilter{}, 0, 1)
	require.NoError(t, err)
	assert.Len(t, page[0].URL, maxURL+len("…"))
	assert.Equal(t, strings.Repeat("語", maxTitle/utf8.RuneLen('語'))+"…", page[0].Title)
}

func TestExpireDeletesOnlyOldRecords(t *testing.T) {
	db := openTemporary(t)
	limit := time.Now().Add(-time.Hour)
	var changes []Change
	for id := record.At(limit) - deleteBatch - 5; id <= record.At(limit); id++ {
		changes = append(changes, AddVisit(record.Visit{ID: id}), PutCommand(record.Command{ID: id, TerminalID: 1}))
	}
	require.NoError(t, db.Apply(changes))
	require.NoError(t, db.Expire(limit))

	visits, _, err := db.Visits(VisitFilter{}, 0, 10)
	require.NoError(t, err)
	assert.Equal(t, []record.Visit{{ID: record.At(limit), Timestamp: record.At(limit).Time()}}, visits)
	commands, err := db.Commands(1, 10)
	require.NoError(t, err)
	assert.Equal(t, []record.Command{{ID: record.At(limit), TerminalID: 1}}, commands)
}

// BenchmarkVisits queries a million visits spread over thirty days.
func BenchmarkVisits(b *testing.B) {
	const visits = 1_000_000
	db := openTemporary(b)
	db.bolt.NoSync = true
	start, step := time.Now().Add(-720*time.Hour), 720*time.Hour/visits
	var changes []Change
	for i := range visits {
		v := record.Visit{ID: record.At(start.Add(time.Duration(i) * step)), URL: fmt.Sprintf("https://site%d.test/%d", i%7, i), BrowserID: i % 10}
		if changes = append(changes, AddVisit(v)); len(changes) == 2000 {
			require.NoError(b, db.Apply(changes))
			changes = nil
		}
	}
	at := func(i int) time.Time { return start.Add(time.Duration(i) * step) }
	for _, c := range []struct {
		name          string
		filter        VisitFilter
		offset, total int
	}{
		{"all", VisitFilter{}, 0, visits},
		{"deep offset", VisitFilter{}, visits - 100, visits},
		{"since", VisitFilter{Since: at(1000)}, 0, visits - 1000},
		{"before", VisitFilter{Before: at(visits / 2)}, 0, visits / 2},
		{"domain", VisitFilter{Domain: "site3.test"}, 0, visits / 7},
		{"browser", VisitFilter{BrowserID: new(4)}, 0, visits / 10},
		{"every", VisitFilter{Since: at(700), Before: at(700_000), Domain: "site3.test", BrowserID: new(4)}, 0, 9990},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				page, total, err := db.Visits(c.filter, c.offset, 50)
				require.NoError(b, err)
				require.Len(b, page, 50)
				require.Equal(b, c.total, total)
			}
		})
	}
}
