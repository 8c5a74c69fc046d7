package render

import (
	"bytes"
	"cmp"
	"image"
	"image/color"
	"image/gif"
	"image/jpeg"
	"image/png"
	"maps"
	"slices"
	"strings"

	colorful "github.com/lucasb-eyer/go-colorful"
	"golang.org/x/image/colornames"
)

const (
	jpegQuality = 90
	gifColors   = 256
)

// Encode writes a picture as "jpeg", "gif", or else PNG.
func Encode(picture *image.RGBA, format string) ([]byte, error) {
	var out bytes.Buffer
	var err error
	switch format {
	case "jpeg":
		err = jpeg.Encode(&out, picture, &jpeg.Options{Quality: jpegQuality})
	case "gif":
		err = gif.Encode(&out, paletted(picture), nil)
	default:
		err = (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&out, picture)
	}
	return out.Bytes(), err
}

// paletted keeps the commonest colours exact, and does not dither: text stays sharp.
func paletted(picture *image.RGBA) *image.Paletted {
	counts := map[color.RGBA]int{}
	eachRun(picture, func(c color.RGBA, from, to int) { counts[c] += to - from })
	common := slices.SortedFunc(maps.Keys(counts), func(a, b color.RGBA) int {
		return cmp.Or(counts[b]-counts[a], bytes.Compare([]byte{a.R, a.G, a.B}, []byte{b.R, b.G, b.B}))
	})
	var palette color.Palette
	for _, c := range common[:min(len(common), gifColors)] {
		palette = append(palette, c)
	}
	nearest := make(map[color.RGBA]uint8, len(common))
	for _, c := range common {
		nearest[c] = uint8(palette.Index(c) & 0xff)
	}
	out := image.NewPaletted(picture.Rect, palette)
	eachRun(picture, func(c color.RGBA, from, to int) {
		for index := nearest[c]; from < to; from++ {
			out.Pix[from] = index
		}
	})
	return out
}

// eachRun visits the stretches of pixels that have one colour.
func eachRun(picture *image.RGBA, visit func(c color.RGBA, from, to int)) {
	at := func(i int) [4]uint8 { return [4]uint8(picture.Pix[4*i:]) }
	for from, to, end := 0, 0, len(picture.Pix)/4; from < end; from = to {
		c := at(from)
		for to < end && at(to) == c {
			to++
		}
		visit(color.RGBA{c[0], c[1], c[2], c[3]}, from, to)
	}
}

// ParseColor reads a CSS colour name, or three or six hex digits with or without #.
func ParseColor(text string) (color.RGBA, bool) {
	if named, ok := colornames.Map[strings.ToLower(text)]; ok {
		return named, true
	}
	parsed, err := colorful.Hex("#" + strings.TrimPrefix(text, "#"))
	r, g, b := parsed.RGB255()
	return color.RGBA{r, g, b, opaque}, err == nil
}
