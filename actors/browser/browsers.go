// Package browser is the browsers service: a supervisor that admits instances,
// and the actor of each instance. An instance outlives its browser process.
package browser

import (
	"context"
	"time"

	"github.com/troupe-project/troupe/actors/cluster"
	"github.com/troupe-project/troupe/actors/engine"
	"github.com/troupe-project/troupe/actors/kit"
	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/web"
)

// Config is the server's settings for instances.
type Config struct {
	Engine       engine.Config
	NoAutoStart  bool
	MaxInstances int
	// MinFreeMemoryMB is what a new instance must leave free.
	MinFreeMemoryMB int
	MaxQueue        int
	MaxTabs         int
	// MaxIdle is how long an instance may go unused; 0 is for ever.
	MaxIdle         time.Duration
	CleanupInterval time.Duration
}

// Neighbours are the services that instances use.
type Neighbours struct {
	Engines  kit.Ref
	Displays kit.Ref
	History  kit.Ref
	Cluster  *cluster.Node
	Events   kit.Ref
}

// The parts of a request that decide where it goes.
type (
	pinned     interface{ WantedGeneration() string }
	starting   interface{ Starting() msg.AutoStart }
	navigating interface{ Destination() *msg.Address }
	tabBound   interface{ ChosenTab() msg.OnTab }
)

// vacated tells the supervisor that an instance has ended, and its number is free.
type vacated struct {
	id       int
	instance kit.Ref
}

// relaunched tells the supervisor that an instance is replacing a crashed browser.
type relaunched struct{}

type supervisor struct {
	self       *kit.Self
	config     Config
	neighbours Neighbours
	startedAt  time.Time

	instances map[int]kit.Ref
	memories  map[kit.Ref]*memory
	admission
	// given counts the numbers that were given out, and restarts the relaunches of all instances.
	given, restarts int
	firstGiven      int
	shutdown        *kit.Call
}

// Supervisor returns the producer of the service.
func Supervisor(config Config, neighbours Neighbours) func(*kit.Self) kit.Actor {
	return func(self *kit.Self) kit.Actor {
		s := &supervisor{
			self: self, config: config, neighbours: neighbours, startedAt: time.Now(), firstGiven: firstGiven(neighbours.Cluster),
			instances: map[int]kit.Ref{}, memories: map[kit.Ref]*memory{},
		}
		if config.MaxIdle > 0 {
			self.Every(config.CleanupInterval, func() { s.tellAll(stopIfIdle{}) })
		}
		return s
	}
}

func (s *supervisor) Receive(message any) {
	switch message := message.(type) {
	case vacated:
		s.vacate(message.id, message.instance)
	case msg.Surrender:
		if instance := s.instances[message.ID]; instance != nil {
			instance.Tell(unwanted{})
		}
	case relaunched:
		s.restarts++
	case kit.ChildStopped:
		kept := s.memories[message.Child]
		delete(s.memories, message.Child)
		kept.endSession()
		s.vacate(kept.id, message.Child)
		if message.Failure != nil {
			go removeFolders(kept.downloadDirs)
		}
	case *kit.Call:
		switch message.Request.(type) {
		case msg.ListBrowsers:
			s.list(message)
		case msg.CountQueued:
			message.Reply(len(s.queue))
		case msg.GetLoad:
			message.Reply(s.load())
		case msg.GetMetrics:
			s.metrics(message)
		case msg.Shutdown:
			s.shutdown = message
			s.tellAll(serverStopping{})
			s.admitQueued()
			s.finishShutdown()
		default:
			s.route(message)
		}
	}
}

func (s *supervisor) tellAll(message any) {
	for _, instance := range s.instances {
		instance.Tell(message)
	}
}

func (s *supervisor) route(call *kit.Call) {
	if err := s.checkDestination(call); err != nil {
		call.Fail(err)
		return
	}
	if request, ok := call.Request.(starting); ok {
		if err := request.Starting().Permit(msg.CallerOf(call.Ctx)); err != nil {
			call.Fail(err)
			return
		}
	}
	job, isJob := call.Request.(msg.Render)
	switch instance := s.instances[call.ID]; {
	case s.shutdown != nil:
		call.Fail(fault.ErrShuttingDown)
	case isJob:
		call.Go(func(ctx context.Context) (any, error) { return render(ctx, s.self.Ref(), call.ID, job) })
	case wantsNumber(call):
		s.admit(call)
	case instance != nil:
		call.Forward(instance)
	case wantedGeneration(call) != "":
		call.Fail(instanceChanged(call.ID))
	case !s.config.mayStart(call):
		call.Fail(msg.NoInstance(call.ID))
	default:
		s.admit(call)
	}
}

// checkDestination refuses a URL before anything is started for it.
func (s *supervisor) checkDestination(call *kit.Call) error {
	request, ok := call.Request.(navigating)
	if !ok || request.Destination() == nil {
		return nil
	}
	if start, ok := call.Request.(starting); ok {
		if err := checkForBrowser(call, start.Starting().Browser); err != nil {
			return err
		}
	}
	return request.Destination().Check(s.config.Engine.AllowFileURLs || msg.CallerOf(call.Ctx).Local)
}

// checkForBrowser refuses a chrome: URL on Firefox, where it is the browser's own privileged interface.
func checkForBrowser(call *kit.Call, browser string) error {
	request, ok := call.Request.(navigating)
	if ok && browser == msg.Firefox && request.Destination() != nil && request.Destination().Scheme() == "chrome" {
		return web.ErrRefusedScheme
	}
	return nil
}

func (c Config) mayStart(call *kit.Call) bool {
	request, ok := call.Request.(starting)
	if !ok {
		return false
	}
	_, explicit := call.Request.(msg.Start)
	return msg.Or(request.Starting().Start, explicit || !c.NoAutoStart)
}

func (s *supervisor) spawn(id int, throwaway bool) kit.Ref {
	kept := &memory{id: id, startedAt: time.Now(), supervised: s.self.Life(), throwaway: throwaway}
	instance := s.self.Spawn(kit.Spec{
		Name:    msg.BrowserKind.Label(id),
		Produce: func(self *kit.Self) kit.Actor { return newInstance(self, s.config, s.neighbours, kept) },
		Gone:    errDisconnected,
	})
	s.instances[id], s.memories[instance] = instance, kept
	return instance
}

// vacate frees a number, unless it is a successor's already: the news that an
// actor has stopped overtakes what it said before.
func (s *supervisor) vacate(id int, instance kit.Ref) {
	if s.instances[id] != instance {
		return
	}
	delete(s.instances, id)
	s.admitQueued()
	s.finishShutdown()
}

func (s *supervisor) finishShutdown() {
	if s.shutdown != nil && len(s.instances) == 0 {
		s.shutdown.Reply(nil)
	}
}

func wantedGeneration(call *kit.Call) string {
	if request, ok := call.Request.(pinned); ok {
		return request.WantedGeneration()
	}
	return ""
}

func instanceChanged(id int) *fault.Fault {
	return fault.InstanceChanged.New("%s is no longer the browser of that instanceGeneration; read /metadata and start over", msg.BrowserKind.Label(id)).
		With("outcome", "not-started")
}
