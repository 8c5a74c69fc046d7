package screencast

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/troupe-project/troupe/cdp/driver"
)

// restless is a page that always has a new picture, numbered by its width.
type restless struct {
	driver.Page
	drawn chan int
}

func (r restless) Screencast(ctx context.Context, _ int, show func(driver.Picture)) error {
	for number := 1; ctx.Err() == nil; number++ {
		r.drawn <- number
		show(driver.Picture{JPEG: []byte{0}, Width: number})
	}
	return ctx.Err()
}

func TestThePageDrawsOnlyForTheFastestWatcher(t *testing.T) {
	// The bubble also fails if the screencast outlives its last watcher.
	synctest.Test(t, func(t *testing.T) {
		page := restless{drawn: make(chan int, 10_000)}
		feed := NewFeed(page)
		time.Sleep(time.Minute)
		assert.Empty(t, page.drawn)

		ctx, leave := context.WithCancel(t.Context())
		slow := feed.Watch(ctx)
		time.Sleep(time.Minute)
		assert.Len(t, page.drawn, 1)

		fast := feed.Watch(ctx)
		for number := 1; number <= 100; number++ {
			assert.Equal(t, number, (<-fast).Width)
			feed.Taken()
		}
		time.Sleep(time.Minute)
		assert.Equal(t, 101, (<-slow).Width)

		leave()
		synctest.Wait()
		feed.Taken()
		time.Sleep(time.Minute)
		assert.Len(t, page.drawn, 101)
	})
}
