package browser

import (
	"slices"
	"time"

	"github.com/troupe-project/troupe/actors/kit"
	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/headroom"
)

// What an instance is expected to take, until its first call is answered and it can be measured.
const (
	processEstimate = 250 << 20
	contextEstimate = 40 << 20
)

// memoryInterval is how often free memory is read while instances are being asked for.
const memoryInterval = 100 * time.Millisecond

// admission is the queue of calls that wait for room to start an instance, first come first served.
type admission struct {
	queue []*kit.Call
	// free is the memory that was left at measuredAt, and reserved what starting instances will take of it.
	free, reserved int64
	measuredAt     time.Time
	rechecking     bool
	refused        int
}

func estimate(call *kit.Call) int64 {
	if call.Request.(starting).Starting().Isolation == msg.ContextIsolation {
		return contextEstimate
	}
	return processEstimate
}

// freeMemory reads only the kernel's counters, which never wait on a disk.
func (a *admission) freeMemory() int64 {
	if time.Since(a.measuredAt) >= memoryInterval {
		if free, err := headroom.Memory(); err == nil {
			a.free, a.measuredAt = free, time.Now()
		}
	}
	return a.free
}

// shortage says why there is no room for the call's instance, or is nil if there is.
func (s *supervisor) shortage(call *kit.Call) *fault.Fault {
	switch {
	case len(s.instances) >= s.config.MaxInstances:
		return fault.Capacity.New("all %d instances are in use; try again, stop one, or raise --max-instances", s.config.MaxInstances)
	// With none running, waiting would free nothing.
	case len(s.instances) > 0 && s.freeMemory()-s.reserved-estimate(call) < int64(s.config.MinFreeMemoryMB)<<20:
		return fault.Capacity.New("another instance would leave less than %d MB of memory free; try again, or stop one", s.config.MinFreeMemoryMB)
	}
	return nil
}

// maxRoom keeps a node with plenty from publishing every change in its free memory.
const maxRoom = 100

// load counts room in browser processes, which are the largest instances.
func (s *supervisor) load() msg.Load {
	room := int((s.freeMemory() - s.reserved - int64(s.config.MinFreeMemoryMB)<<20) / processEstimate)
	if len(s.instances) == 0 {
		room = max(room, 1)
	}
	room = min(room, s.config.MaxInstances-len(s.instances)) - len(s.queue)
	return msg.Load{Instances: len(s.instances), Queued: len(s.queue), Room: min(max(room, 0), maxRoom)}
}

// admit starts an instance for the call, queues it, or refuses it.
func (s *supervisor) admit(call *kit.Call) {
	shortage := s.shortage(call)
	if shortage == nil && len(s.queue) == 0 {
		s.startFor(call)
		return
	}
	refuse := func() {
		s.refused++
		if shortage == nil {
			shortage = fault.Capacity.New("other requests are ahead in the queue for an instance; try again")
		}
		call.Fail(shortage.With(fault.RetryAfter, 1))
	}
	if len(s.queue) >= s.config.MaxQueue {
		refuse()
		return
	}
	s.queue = append(s.queue, call)
	s.self.WhenDone(call.Ctx, func() {
		if at := slices.Index(s.queue, call); at >= 0 {
			s.queue = slices.Delete(s.queue, at, at+1)
			refuse()
		}
	})
	s.admitQueued()
}

// admitQueued lets in the waiting calls that there is now room for, and those
// whose instance another call has started.
func (s *supervisor) admitQueued() {
	blocked := false
	s.queue = slices.DeleteFunc(s.queue, func(call *kit.Call) bool {
		switch {
		case s.shutdown != nil || (!wantsNumber(call) && s.instances[call.ID] != nil):
			s.route(call)
		case !blocked && s.shortage(call) == nil:
			s.startFor(call)
		default:
			blocked = true
			return false
		}
		return true
	})
	if blocked && !s.rechecking {
		s.rechecking = true
		s.self.After(memoryInterval, func() {
			s.rechecking = false
			s.admitQueued()
		})
	}
}

func (s *supervisor) startFor(call *kit.Call) {
	reserved := estimate(call)
	s.reserved += reserved
	s.self.WhenAnswered(call, func() {
		// Until memory is next read, count it as taken.
		s.reserved -= reserved
		s.free -= reserved
	})
	if wantsNumber(call) {
		s.create(call)
		return
	}
	call.Forward(s.spawn(call.ID, false))
}
