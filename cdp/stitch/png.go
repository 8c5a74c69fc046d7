package stitch

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"slices"

	"github.com/klauspost/compress/zlib"
)

// The format: https://www.w3.org/TR/png-3/
const (
	signature    = "\x89PNG\r\n\x1a\n"
	headerLength = 13

	filterNone, filterSub, filterUp, filterAverage, filterPaeth = 0, 1, 2, 3, 4
)

// pixelSizes is in bytes, by the end of the header: 8-bit RGB or RGBA, not interlaced.
var pixelSizes = map[string]int{"\x08\x02\x00\x00\x00": 3, "\x08\x06\x00\x00\x00": 4}

var errStrip = errors.New("the browser's strips of the screenshot do not fit together")

// pngJoiner passes rows through still filtered, so the picture is never decoded or held in memory.
type pngJoiner struct {
	header     []byte
	height     uint32
	rows       bytes.Buffer
	compressor *zlib.Writer
}

func (j *pngJoiner) add(strip []byte) error {
	header, data := readChunks(strip)
	if j.compressor == nil {
		j.header = slices.Clone(header)
		j.compressor, _ = zlib.NewWriterLevel(&j.rows, zlib.BestSpeed)
	}
	if len(header) != headerLength || !bytes.Equal(header[:4], j.header[:4]) || !bytes.Equal(header[8:], j.header[8:]) {
		return errStrip
	}
	j.height += binary.BigEndian.Uint32(header[4:])
	return copyRows(j.compressor, header, data)
}

func (j *pngJoiner) finish() ([]byte, error) {
	if err := j.compressor.Close(); err != nil {
		return nil, err
	}
	binary.BigEndian.PutUint32(j.header[4:], j.height)
	file := appendChunk([]byte(signature), "IHDR", j.header)
	return appendChunk(appendChunk(file, "IDAT", j.rows.Bytes()), "IEND", nil), nil
}

// readChunks returns a PNG's header and its compressed rows.
func readChunks(file []byte) (header []byte, data io.Reader) {
	const framing = 12
	var parts []io.Reader
	for rest := bytes.TrimPrefix(file, []byte(signature)); len(rest) >= framing; {
		length := min(int(binary.BigEndian.Uint32(rest)), len(rest)-framing)
		switch body := rest[8 : 8+length]; string(rest[4:8]) {
		case "IHDR":
			header = body
		case "IDAT":
			parts = append(parts, bytes.NewReader(body))
		}
		rest = rest[framing+length:]
	}
	return header, io.MultiReader(parts...)
}

func appendChunk(file []byte, kind string, body []byte) []byte {
	file = binary.BigEndian.AppendUint32(file, uint32(len(body)))
	start := len(file)
	file = append(append(file, kind...), body...)
	return binary.BigEndian.AppendUint32(file, crc32.ChecksumIEEE(file[start:]))
}

func copyRows(to io.Writer, header []byte, data io.Reader) error {
	pixelSize := pixelSizes[string(header[8:])]
	if pixelSize == 0 {
		return errStrip
	}
	rows, err := zlib.NewReader(data)
	if err != nil {
		return err
	}
	first := make([]byte, 1+int(binary.BigEndian.Uint32(header))*pixelSize)
	if _, err := io.ReadFull(rows, first); err != nil {
		return err
	}
	detach(first, pixelSize)
	_, err = io.Copy(to, io.MultiReader(bytes.NewReader(first), rows))
	return err
}

// detach rewrites a strip's first row, which was filtered against zeros above
// it, so that it does not depend on the row above.
func detach(row []byte, pixelSize int) {
	switch row[0] {
	case filterUp:
		row[0] = filterNone
	case filterPaeth:
		row[0] = filterSub
	case filterAverage:
		row[0] = filterNone
		for i := 1 + pixelSize; i < len(row); i++ {
			row[i] += row[i-pixelSize] / 2
		}
	}
}
