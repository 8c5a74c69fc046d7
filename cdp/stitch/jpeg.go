package stitch

import (
	"bytes"
	"cmp"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"image/png"
)

// joinAsJPEG stacks PNG strips, and encodes them as one JPEG.
func joinAsJPEG(strips [][]byte, quality int) ([]byte, error) {
	whole := &stack{strips: strips}
	for _, strip := range strips {
		size, err := png.DecodeConfig(bytes.NewReader(strip))
		if err != nil {
			return nil, err
		}
		whole.bounds.Max = image.Pt(size.Width, whole.bounds.Max.Y+size.Height)
	}
	var file bytes.Buffer
	err := jpeg.Encode(&file, whole, &jpeg.Options{Quality: quality})
	return file.Bytes(), cmp.Or(whole.err, err)
}

// stack is an image that is read from the top down, as the encoder does, and so
// need hold only two strips decoded.
type stack struct {
	bounds image.Rectangle
	// strips are those not decoded yet.
	strips            [][]byte
	previous, current image.RGBA
	// pixel is lent to the encoder, which would otherwise allocate for each.
	pixel color.RGBA
	err   error
}

func (s *stack) ColorModel() color.Model { return color.RGBAModel }

func (s *stack) Bounds() image.Rectangle { return s.bounds }

func (s *stack) At(x, y int) color.Color {
	for y >= s.current.Rect.Max.Y && s.err == nil {
		s.advance()
	}
	if y < s.current.Rect.Min.Y {
		s.pixel = s.previous.RGBAAt(x, y)
	} else {
		s.pixel = s.current.RGBAAt(x, y)
	}
	return &s.pixel
}

func (s *stack) advance() {
	var strip image.Image
	if strip, s.err = png.Decode(bytes.NewReader(s.strips[0])); s.err != nil {
		return
	}
	next := image.NewRGBA(strip.Bounds().Add(image.Pt(0, s.current.Rect.Max.Y)))
	draw.Draw(next, next.Rect, strip, image.Point{}, draw.Src)
	s.strips, s.previous, s.current = s.strips[1:], s.current, *next
}
