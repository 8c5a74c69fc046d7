package store

import (
	"bytes"
	"iter"
	"math"

	bolt "go.etcd.io/bbolt"

	"github.com/troupe-project/troupe/internal/record"
)

const endOfTime = record.ID(math.MaxInt64)

// span is the keys under one prefix whose ids lie in [from, to).
type span struct {
	prefix   []byte
	from, to record.ID
}

// newestFirst must come before any delete in its transaction: walking backwards,
// bbolt stops at a page that the transaction has emptied.
func (s span) newestFirst(bucket *bolt.Bucket) iter.Seq2[record.ID, []byte] {
	return func(yield func(record.ID, []byte) bool) {
		cursor, lowest := bucket.Cursor(), keyOf(s.prefix, s.from)
		newest := cursor.Prev
		if above, _ := cursor.Seek(keyOf(s.prefix, s.to)); above == nil {
			newest = cursor.Last
		}
		key, value := newest()
		for key != nil && bytes.Compare(key, lowest) >= 0 && yield(idOf(key), value) {
			key, value = cursor.Prev()
		}
	}
}

// ids returns up to limit ids, newest first, after skipping some.
func (s span) ids(bucket *bolt.Bucket, skip, limit int) []record.ID {
	var ids []record.ID
	for id := range s.newestFirst(bucket) {
		if len(ids) == limit {
			break
		}
		if skip--; skip < 0 {
			ids = append(ids, id)
		}
	}
	return ids
}

func (s span) count(bucket *bolt.Bucket) (n int) {
	for range s.newestFirst(bucket) {
		n++
	}
	return n
}

// deleteBatch bounds a deleting transaction, so that new records wait only briefly behind it.
const deleteBatch = 1000

// deleteSpan calls remove for every id of a span of the named bucket, and returns how many there were.
func (db *DB) deleteSpan(bucket []byte, s span, remove func(*bolt.Tx, record.ID) error) (deleted int, err error) {
	for {
		var ids []record.ID
		err := db.update(func(tx *bolt.Tx) error {
			ids = s.ids(tx.Bucket(bucket), 0, deleteBatch)
			for _, id := range ids {
				if err := remove(tx, id); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return deleted, err
		}
		if deleted += len(ids); len(ids) < deleteBatch {
			return deleted, nil
		}
		s.to = ids[len(ids)-1]
	}
}
