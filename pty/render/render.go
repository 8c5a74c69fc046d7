// Package render draws a terminal's screen as a picture, in Go Mono and, for
// what that lacks, the machine's own fonts.
package render

import (
	"image"
	"image/color"
	"image/draw"

	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/pty/screen"
)

const maxPixels = 32 << 20

// Options say how a screen looks. The colours are those of text that sets none.
type Options struct {
	FontSize               int
	Foreground, Background color.RGBA
}

type painter struct {
	Options
	*glyphs
	picture *image.RGBA
	margin  int
}

// Draw returns the picture of a frame.
func Draw(frame screen.Frame, options Options) (*image.RGBA, error) {
	p := painter{Options: options, glyphs: newGlyphs(options.FontSize), margin: options.FontSize / 2}
	defer p.fallback.close()
	bounds := p.area(0, 0, frame.Cols).Union(p.area(len(frame.Rows)-1, 0, 1)).Inset(-p.margin)
	if bounds.Dx()*bounds.Dy() > maxPixels {
		return nil, fault.Invalid("fontsize", "makes a picture of %dx%d, over the limit of %d pixels; choose a smaller one",
			bounds.Dx(), bounds.Dy(), maxPixels)
	}
	p.picture = image.NewRGBA(bounds)
	p.fill(bounds, p.Background)
	for row, runs := range frame.Rows {
		for _, run := range runs {
			_, background := p.colors(run.Style)
			p.fill(p.area(row, run.Col, run.Width), background)
		}
		for _, run := range runs {
			p.text(row, run)
		}
	}
	if frame.Cursor.Visible {
		p.invert(p.area(frame.Cursor.Row, frame.Cursor.Col, 1))
	}
	return p.picture, nil
}

func (p painter) area(row, col, width int) image.Rectangle {
	return image.Rect(col*p.cell.X, row*p.cell.Y, (col+width)*p.cell.X, (row+1)*p.cell.Y).Add(image.Pt(p.margin, p.margin))
}

func (p painter) fill(area image.Rectangle, c color.RGBA) {
	draw.Draw(p.picture, area, image.NewUniform(c), image.Point{}, draw.Src)
}

func (p painter) colors(style screen.Style) (foreground, background color.RGBA) {
	foreground, background = style.Fg.Or(p.Foreground), style.Bg.Or(p.Background)
	if style.Attrs&screen.Inverse != 0 {
		foreground, background = background, foreground
	}
	if style.Attrs&screen.Faint != 0 {
		foreground = color.RGBA{foreground.R/2 + background.R/2, foreground.G/2 + background.G/2, foreground.B/2 + background.B/2, opaque}
	}
	return foreground, background
}

func (p painter) text(row int, run screen.Run) {
	attrs := run.Style.Attrs
	if attrs&screen.Invisible != 0 {
		return
	}
	foreground, _ := p.colors(run.Style)
	ink, area := image.NewUniform(foreground), p.area(row, run.Col, run.Width)
	at := area.Min
	for char, width := range run.Chars {
		if char != " " {
			mask := p.mask(char, width, attrs)
			draw.DrawMask(p.picture, mask.Rect.Add(at), ink, image.Point{}, mask, image.Point{}, draw.Over)
		}
		at.X += width * p.cell.X
	}
	for attr, y := range map[screen.Attrs]int{screen.Underline: p.baseline + p.stroke, screen.Strike: p.baseline * 2 / 3, screen.Overline: 0} {
		if attrs&attr != 0 {
			p.fill(image.Rect(area.Min.X, area.Min.Y+y, area.Max.X, area.Min.Y+y+p.stroke), foreground)
		}
	}
}

// invert shows the cursor, whatever colours are under it.
func (p painter) invert(area image.Rectangle) {
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			c := p.picture.RGBAAt(x, y)
			p.picture.SetRGBA(x, y, color.RGBA{^c.R, ^c.G, ^c.B, opaque})
		}
	}
}
