package store

import (
	"encoding/binary"
	"iter"
	"net/url"
	"strconv"
	"strings"
	"time"

	bolt "go.etcd.io/bbolt"

	"github.com/troupe-project/troupe/internal/clip"
	"github.com/troupe-project/troupe/internal/record"
)

// A visit is indexed under each of the four scopes that a filter can name: all,
// its domain, its browser, and both. Each scope also has a tally for every
// period, so that totals and offsets step over whole periods without reading them.
var (
	visitsBucket     = []byte("visits")      // id: JSON
	visitIndexBucket = []byte("visit-index") // scope, id
	visitTallyBucket = []byte("visit-tally") // scope, the first id of a period: count
)

const (
	period    = record.ID(time.Hour / time.Microsecond)
	maxDomain = 255
)

// VisitFilter selects visits. Its zero value selects all.
type VisitFilter struct {
	Since, Before time.Time // from Since up to, but without, Before
	Domain        string    // a whole host name, in any case
	BrowserID     *int
}

func (f VisitFilter) span() span {
	s := span{prefix: scope(strings.ToLower(f.Domain), f.BrowserID), from: record.At(f.Since), to: endOfTime}
	if !f.Before.IsZero() {
		s.to = record.At(f.Before)
	}
	return s
}

func scope(domain string, browserID *int) []byte {
	prefix := append(binary.AppendUvarint(nil, uint64(len(domain))), domain...)
	if browserID != nil {
		prefix = strconv.AppendInt(prefix, int64(*browserID), 10)
	}
	return append(prefix, 0)
}

func scopesOf(v *record.Visit) [][]byte {
	scopes := [][]byte{scope("", nil), scope("", &v.BrowserID)}
	if v.Domain != "" {
		scopes = append(scopes, scope(v.Domain, nil), scope(v.Domain, &v.BrowserID))
	}
	return scopes
}

// AddVisit stores a visit, in place of any that has its id.
func AddVisit(v record.Visit) Change {
	v.URL, v.RequestedURL, v.Title = clip.Text(v.URL, maxURL), clip.Text(v.RequestedURL, maxURL), clip.Text(v.Title, maxTitle)
	return Change{changeOverhead + len(v.URL) + len(v.RequestedURL) + len(v.Title), func(b *batch) error {
		v.Domain, v.Timestamp = domainOf(v.URL), v.ID.Time()
		if err := removeVisit(b.Tx, v.ID); err != nil {
			return err
		}
		for _, scope := range scopesOf(&v) {
			if err := b.Bucket(visitIndexBucket).Put(keyOf(scope, v.ID), []byte{}); err != nil {
				return err
			}
			if err := tally(b.Tx, scope, v.ID, 1); err != nil {
				return err
			}
		}
		return save(b.Bucket(visitsBucket), v.ID, v)
	}}
}

// domainOf leaves the path unparsed: browsers accept escapes in it that net/url does not.
func domainOf(address string) string {
	_, rest, _ := strings.Cut(address, ":")
	authority, hasHost := strings.CutPrefix(rest, "//")
	if end := strings.IndexAny(authority, "/?#"); end >= 0 {
		authority = authority[:end]
	}
	parsed, err := url.Parse("//" + authority)
	if !hasHost || err != nil {
		return ""
	}
	return clip.Text(strings.ToLower(parsed.Hostname()), maxDomain)
}

// SetTitle changes the title of a visit, unless the visit has been deleted.
func SetTitle(id record.ID, title string) Change {
	title = clip.Text(title, maxTitle)
	return Change{changeOverhead + len(title), func(b *batch) error {
		v, err := load[record.Visit](b.Bucket(visitsBucket), id)
		if v == nil {
			return err
		}
		v.Title = title
		return save(b.Bucket(visitsBucket), id, v)
	}}
}

func removeVisit(tx *bolt.Tx, id record.ID) error {
	v, err := load[record.Visit](tx.Bucket(visitsBucket), id)
	if v == nil {
		return err
	}
	for _, scope := range scopesOf(v) {
		if err := tx.Bucket(visitIndexBucket).Delete(keyOf(scope, id)); err != nil {
			return err
		}
		if err := tally(tx, scope, id, -1); err != nil {
			return err
		}
	}
	return tx.Bucket(visitsBucket).Delete(keyOf(nil, id))
}

func tally(tx *bolt.Tx, scope []byte, id record.ID, change int64) error {
	tallies, key := tx.Bucket(visitTallyBucket), keyOf(scope, id-id%period)
	count, _ := binary.Varint(tallies.Get(key))
	if count += change; count == 0 {
		return tallies.Delete(key)
	}
	return tallies.Put(key, binary.AppendVarint(nil, count))
}

// periods cuts a span of the index into periods, newest first, and counts each.
func periods(tx *bolt.Tx, s span) iter.Seq2[span, int] {
	return func(yield func(span, int) bool) {
		starts := span{s.prefix, s.from - s.from%period, s.to}
		for start, value := range starts.newestFirst(tx.Bucket(visitTallyBucket)) {
			part := span{s.prefix, max(start, s.from), min(start+period, s.to)}
			count, _ := binary.Varint(value)
			if part.to-part.from < period {
				count = int64(part.count(tx.Bucket(visitIndexBucket)))
			}
			if !yield(part, int(count)) {
				return
			}
		}
	}
}

// Visits returns one page of the selected visits, newest first, and how many there are in all.
func (db *DB) Visits(filter VisitFilter, offset, limit int) (page []record.Visit, total int, err error) {
	err = db.view(func(tx *bolt.Tx) error {
		var ids []record.ID
		for part, count := range periods(tx, filter.span()) {
			if total+count > offset && len(ids) < limit {
				ids = append(ids, part.ids(tx.Bucket(visitIndexBucket), offset-total, limit-len(ids))...)
			}
			total += count
		}
		page, err = loadAll(make([]record.Visit, 0, len(ids)), tx.Bucket(visitsBucket), ids)
		return err
	})
	return page, total, err
}

// DeleteVisits deletes the selected visits, and returns how many it deleted.
func (db *DB) DeleteVisits(filter VisitFilter) (int, error) {
	if filter == (VisitFilter{}) {
		return db.deleteAllVisits()
	}
	return db.deleteSpan(visitIndexBucket, filter.span(), removeVisit)
}

func (db *DB) deleteAllVisits() (deleted int, err error) {
	err = db.update(func(tx *bolt.Tx) error {
		for _, count := range periods(tx, VisitFilter{}.span()) {
			deleted += count
		}
		for _, name := range [][]byte{visitsBucket, visitIndexBucket, visitTallyBucket} {
			if err := tx.DeleteBucket(name); err != nil {
				return err
			}
		}
		return prepare(tx)
	})
	if err != nil {
		return 0, err
	}
	return deleted, nil
}
