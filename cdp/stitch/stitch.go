// Package stitch takes screenshots of any height. Browsers cannot be trusted
// past the size of a graphics texture, so a tall area is taken in strips.
package stitch

import (
	"cmp"

	"golang.org/x/sync/errgroup"

	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/web"
)

// Sizes are in device pixels.
const (
	maxPixels      = 1 << 30
	maxJPEGSide    = 65_500
	maxStripHeight = 16_000
	maxStripPixels = 32 << 20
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
	tallest := min(maxStripHeight, maxStripPixels/width)
	if height <= tallest || area.Height <= stripUnit {
		return capture(shot)
	}
	// Strips are as tall as may be: for each, Chromium lays out and paints the whole page.
	step := stripUnit * float64(max(1, int(tallest/scale/stripUnit)))
	var whole joiner = &pngJoiner{}
	if shot.JPEG {
		whole = &jpegJoiner{quality: shot.Quality}
	}
	// Each strip is joined while the browser draws the next.
	var joining errgroup.Group
	for y := 0.0; area.Height-y >= 1; y += step {
		strip, err := capture(driver.Shot{Clip: &web.Rect{X: area.X, Y: area.Y + y, Width: area.Width, Height: min(step, area.Height-y)}})
		if err := cmp.Or(err, joining.Wait()); err != nil {
			return nil, err
		}
		joining.Go(func() error {
			_, err := fault.Guarded(func() (any, error) { return nil, whole.add(strip) })
			return err
		})
	}
	if err := joining.Wait(); err != nil {
		return nil, err
	}
	return whole.finish()
}

// joiner stacks PNG strips, from the top down, into one file.
type joiner interface {
	add(strip []byte) error
	finish() ([]byte, error)
}
