// Package store keeps troupe's records in one bbolt file. Its methods wait for
// the disk and may be called from several goroutines.
package store

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"strconv"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/record"
)

// formatVersion goes up when an older troupe would misread the file. A new
// bucket alone does not need it.
const formatVersion = 1

var (
	metaBucket = []byte("meta")
	versionKey = []byte("version")

	buckets = [][]byte{metaBucket, visitsBucket, visitIndexBucket, visitTallyBucket, commandsBucket, commandIndexBucket, sharesBucket}

	errDamaged = errors.New("is damaged")
)

// DB is an open store.
type DB struct {
	bolt *bolt.DB
	path string
}

// Open opens the file at path, or creates it. A file that is damaged or was
// written by a newer troupe is refused and left as it is.
func Open(path string) (*DB, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > 0 {
		if err := inspect(path, info.Size()); err != nil {
			return nil, err
		}
	}
	db, err := open(path, false)
	if err != nil {
		return nil, err
	}
	if err := db.update(prepare); err != nil {
		_ = db.Close()
		return nil, err
	}
	return db, nil
}

// Close waits for running calls, and closes the file.
func (db *DB) Close() error { return db.bolt.Close() }

func open(path string, readOnly bool) (*DB, error) {
	db := &DB{path: path}
	return db, db.guard("open", func() (err error) {
		options := &bolt.Options{ReadOnly: readOnly, Timeout: time.Second, FreelistType: bolt.FreelistMapType}
		db.bolt, err = bolt.Open(path, 0o600, options)
		if _, unreachable := errors.AsType[*os.PathError](err); err == nil || unreachable {
			return err
		}
		if errors.Is(err, bolterrors.ErrTimeout) {
			return fault.Storage.New("%s is in use by another process; stop that one first", path)
		}
		return damaged(err)
	})
}

// inspect checks an existing file without writing to it.
func inspect(path string, size int64) error {
	db, err := open(path, true)
	if err != nil {
		return err
	}
	defer db.Close()
	return db.view(func(tx *bolt.Tx) error {
		if tx.Size() > size {
			return damaged(fmt.Sprintf("it is cut short at %d of %d bytes", size, tx.Size()))
		}
		meta := tx.Bucket(metaBucket)
		if meta == nil {
			return tx.ForEach(func([]byte, *bolt.Bucket) error { return damaged("it has no format version") })
		}
		version, err := strconv.Atoi(string(meta.Get(versionKey)))
		if err != nil {
			return damaged("its format version is unreadable")
		}
		if version > formatVersion {
			return fault.Storage.New("%s has format %d and this troupe reads up to %d; upgrade troupe, or move the file away",
				path, version, formatVersion)
		}
		return nil
	})
}

func prepare(tx *bolt.Tx) error {
	for _, name := range buckets {
		if _, err := tx.CreateBucketIfNotExists(name); err != nil {
			return err
		}
	}
	return tx.Bucket(metaBucket).Put(versionKey, []byte(strconv.Itoa(formatVersion)))
}

func (db *DB) view(read func(*bolt.Tx) error) error {
	return db.guard("read", func() error { return db.bolt.View(read) })
}

func (db *DB) update(write func(*bolt.Tx) error) error {
	return db.guard("write", func() error { return db.bolt.Update(write) })
}

// guard turns every failure into a fault that names the file. bbolt panics on a
// damaged page, or follows it out of the mapped file.
func (db *DB) guard(verb string, work func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = damaged(cause)
		}
		switch {
		case err == nil, fault.Storage.Is(err):
		case errors.Is(err, errDamaged):
			err = fault.Storage.New("%s %w; restore it from a backup, or move it away to start empty", db.path, err)
		default:
			err = fault.Storage.New("cannot %s %s: %w; check the disk's free space and the file's permissions", verb, db.path, err)
		}
	}()
	return work()
}

func damaged(cause any) error { return fmt.Errorf("%w (%v)", errDamaged, cause) }

// keyOf appends an id to a copy of prefix, so that keys of one prefix sort by age.
func keyOf(prefix []byte, id record.ID) []byte {
	key := append(make([]byte, 0, len(prefix)+8), prefix...)
	return binary.BigEndian.AppendUint64(key, uint64(id))
}

func idOf(key []byte) record.ID { return record.ID(binary.BigEndian.Uint64(key[len(key)-8:])) }
