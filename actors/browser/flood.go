package browser

import (
	"github.com/troupe-project/troupe/actors/kit"
	"github.com/troupe-project/troupe/actors/live"
	"github.com/troupe-project/troupe/cdp/driver"
)

// maxChatter bounds the visits and titles in an instance's mailbox. A page can
// make them in a loop, faster than they can be redacted and recorded, and every
// request to the instance would wait behind them.
const maxChatter = 256

// observer returns what takes the browser's events, on its read loop, to the instance.
func (r *run) observer(instance kit.Ref) driver.Observer {
	return func(page driver.Page, event driver.Event) {
		if isChatter(event) {
			if r.chatter.Load() >= maxChatter {
				return
			}
			r.chatter.Add(1)
		}
		instance.Tell(observation{r, page, event})
	}
}

// isChatter reports whether losing an event costs only a line of history.
func isChatter(event driver.Event) bool {
	switch event := event.(type) {
	case driver.Titled:
		return true
	case driver.Navigated:
		return !event.ByDriver && live.ForGuests(event.URL)
	}
	return false
}
