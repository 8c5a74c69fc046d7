// Package stitch takes screenshots of any height. Browsers cannot be trusted
// past the size of a graphics texture, so a tall area is taken in strips.
package stitch

import (
	"cmp"

	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/web"
)

// Sizes are in device pixels.
const (
	maxPixels      = 1 << 30
	maxJPEGSide    = 65_500
	maxStripHeight = 16_000
	maxStripPixels = 24 << 20
)

// stripUnit is a height, in CSS pixels, that every usual scale turns into whole device pixels.
const stripUnit = 200

// Take returns the screenshot of shot.Clip, at scale device pixels to the CSS
// pixel. It calls capture once with shot itself, or once for each strip.
func Take(shot driver.Shot, scale float64, capture func(driver.Shot) ([]byte, error)) ([]byte, error) {
	area, scale := *shot.Clip, cmp.Or(scale, 1)
	width, height := area.Width*scale, area.Height*scale
	switch {
	case width*height > maxPixels || width > maxJPEGSide:
		return nil, fault.TooLarge.New("the screenshot would be %.0f by %.0f pixels, over the limit of a gigapixel and of %d across; capture a part of the page", width, height, maxJPEGSide)
	case shot.JPEG && height > maxJPEGSide:
		return nil, fault.Invalid("format", "jpeg holds at most %d rows, and the page has %.0f; use png", maxJPEGSide, height)
	}
	step := stripUnit * float64(max(1, int(min(maxStripHeight, maxStripPixels/width)/scale/stripUnit)))
	if area.Height <= step {
		return capture(shot)
	}
	var strips [][]byte
	for y := 0.0; area.Height-y >= 1; y += step {
		strip, err := capture(driver.Shot{Clip: &web.Rect{X: area.X, Y: area.Y + y, Width: area.Width, Height: min(step, area.Height-y)}})
		if err != nil {
			return nil, err
		}
		strips = append(strips, strip)
	}
	if shot.JPEG {
		return joinAsJPEG(strips, shot.Quality)
	}
	return joinAsPNG(strips)
}
