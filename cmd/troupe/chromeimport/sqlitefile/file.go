// Package sqlitefile reads the rows of a table from the bytes of an SQLite
// database (https://sqlite.org/fileformat2.html). A whole SQL engine would slow
// every start of the program, for the sake of one table scan.
package sqlitefile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"runtime"
)

// ErrDamaged reports bytes that are not a whole SQLite database.
var ErrDamaged = errors.New("not a whole SQLite database")

const (
	fileHeader   = 100
	interiorPage = 5
	leafPage     = 13
)

var order = binary.BigEndian

// Row has the value of each column: nil, an int64, a float64, or a []byte for text and blobs.
// A column that was added after the row was written is absent, whatever its default.
type Row map[string]any

// Text returns a text or blob column.
func (r Row) Text(column string) string {
	value, _ := r[column].([]byte)
	return string(value)
}

// Int returns an integer column.
func (r Row) Int(column string) int64 {
	value, _ := r[column].(int64)
	return value
}

type file struct {
	data []byte
	// logged has the pages that the write-ahead log has replaced.
	logged           map[uint32][]byte
	pageSize, usable int
	// unread is how many more pages a scan may read, so that a cycle ends.
	unread int
}

// Table returns the rows of an ordinary table in a UTF-8 database. wal is its
// write-ahead log, if it has one.
func Table(database, wal []byte, name string) (rows []Row, err error) {
	// Every offset comes from the file, so one that is out of range is damage.
	defer func() {
		reason := recover()
		if _, outOfRange := reason.(runtime.Error); outOfRange || reason == any(ErrDamaged) {
			rows, err = nil, ErrDamaged
		} else if reason != nil {
			panic(reason)
		}
	}()
	if !bytes.HasPrefix(database, []byte("SQLite format 3\x00")) {
		return nil, ErrDamaged
	}
	f := &file{data: database[:len(database):len(database)], pageSize: int(order.Uint16(database[16:])), unread: (len(database) + len(wal)) / 256}
	if f.pageSize == 1 {
		f.pageSize = 1 << 16
	}
	f.usable, f.logged = f.pageSize-int(database[20]), committedPages(wal, f.pageSize)
	for _, object := range f.scan(1, []string{"type", "name", "table", "root", "sql"}, nil) {
		if object.Text("type") == "table" && object.Text("name") == name {
			return f.scan(uint32(object.Int("root")), columnsOf(object.Text("sql")), nil), nil
		}
	}
	return nil, fmt.Errorf("the database has no table %s", name)
}

func (f *file) page(number uint32) []byte {
	if f.unread--; f.unread < 0 {
		panic(ErrDamaged)
	}
	if page, ok := f.logged[number]; ok {
		return page
	}
	return f.data[int(number-1)*f.pageSize:][:f.pageSize]
}

// scan appends the rows of the b-tree under a page.
func (f *file) scan(number uint32, columns []string, rows []Row) []Row {
	page := f.page(number)
	header := page
	if number == 1 {
		header = page[fileHeader:]
	}
	cells := int(order.Uint16(header[3:]))
	switch header[0] {
	case leafPage:
		for i := range cells {
			rows = append(rows, decodeRecord(f.payload(page[order.Uint16(header[8+2*i:]):]), columns))
		}
		return rows
	case interiorPage:
		for i := range cells {
			rows = f.scan(order.Uint32(page[order.Uint16(header[12+2*i:]):]), columns, rows)
		}
		return f.scan(order.Uint32(header[8:]), columns, rows)
	default:
		panic(ErrDamaged)
	}
}

// payload returns a leaf cell's record, with the part that is on overflow pages.
func (f *file) payload(cell []byte) []byte {
	size, cell := varint(cell)
	_, cell = varint(cell) // the rowid
	most := f.usable - 35
	if size <= most {
		return cell[:size:size]
	}
	least := (f.usable-12)*32/255 - 23
	local := least + (size-least)%(f.usable-4)
	if local > most {
		local = least
	}
	payload := bytes.Clone(cell[:local])
	for next := order.Uint32(cell[local:]); len(payload) < size; {
		page := f.page(next)
		next = order.Uint32(page)
		payload = append(payload, page[4:][:min(size-len(payload), f.usable-4)]...)
	}
	return payload
}
