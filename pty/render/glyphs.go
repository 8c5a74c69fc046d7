package render

import (
	"image"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gomono"
	"golang.org/x/image/font/gofont/gomonobold"
	"golang.org/x/image/font/gofont/gomonobolditalic"
	"golang.org/x/image/font/gofont/gomonoitalic"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
	"golang.org/x/text/unicode/norm"

	"github.com/troupe-project/troupe/pty/screen"
)

const fontAttrs = screen.Bold | screen.Italic

var fonts = sync.OnceValue(func() map[screen.Attrs]*opentype.Font {
	parsed := map[screen.Attrs]*opentype.Font{}
	for attrs, file := range map[screen.Attrs][]byte{
		0: gomono.TTF, screen.Bold: gomonobold.TTF, screen.Italic: gomonoitalic.TTF, fontAttrs: gomonobolditalic.TTF,
	} {
		parsed[attrs] = must(opentype.Parse(file))
	}
	return parsed
})

// must is for errors that only a damaged built-in font could cause.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// lookalikes stand in for symbols that prompts and test runners use and Go Mono lacks.
var lookalikes = map[rune]rune{
	'❯': '>', '❮': '<', '➜': '→', '▶': '►', '◀': '◄', '◆': '♦', '✓': '√', '✔': '√', '✗': '×', '✘': '×', '✖': '×', '⏺': '●',
}

// glyphs makes the masks of characters at one size, each once.
type glyphs struct {
	cell     image.Point
	baseline int
	stroke   int
	faces    map[screen.Attrs]font.Face
	masks    map[glyph]*image.Alpha
	fallback fallback
}

type glyph struct {
	char  string
	attrs screen.Attrs
}

func newGlyphs(size int) *glyphs {
	g := &glyphs{stroke: max(1, size/12), faces: map[screen.Attrs]font.Face{}, masks: map[glyph]*image.Alpha{}}
	options := &opentype.FaceOptions{Size: float64(size), DPI: 72, Hinting: font.HintingFull}
	g.fallback = fallback{options: options, began: time.Now()}
	for attrs, parsed := range fonts() {
		g.faces[attrs] = must(opentype.NewFace(parsed, options))
	}
	advance, _ := g.faces[0].GlyphAdvance('M')
	metrics := g.faces[0].Metrics()
	g.baseline = metrics.Ascent.Ceil()
	g.cell = image.Pt(advance.Ceil(), g.baseline+metrics.Descent.Ceil())
	return g
}

func (g *glyphs) mask(char string, width int, attrs screen.Attrs) *image.Alpha {
	key := glyph{char, attrs & fontAttrs}
	if g.masks[key] == nil {
		g.masks[key] = g.draw(key, width)
	}
	return g.masks[key]
}

func (g *glyphs) draw(key glyph, width int) *image.Alpha {
	w, h := width*g.cell.X, g.cell.Y
	c := canvas{image.NewAlpha(image.Rect(0, 0, w, h)), w, h, g.stroke}
	r, _ := utf8.DecodeRuneInString(norm.NFC.String(key.char))
	if c.shape(r) {
		return c.Alpha
	}
	if other, ok := lookalikes[r]; ok {
		r = other
	}
	face, dot := g.faces[key.attrs], fixed.P(0, g.baseline)
	if _, ok := face.GlyphAdvance(r); !ok {
		if unicode.IsSpace(r) {
			return c.Alpha
		}
		if face = g.fallback.faceFor(r); face == nil {
			c.placeholder()
			return c.Alpha
		}
		advance, _ := face.GlyphAdvance(r)
		dot.X = fixed.I(max(0, w-advance.Round()) / 2)
	}
	slanted := image.NewAlpha(image.Rect(0, 0, w+g.cell.X/2, h)) // italics lean into the next cell
	(&font.Drawer{Dst: slanted, Src: image.Opaque, Face: face, Dot: dot}).DrawString(string(r))
	return slanted
}
