package screen

import (
	"image/color"
	"strconv"

	"github.com/charmbracelet/x/ansi"
)

// Style is how a cell is drawn. The zero Style is the terminal's default.
type Style struct {
	Fg, Bg Color
	Attrs  Attrs
}

// Attrs is a set of text attributes.
type Attrs uint16

// The attributes that a cell can have.
const (
	Bold Attrs = 1 << iota
	Faint
	Italic
	Underline
	Blink
	Inverse
	Invisible
	Strike
	Overline
)

// attrCodes lists the SGR parameters that set and clear each attribute.
var attrCodes = [...]struct {
	attr       Attrs
	set, clear int
}{
	{Bold, 1, 22}, {Faint, 2, 22}, {Italic, 3, 23}, {Underline, 4, 24}, {Blink, 5, 25},
	{Inverse, 7, 27}, {Invisible, 8, 28}, {Strike, 9, 29}, {Overline, 53, 55},
}

// Color is the default colour (the zero value), a palette entry or an RGB value.
type Color struct {
	kind    colorKind
	r, g, b uint8 // r is the index of a palette entry
}

type colorKind uint8

const (
	defaultColor colorKind = iota
	basicColor             // set by SGR 30-37 or 90-97
	indexedColor           // set by SGR 38;5
	rgbColor
)

// Or returns the colour's value, or fallback when it is the default colour.
func (c Color) Or(fallback color.RGBA) color.RGBA {
	switch c.kind {
	case defaultColor:
		return fallback
	case rgbColor:
		return color.RGBA{c.r, c.g, c.b, 0xff}
	default:
		return paletteColor(c.r)
	}
}

// apply changes the style by the parameters of an SGR sequence.
func (st *Style) apply(params ansi.Params) {
	if len(params) == 0 {
		*st = Style{}
	}
	for len(params) > 0 {
		used := groupLength(params)
		switch code := params[0].Param(0); {
		case code == 0:
			*st = Style{}
		case code == 38:
			used = st.Fg.read(params)
		case code == 48:
			used = st.Bg.read(params)
		case code == 58: // the underline's colour is not kept
			used = new(Color).read(params)
		case code == 4 && used > 1 && params[1].Param(1) == 0:
			st.Attrs &^= Underline
		default:
			st.applyCode(code)
		}
		params = params[min(used, len(params)):]
	}
}

// groupLength counts the first parameter and those joined to it by colons.
func groupLength(params ansi.Params) int {
	n := 1
	for n < len(params) && params[n-1].HasMore() {
		n++
	}
	return n
}

func (st *Style) applyCode(code int) {
	shade := uint8(code % 10)
	switch {
	case code == 39:
		st.Fg = Color{}
	case code == 49:
		st.Bg = Color{}
	case code >= 30 && code <= 37:
		st.Fg = Color{kind: basicColor, r: shade}
	case code >= 40 && code <= 47:
		st.Bg = Color{kind: basicColor, r: shade}
	case code >= 90 && code <= 97:
		st.Fg = Color{kind: basicColor, r: shade + 8}
	case code >= 100 && code <= 107:
		st.Bg = Color{kind: basicColor, r: shade + 8}
	case code == 21: // a double underline
		st.Attrs |= Underline
	default:
		for _, known := range attrCodes {
			switch code {
			case known.set:
				st.Attrs |= known.attr
			case known.clear:
				st.Attrs &^= known.attr
			}
		}
	}
}

// read takes the colour from 38;5;N, 38;2;R;G;B or their colon forms, and
// returns how many parameters that used.
func (c *Color) read(params ansi.Params) int {
	at := func(i int) uint8 {
		value, _, _ := params.Param(i, 0)
		return uint8(value & 0xff)
	}
	group, used := groupLength(params), 2
	switch at(1) {
	case 5:
		*c, used = Color{kind: indexedColor, r: at(2)}, 3
	case 2:
		red := 2
		if group >= 6 { // 38:2:space:R:G:B
			red = 3
		}
		*c, used = Color{rgbColor, at(red), at(red + 1), at(red + 2)}, 5
	}
	if group > 1 {
		return group
	}
	return used
}

// appendSGR appends the sequence that selects the style, whatever came before.
func (st Style) appendSGR(out []byte) []byte {
	out = append(out, "\x1b[0"...)
	for _, known := range attrCodes {
		if st.Attrs&known.attr != 0 {
			out = appendParams(out, known.set)
		}
	}
	out = st.Fg.appendSGR(out, 30)
	out = st.Bg.appendSGR(out, 40)
	return append(out, 'm')
}

func (c Color) appendSGR(out []byte, base int) []byte {
	switch c.kind {
	case basicColor:
		return appendParams(out, base+int(c.r/8)*60+int(c.r%8))
	case indexedColor:
		return appendParams(out, base+8, 5, int(c.r))
	case rgbColor:
		return appendParams(out, base+8, 2, int(c.r), int(c.g), int(c.b))
	default:
		return out
	}
}

func appendParams(out []byte, params ...int) []byte {
	for _, param := range params {
		out = strconv.AppendInt(append(out, ';'), int64(param), 10)
	}
	return out
}
