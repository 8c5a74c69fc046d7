package browser

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/troupe-project/troupe/actors/kit"
	"github.com/troupe-project/troupe/actors/kit/kittest"
	"github.com/troupe-project/troupe/cdp/driver"
)

// mailbox hands on its messages without taking them in.
type mailbox chan any

func (m mailbox) Receive(message any) { m <- message }

func TestAPageThatFloodsLosesOnlyItsOwnVisitsAndTitles(t *testing.T) {
	told := make(mailbox, 10*maxChatter)
	observe := new(run).observer(kittest.Start(t, func(*kit.Self) kit.Actor { return told }))
	for range 2 * maxChatter {
		observe(nil, driver.Navigated{URL: "http://localhost/#again"})
		observe(nil, driver.Titled{})
	}
	kept := []driver.Event{driver.Navigated{URL: "http://localhost/", ByDriver: true}, driver.Navigated{URL: "file:///secret"}, driver.PageClosed{}}
	for _, event := range kept {
		observe(nil, event)
	}
	for range maxChatter {
		<-told
	}
	for _, event := range kept {
		assert.Equal(t, event, (<-told).(observation).event)
	}
}
