package store

import (
	"encoding/json"

	bolt "go.etcd.io/bbolt"

	"github.com/troupe-project/troupe/internal/record"
)

var sharesBucket = []byte("shares") // id: JSON

// PutShare stores a share.
func (db *DB) PutShare(share record.Share) error {
	data, err := json.Marshal(share)
	if err != nil {
		return err
	}
	return db.update(func(tx *bolt.Tx) error { return tx.Bucket(sharesBucket).Put([]byte(share.ID), data) })
}

// DeleteShare deletes a share, if it is stored.
func (db *DB) DeleteShare(id string) error {
	return db.update(func(tx *bolt.Tx) error { return tx.Bucket(sharesBucket).Delete([]byte(id)) })
}

// Shares returns every stored share.
func (db *DB) Shares() (shares []record.Share, err error) {
	err = db.view(func(tx *bolt.Tx) error {
		return tx.Bucket(sharesBucket).ForEach(func(_, data []byte) error {
			var share record.Share
			if err := json.Unmarshal(data, &share); err != nil {
				return damaged(err)
			}
			shares = append(shares, share)
			return nil
		})
	})
	return shares, err
}
