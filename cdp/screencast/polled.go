package screencast

import (
	"bytes"
	"context"
	"image"
	"image/jpeg"
	"time"

	"github.com/troupe-project/troupe/cdp/driver"
)

// A page that stays the same is asked less and less often.
const (
	shortestPoll = 60 * time.Millisecond
	longestPoll  = 300 * time.Millisecond
)

var measuring = &driver.Library{Name: "screencast", Source: "({viewport: () => ({width: innerWidth, height: innerHeight})})"}

// polled makes a screencast of a page's screenshots.
type polled struct{ page driver.Page }

func (p polled) Screencast(ctx context.Context, quality int, show func(driver.Picture)) error {
	var last driver.Picture
	var pixels image.Point
	for gap := shortestPoll; ; pause(ctx, gap) {
		shot, err := p.page.Screenshot(ctx, driver.Shot{JPEG: true, Quality: quality})
		if err != nil {
			return err
		}
		if bytes.Equal(shot, last.JPEG) {
			gap = min(gap*5/4, longestPoll)
			continue
		}
		if size, _ := jpeg.DecodeConfig(bytes.NewReader(shot)); image.Pt(size.Width, size.Height) != pixels {
			pixels = image.Pt(size.Width, size.Height)
			if err := p.page.MainFrame().Call(ctx, driver.Call{Library: measuring, Function: "viewport"}, &last); err != nil {
				return err
			}
		}
		last.JPEG, gap = shot, shortestPoll
		show(last)
	}
}
