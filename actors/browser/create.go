package browser

import (
	"github.com/troupe-project/troupe/actors/kit"
	"github.com/troupe-project/troupe/actors/msg"
)

// The numbers that are given out. They are taken in rotation, so that a number
// someone still holds does not soon name another's browser.
const (
	firstGivenID = 10000
	lastGivenID  = 35535
)

// MaxInstances is the highest limit at which a number is always free to give out.
const MaxInstances = lastGivenID - firstGivenID

// unwanted tells an instance that whoever created it has gone.
type unwanted struct{}

func wantsNumber(call *kit.Call) bool {
	_, ok := call.Request.(msg.CreateBrowser)
	return ok
}

// create starts an instance under a free number.
func (s *supervisor) create(call *kit.Call) {
	for {
		s.given++
		if call.ID = firstGivenID + s.given%(lastGivenID-firstGivenID+1); s.instances[call.ID] == nil {
			break
		}
	}
	life := call.Request.(msg.CreateBrowser).Life
	instance := s.spawn(call.ID, life != nil)
	s.self.WhenAnswered(call, func() {
		switch {
		case call.Err() != nil:
			// Nobody has its number, so nobody would stop it.
			instance.Tell(unwanted{})
		case life != nil:
			s.self.WhenDone(life, func() { instance.Tell(unwanted{}) })
		}
	})
	call.Forward(instance)
}
