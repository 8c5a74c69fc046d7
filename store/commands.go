package store

import (
	"bytes"
	"encoding/binary"
	"slices"

	bolt "go.etcd.io/bbolt"

	"github.com/troupe-project/troupe/internal/clip"
	"github.com/troupe-project/troupe/internal/record"
)

var (
	commandsBucket     = []byte("commands")      // id: JSON
	commandIndexBucket = []byte("command-index") // terminal, id
)

// keptCommands is how many records a terminal keeps. Older ones make room.
const keptCommands = 1000

func commandsOf(terminalID int) span {
	return span{prefix: binary.BigEndian.AppendUint64(nil, uint64(terminalID)), to: endOfTime}
}

// PutCommand stores a command, or a later state of one.
func PutCommand(c record.Command) Change {
	c.Command = clip.Text(c.Command, maxCommand)
	return Change{changeOverhead + len(c.Command), func(b *batch) error {
		b.terminals[c.TerminalID] = true
		if err := b.Bucket(commandIndexBucket).Put(keyOf(commandsOf(c.TerminalID).prefix, c.ID), []byte{}); err != nil {
			return err
		}
		return save(b.Bucket(commandsBucket), c.ID, c)
	}}
}

// DeleteCommands deletes every command of a terminal.
func DeleteCommands(terminalID int) Change {
	return Change{changeOverhead, func(b *batch) error { return trimCommands(b.Tx, terminalID, 0) }}
}

func trimCommands(tx *bolt.Tx, terminalID, keep int) error {
	var ids []record.ID
	prefix, cursor := commandsOf(terminalID).prefix, tx.Bucket(commandIndexBucket).Cursor()
	for key, _ := cursor.Seek(prefix); bytes.HasPrefix(key, prefix); key, _ = cursor.Next() {
		ids = append(ids, idOf(key))
	}
	for _, id := range ids[:max(len(ids)-keep, 0)] {
		if err := removeCommand(tx, id); err != nil {
			return err
		}
	}
	return nil
}

func removeCommand(tx *bolt.Tx, id record.ID) error {
	c, err := load[record.Command](tx.Bucket(commandsBucket), id)
	if c == nil {
		return err
	}
	if err := tx.Bucket(commandIndexBucket).Delete(keyOf(commandsOf(c.TerminalID).prefix, id)); err != nil {
		return err
	}
	return tx.Bucket(commandsBucket).Delete(keyOf(nil, id))
}

// Commands returns the newest commands of a terminal, oldest first.
func (db *DB) Commands(terminalID, limit int) (commands []record.Command, err error) {
	err = db.view(func(tx *bolt.Tx) error {
		ids := commandsOf(terminalID).ids(tx.Bucket(commandIndexBucket), 0, limit)
		slices.Reverse(ids)
		commands, err = loadAll(commands, tx.Bucket(commandsBucket), ids)
		return err
	})
	return commands, err
}

// Command returns one command, or nil when none has that id.
func (db *DB) Command(id record.ID) (command *record.Command, err error) {
	err = db.view(func(tx *bolt.Tx) error {
		command, err = load[record.Command](tx.Bucket(commandsBucket), id)
		return err
	})
	return command, err
}
