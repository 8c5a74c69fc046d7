package browser

import (
	"strings"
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
	told := make(mailbox, 10000)
	observe := new(run).observer(kittest.Start(t, func(*kit.Self) kit.Actor { return told }))
	long := "http://localhost/#" + strings.Repeat("x", maxShown)
	for range 1000 {
		observe(nil, driver.Navigated{URL: long})
		observe(nil, driver.Titled{Title: long})
	}
	kept := []driver.Event{driver.Navigated{URL: "http://localhost/", ByDriver: true}, driver.Navigated{URL: "file:///secret"}, driver.PageClosed{}}
	for _, event := range kept {
		observe(nil, event)
	}
	for range maxChatter / maxShown {
		<-told
	}
	for _, event := range kept {
		assert.Equal(t, event, (<-told).(observation).event)
	}
}
