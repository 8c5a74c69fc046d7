package browser

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/troupe-project/troupe/actors/kit"
	"github.com/troupe-project/troupe/actors/kit/kittest"
	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/cdp/driver"
)

// stillPage is a page that can only say where it is.
type stillPage struct{ driver.Page }

func (stillPage) State() (driver.State, <-chan struct{}) {
	return driver.State{URL: "http://localhost/later", Title: "Later"}, nil
}

func TestAVisitThatAStopOrACrashOvertakesIsRecorded(t *testing.T) {
	old, told := new(run), make(mailbox, 10)
	history := kittest.Start(t, func(*kit.Self) kit.Actor { return told })
	for _, i := range []*instance{{phase: phaseStopping, run: old}, {phase: phaseStarting, run: new(run)}} {
		i.memory, i.neighbours.History = &memory{}, history
		i.tabs.setPage(&entry{orphaned: true}, stillPage{})
		i.observe(observation{old, stillPage{}, driver.Navigated{URL: "http://localhost/late"}})
		history.Tell("nothing")
		if recorded, ok := (<-told).(msg.RecordVisit); assert.True(t, ok, i.phase) {
			assert.Equal(t, "http://localhost/late", recorded.Visit.URL)
			assert.Empty(t, recorded.Visit.Title, "the page has moved on")
			<-told
		}
	}
}
