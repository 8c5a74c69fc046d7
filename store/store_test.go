package store

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	bolt "go.etcd.io/bbolt"

	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/record"
)

func openTemporary(t testing.TB) *DB {
	db, err := Open(filepath.Join(t.TempDir(), "troupe.db"))
	require.NoError(t, err)
	db.bolt.NoSync = true
	t.Cleanup(func() { db.Close() })
	return db
}

func filled(t *testing.T) *DB {
	db := openTemporary(t)
	var changes []Change
	for range 300 {
		changes = append(changes, AddVisit(record.Visit{ID: record.NewID(), URL: "https://example.com/", Title: "needle"}))
	}
	require.NoError(t, db.Apply(changes))
	return db
}

func rewrite(t *testing.T, db *DB, change func([]byte) []byte) []byte {
	require.NoError(t, db.Close())
	data, err := os.ReadFile(db.path)
	require.NoError(t, err)
	data = change(data)
	require.NoError(t, os.WriteFile(db.path, data, 0o600))
	return data
}

func TestOpenRefusesABadFileAndLeavesItUntouched(t *testing.T) {
	page := os.Getpagesize()
	for name, c := range map[string]struct {
		edit  func(*bolt.Tx) error
		spoil func([]byte) []byte
		cause string
	}{
		"newer":       {edit: func(tx *bolt.Tx) error { return tx.Bucket(metaBucket).Put(versionKey, []byte("2")) }, cause: "has format 2"},
		"another app": {edit: func(tx *bolt.Tx) error { return tx.DeleteBucket(metaBucket) }, cause: "no format version"},
		"text":        {spoil: func([]byte) []byte { return []byte("hello\n") }, cause: "is damaged"},
		"cut short":   {spoil: func(data []byte) []byte { return data[:5*page] }, cause: "cut short"},
		"no header":   {spoil: func(data []byte) []byte { clear(data[:2*page]); return data }, cause: "is damaged"},
		"no pages":    {spoil: func(data []byte) []byte { clear(data[2*page:]); return data }, cause: "is damaged"},
	} {
		t.Run(name, func(t *testing.T) {
			db := filled(t)
			if c.edit != nil {
				require.NoError(t, db.update(c.edit))
				c.spoil = bytes.Clone
			}
			before := rewrite(t, db, c.spoil)

			_, err := Open(db.path)
			assert.ErrorContains(t, err, c.cause)
			assert.ErrorContains(t, err, db.path)
			after, _ := os.ReadFile(db.path)
			assert.True(t, bytes.Equal(before, after), "the file was changed")
		})
	}
}

func TestDamageMetLaterIsAnErrorAndDeletingAllGetsPastBadRecords(t *testing.T) {
	db := filled(t)
	rewrite(t, db, func(data []byte) []byte { return bytes.ReplaceAll(data, []byte(`"needle"`), make([]byte, 8)) })
	db, err := Open(db.path)
	require.NoError(t, err)
	defer db.Close()

	_, _, err = db.Visits(VisitFilter{}, 0, 10)
	assert.True(t, fault.Storage.Is(err))
	assert.ErrorContains(t, err, "is damaged")

	deleted, err := db.DeleteVisits(VisitFilter{})
	require.NoError(t, err)
	assert.Equal(t, 300, deleted)
}

func TestOpenNamesAnotherHolder(t *testing.T) {
	t.Parallel()
	_, err := Open(openTemporary(t).path)
	assert.ErrorContains(t, err, "in use by another process")
}
