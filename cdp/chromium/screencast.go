package chromium

import (
	"context"
	"encoding/base64"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"

	"github.com/troupe-project/troupe/cdp/driver"
)

const (
	maxCastSide = 2560
	// castSettle is how long a page may be still before a frame that was skipped is asked for again.
	castSettle = 150 * time.Millisecond
)

// Screencast paces Chromium by acknowledging one frame for each that is shown.
// Chromium discards what it draws while a few frames are unacknowledged, which
// may be the page's final look; a screencast that starts anew sends that.
func (p *page) Screencast(ctx context.Context, quality int, show func(driver.Picture)) error {
	var unacknowledged atomic.Int64
	latest := make(chan string, 1)
	defer p.wire.Listen(func(method string, params []byte) {
		if method == "Page.screencastFrame" {
			unacknowledged.Add(1)
			select {
			case <-latest:
			default:
			}
			latest <- string(params)
		}
	})()
	defer p.wire.Send("Page.stopScreencast", nil)
	start := func() error {
		p.wire.Send("Page.stopScreencast", nil)
		unacknowledged.Store(0)
		return p.call(ctx, "Page.startScreencast", object{"format": "jpeg", "quality": quality, "maxWidth": maxCastSide, "maxHeight": maxCastSide}, nil)
	}
	var settled <-chan time.Time
	err := start()
	for err == nil {
		select {
		case frame := <-latest:
			show(pictureIn(frame))
			settled = nil
			if unacknowledged.Add(-1) > 0 {
				settled = time.After(castSettle)
			}
			p.wire.Send("Page.screencastFrameAck", object{"sessionId": gjson.Get(frame, "sessionId").Int()})
		case <-settled:
			err = start()
		case <-p.state.Ended():
			err = p.state.Err()
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	return err
}

func pictureIn(frame string) driver.Picture {
	image, _ := base64.StdEncoding.DecodeString(gjson.Get(frame, "data").Str)
	size := gjson.Get(frame, "metadata")
	return driver.Picture{JPEG: image, Width: int(size.Get("deviceWidth").Int()), Height: int(size.Get("deviceHeight").Int())}
}
