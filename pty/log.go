package pty

const blockSize = 64 << 10

// Log keeps the newest bytes of a stream, addressed by their offset in it. It
// takes memory only as it fills. Bytes never change once written, so a slice
// from it may be read at any later time. The zero Log is empty and keeps
// OutputLimit bytes. It is not safe for concurrent use.
type Log struct {
	blocks [][]byte // All but the last are full.
	base   int64    // The offset of the first block.
	end    int64
}

// Append adds p, and forgets what no longer fits.
func (l *Log) Append(p []byte) {
	l.end += int64(len(p))
	for len(p) > 0 {
		if len(l.blocks) == 0 {
			l.blocks = append(l.blocks, nil)
		} else if len(l.blocks[len(l.blocks)-1]) == blockSize {
			l.blocks = append(l.blocks, make([]byte, 0, blockSize))
		}
		last := &l.blocks[len(l.blocks)-1]
		n := min(len(p), blockSize-len(*last))
		*last = append(*last, p[:n]...)
		p = p[n:]
	}
	for l.base+blockSize <= l.Start() {
		l.blocks[0] = nil
		l.blocks = l.blocks[1:]
		l.base += blockSize
	}
}

// Start is the offset of the oldest byte kept.
func (l *Log) Start() int64 { return max(0, l.end-OutputLimit) }

// End is the number of bytes ever appended.
func (l *Log) End() int64 { return l.end }

// At returns some of the bytes from offset on: at least one, unless offset is
// End. The offset must not be before Start.
func (l *Log) At(offset int64) []byte {
	if offset >= l.end {
		return nil
	}
	offset -= l.base
	return l.blocks[offset/blockSize][offset%blockSize:]
}

// Since returns everything that is kept from offset on, in pieces.
func (l *Log) Since(offset int64) [][]byte {
	var pieces [][]byte
	for offset = max(offset, l.Start()); offset < l.end; {
		piece := l.At(offset)
		pieces = append(pieces, piece)
		offset += int64(len(piece))
	}
	return pieces
}
