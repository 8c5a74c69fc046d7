package sqlitefile

import (
	"bytes"
	"encoding/binary"
	"maps"
)

// MidTransaction reports, from a database's rollback journal, whether the
// database may be half written.
func MidTransaction(journal []byte) bool {
	return bytes.HasPrefix(journal, []byte("\xd9\xd5\x05\xf9\x20\xa1\x63\xd7"))
}

// committedPages returns the newest committed version of each page in a write-ahead log.
func committedPages(wal []byte, pageSize int) map[uint32][]byte {
	const logHeader, frameHeader = 32, 24
	if len(wal) < logHeader {
		return nil
	}
	sum := checksum{words: binary.LittleEndian}
	if wal[3]&1 == 1 {
		sum.words = binary.BigEndian
	}
	sum.add(wal[:24])
	committed, pending := map[uint32][]byte{}, map[uint32][]byte{}
	for at := logHeader; at+frameHeader+pageSize <= len(wal); at += frameHeader + pageSize {
		header, page := wal[at:][:frameHeader], wal[at+frameHeader:][:pageSize:pageSize]
		sum.add(header[:8])
		sum.add(page)
		// A frame with another salt is left over from before a checkpoint, and one with another sum is torn.
		if !bytes.Equal(header[8:16], wal[16:24]) || sum.first != order.Uint32(header[16:]) || sum.second != order.Uint32(header[20:]) {
			break
		}
		pending[order.Uint32(header)] = page
		if isCommit := order.Uint32(header[4:]) != 0; isCommit {
			maps.Copy(committed, pending)
			clear(pending)
		}
	}
	return committed
}

// checksum runs over a log from its start.
type checksum struct {
	words         binary.ByteOrder
	first, second uint32
}

func (c *checksum) add(data []byte) {
	for ; len(data) >= 8; data = data[8:] {
		c.first += c.words.Uint32(data) + c.second
		c.second += c.words.Uint32(data[4:]) + c.first
	}
}
