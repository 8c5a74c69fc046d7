package stitch

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/draw"
	"image/jpeg"
	"image/png"
	"slices"
)

// The format: https://www.w3.org/Graphics/JPEG/itu-t81.pdf, annex B.
const (
	markerFrame, markerScan, markerInterval, markerRestart, markerEnd = 0xc0, 0xda, 0xdd, 0xd0, 0xd9
	// blockSize is the side of the squares that image/jpeg codes.
	blockSize = 16
)

// jpegJoiner encodes each row of blocks as a picture of its own. Their tables are
// all the same, so with restart markers between them their scans make one.
type jpegJoiner struct {
	quality int
	// band collects the next row of blocks, and filled counts the rows of pixels that it has.
	band   *image.RGBA
	filled int
	height int
	// head is the first band's file as far as its scan's data.
	head, scans []byte
	encoded     bytes.Buffer
}

func (j *jpegJoiner) add(file []byte) error {
	strip, err := png.Decode(bytes.NewReader(file))
	if err != nil {
		return err
	}
	size := strip.Bounds().Size()
	if j.band == nil {
		j.band = image.NewRGBA(image.Rect(0, 0, size.X, blockSize))
	}
	for y := range size.Y {
		draw.Draw(j.band, image.Rect(0, j.filled, size.X, j.filled+1), strip, image.Pt(0, y), draw.Src)
		if j.filled++; j.filled == blockSize {
			if err := j.encodeBand(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (j *jpegJoiner) encodeBand() error {
	j.encoded.Reset()
	if err := jpeg.Encode(&j.encoded, j.band.SubImage(image.Rect(0, 0, j.band.Rect.Dx(), j.filled)), &jpeg.Options{Quality: j.quality}); err != nil {
		return err
	}
	file := j.encoded.Bytes()
	_, data := segment(file, markerScan)
	if j.head == nil {
		j.head = slices.Clone(file[:data])
	} else {
		j.scans = append(j.scans, 0xff, markerRestart+byte((j.height/blockSize-1)%8))
	}
	j.scans = append(j.scans, bytes.TrimSuffix(file[data:], []byte{0xff, markerEnd})...)
	j.height, j.filled = j.height+j.filled, 0
	return nil
}

func (j *jpegJoiner) finish() ([]byte, error) {
	if j.filled > 0 {
		if err := j.encodeBand(); err != nil {
			return nil, err
		}
	}
	const heightOffset = 5
	frame, _ := segment(j.head, markerFrame)
	binary.BigEndian.PutUint16(j.head[frame+heightOffset:], uint16(j.height))
	blocksAcross := (j.band.Rect.Dx() + blockSize - 1) / blockSize
	interval := binary.BigEndian.AppendUint16([]byte{0xff, markerInterval, 0, 4}, uint16(blocksAcross))
	scan, _ := segment(j.head, markerScan)
	return slices.Concat(j.head[:scan], interval, j.head[scan:], j.scans, []byte{0xff, markerEnd}), nil
}

// segment finds a marker's segment in a file that image/jpeg has written.
func segment(file []byte, marker byte) (start, end int) {
	for end = 2; file[start+1] != marker; {
		start, end = end, end+2+int(binary.BigEndian.Uint16(file[end+2:]))
	}
	return start, end
}
