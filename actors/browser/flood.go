package browser

import (
	"github.com/troupe-project/troupe/actors/kit"
	"github.com/troupe-project/troupe/actors/live"
	"github.com/troupe-project/troupe/cdp/driver"
)

// maxChatter bounds the bytes of visits and titles in an instance's mailbox. A page
// can make them in a loop, faster than they can be redacted and recorded, and every
// request to the instance would wait behind them. Each counts for chatterOverhead more.
const (
	maxChatter      = 64 << 10
	chatterOverhead = 256
)

// observer returns what takes the browser's events, on its read loop, to the instance.
func (r *run) observer(instance kit.Ref) driver.Observer {
	return func(page driver.Page, event driver.Event) {
		if size := chatterSize(event); size > 0 {
			if r.chatter.Load() >= maxChatter {
				return
			}
			r.chatter.Add(size)
		}
		instance.Tell(observation{r, page, event})
	}
}

// chatterSize is 0 unless losing the event costs only a line of history.
func chatterSize(event driver.Event) int64 {
	switch event := event.(type) {
	case driver.Titled:
		return chatterOverhead + int64(min(len(event.Title), maxShown))
	case driver.Navigated:
		if !event.ByDriver && live.ForGuests(event.URL) {
			return chatterOverhead + int64(min(len(event.URL), maxShown))
		}
	}
	return 0
}
