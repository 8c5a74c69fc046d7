package driver

import "context"

// Picture is one frame of a page's viewport.
type Picture struct {
	JPEG []byte
	// Width and Height are those of the viewport, in CSS pixels.
	Width, Height int
}

// Screencaster is a Page that can say when it looks different. Others are polled.
type Screencaster interface {
	// Screencast shows the page as it is, and again after it changes, until ctx or
	// the page ends. While show blocks, frames are skipped. One may run at a time.
	Screencast(ctx context.Context, quality int, show func(Picture)) error
}
