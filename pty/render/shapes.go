package render

import (
	"image"
	"image/color"
	"image/draw"
	"math"
)

const opaque = 0xff

// canvas is the mask of one character. The characters that must fill their cell
// exactly are drawn on it by geometry, since a font's glyphs leave seams.
type canvas struct {
	*image.Alpha
	w, h   int
	stroke int
}

// shape draws r if it is one of those characters.
func (c canvas) shape(r rune) bool {
	switch {
	case r >= firstBox && r <= lastBox:
		c.box(r)
	case r >= '▀' && r <= '▟':
		c.block(r)
	case r >= '⠀' && r <= '⣿':
		c.braille(r)
	case r == '\ue0b0', r == '\ue0b2': // Powerline's arrows
		c.triangle(r == '\ue0b0')
	default:
		return false
	}
	return true
}

func (c canvas) fill(area image.Rectangle, alpha uint8) {
	draw.Draw(c.Alpha, area, image.NewUniform(color.Alpha{A: alpha}), image.Point{}, draw.Src)
}

// cover paints each pixel by how far inside a shape its centre is.
func (c canvas) cover(depth func(x, y float64) float64) {
	for y := range c.h {
		for x := range c.w {
			alpha := uint8(opaque * max(0, min(1, depth(float64(x)+0.5, float64(y)+0.5)+0.5)))
			c.SetAlpha(x, y, color.Alpha{A: max(alpha, c.AlphaAt(x, y).A)})
		}
	}
}

// quadrants has, for ▖ to ▟, a bit for each filled quarter, in reading order.
var quadrants = [...]int{4, 8, 1, 13, 9, 7, 11, 2, 6, 14}

func (c canvas) block(r rune) {
	eighths := func(left, top, right, bottom int) {
		at := func(size, n int) int { return (size*n + 4) / 8 }
		c.fill(image.Rect(at(c.w, left), at(c.h, top), at(c.w, right), at(c.h, bottom)), opaque)
	}
	switch {
	case r == '▀':
		eighths(0, 0, 8, 4)
	case r <= '█':
		eighths(0, int('█'-r), 8, 8)
	case r <= '▏':
		eighths(0, 0, int('▐'-r), 8)
	case r == '▐':
		eighths(4, 0, 8, 8)
	case r <= '▓':
		c.fill(c.Rect, [...]uint8{0x40, 0x80, 0xc0}[r-'░'])
	case r == '▔':
		eighths(0, 0, 8, 1)
	case r == '▕':
		eighths(7, 0, 8, 8)
	default:
		for i := range 4 {
			if quadrants[r-'▖']>>i&1 != 0 {
				eighths(i%2*4, i/2*4, i%2*4+4, i/2*4+4)
			}
		}
	}
}

var brailleDots = [...]image.Point{{0, 0}, {0, 1}, {0, 2}, {1, 0}, {1, 1}, {1, 2}, {0, 3}, {1, 3}}

func (c canvas) braille(r rune) {
	w, h := float64(c.w), float64(c.h)
	for bit, dot := range brailleDots {
		if r>>bit&1 != 0 {
			cx, cy := w*(float64(dot.X)+0.5)/2, h*(float64(dot.Y)+0.5)/4
			c.cover(func(x, y float64) float64 { return w/7 - math.Hypot(x-cx, y-cy) })
		}
	}
}

func (c canvas) triangle(pointsRight bool) {
	w, h := float64(c.w), float64(c.h)
	c.cover(func(x, y float64) float64 {
		if !pointsRight {
			x = w - x
		}
		return w*(1-math.Abs(2*y/h-1)) - x
	})
}

func (c canvas) diagonals(rising, falling bool) {
	w, h, half := float64(c.w), float64(c.h), float64(c.stroke)/2
	if rising {
		c.cover(func(x, y float64) float64 { return half - math.Abs(x*h+y*w-w*h)/math.Hypot(w, h) })
	}
	if falling {
		c.cover(func(x, y float64) float64 { return half - math.Abs(x*h-y*w)/math.Hypot(w, h) })
	}
}

// arc draws a rounded corner, as the edge of a rounded rectangle that lies
// towards the character's two arms.
func (c canvas) arc(r rune) {
	arms, half, radius := armsOf(r), float64(c.stroke)/2, float64(c.w-c.stroke)/2
	cx, cy := float64((c.w-c.stroke)/2)+half, float64((c.h-c.stroke)/2)+half
	towardsX, towardsY := float64(arms[2]-arms[0]), float64(arms[3]-arms[1])
	c.cover(func(x, y float64) float64 {
		dx, dy := max(0, radius-(x-cx)*towardsX), max(0, radius-(y-cy)*towardsY)
		return half - math.Abs(math.Hypot(dx, dy)-radius)
	})
}

// placeholder marks a character that the font lacks.
func (c canvas) placeholder() {
	frame := image.Rect(c.stroke, c.h/5, c.w-c.stroke, c.h*4/5)
	c.fill(frame, 0x90)
	c.fill(frame.Inset(c.stroke), 0)
}
