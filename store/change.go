package store

import (
	"encoding/json"
	"time"

	bolt "go.etcd.io/bbolt"

	"github.com/troupe-project/troupe/internal/record"
)

// Longer text is cut, and ends with an ellipsis.
const (
	maxURL     = 8 << 10
	maxTitle   = 2 << 10
	maxCommand = 128 << 10
)

// Change is one write that waits to be applied.
type Change struct {
	// Size is about how many bytes of memory the change holds.
	Size  int
	apply func(*batch) error
}

const changeOverhead = 256

// batch is one transaction of changes.
type batch struct {
	*bolt.Tx
	terminals map[int]bool // those that got a command
}

// Apply makes the changes in order, all or none, and returns once they are on disk.
func (db *DB) Apply(changes []Change) error {
	return db.update(func(tx *bolt.Tx) error {
		// Keys arrive in rising order, so a split page gets no more of them.
		for _, name := range [][]byte{visitsBucket, visitIndexBucket, commandsBucket} {
			tx.Bucket(name).FillPercent = 0.9
		}
		b := &batch{Tx: tx, terminals: map[int]bool{}}
		for _, change := range changes {
			if err := change.apply(b); err != nil {
				return err
			}
		}
		for terminalID := range b.terminals {
			if err := trimCommands(tx, terminalID, keptCommands); err != nil {
				return err
			}
		}
		return nil
	})
}

// Expire deletes the visits and commands made before a time.
func (db *DB) Expire(before time.Time) error {
	if _, err := db.DeleteVisits(VisitFilter{Before: before}); err != nil {
		return err
	}
	_, err := db.deleteSpan(commandsBucket, span{to: record.At(before)}, removeCommand)
	return err
}

func save(bucket *bolt.Bucket, id record.ID, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return bucket.Put(keyOf(nil, id), data)
}

// load returns nil when there is no such record.
func load[T any](bucket *bolt.Bucket, id record.ID) (*T, error) {
	data := bucket.Get(keyOf(nil, id))
	if data == nil {
		return nil, nil
	}
	value := new(T)
	if err := json.Unmarshal(data, value); err != nil {
		return nil, damaged(err)
	}
	return value, nil
}

// loadAll appends the records that an index named.
func loadAll[T any](into []T, bucket *bolt.Bucket, ids []record.ID) ([]T, error) {
	for _, id := range ids {
		value, err := load[T](bucket, id)
		if err != nil {
			return nil, err
		}
		if value == nil {
			return nil, damaged("an index names a missing record")
		}
		into = append(into, *value)
	}
	return into, nil
}
