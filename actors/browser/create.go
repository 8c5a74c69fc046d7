package browser

import (
	"math/rand/v2"

	"github.com/troupe-project/troupe/actors/cluster"
	"github.com/troupe-project/troupe/actors/kit"
	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/internal/fault"
)

// MaxInstances is the highest limit at which a number is always free to give out.
const MaxInstances = msg.LastGivenBrowser - msg.FirstGivenBrowser

// firstGiven returns where the supervisor's own numbers begin. In a cluster a
// number that can be addressed is claimed first, and comes with the call, so
// these are only for render jobs. They are past any address, and differ by node.
func firstGiven(node *cluster.Node) int {
	if node == nil {
		return msg.FirstGivenBrowser
	}
	return (1 + rand.IntN(9999)) * 100_000
}

// unwanted tells an instance that whoever created it has gone.
type unwanted struct{}

func wantsNumber(call *kit.Call) bool {
	_, ok := call.Request.(msg.CreateBrowser)
	return ok
}

// create starts an instance under the call's number, or a free one. Those are taken
// in rotation, so that a number someone still holds does not soon name another's browser.
func (s *supervisor) create(call *kit.Call) {
	if call.ID != 0 && s.instances[call.ID] != nil {
		call.Fail(fault.Unavailable.New("another request has just taken the number that this one was given; try again").With(fault.RetryAfter, 1))
		return
	}
	for call.ID == 0 || s.instances[call.ID] != nil {
		s.given++
		call.ID = s.firstGiven + s.given%(MaxInstances+1)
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
