// Package engine supervises browser processes. An instance orders a session, and
// gets a Lease on one: in a process of its own, or from a pool of shared ones.
package engine

import (
	"context"
	"crypto/rand"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/troupe-project/troupe/actors/kit"
	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/home"
)

// Service names the supervisor, which no operation addresses.
const Service msg.Service = "engines"

// Config is the server's settings for browser processes.
type Config struct {
	Home                home.Dir
	Chromium            string
	Firefox             string
	FirefoxPreferences  []string
	BrowserArgs         []string
	Headful             bool
	AllowFileURLs       bool
	DNSOverHTTPSURL     string
	ChromeForTestingURL string
	WebStoreURL         string
	// LaunchTimeout bounds the time from spawning a browser to its first page.
	LaunchTimeout time.Duration
	// HangTimeout is how long a browser may leave a ping unanswered.
	HangTimeout time.Duration
	Pool        PoolConfig
}

// scratchRoot holds what is thrown away with its browser.
func (c Config) scratchRoot() string { return c.Home.Path("scratch") }

// lastWrites is how long after its end a browser or a context may still make a file.
const lastWrites = 5 * time.Second

// thisRun keeps this server's scratch folders apart from a dead server's.
var thisRun = rand.Text()[:6]

// Scratch returns the path for a new folder that no later server keeps.
func (c Config) Scratch(purpose string) string {
	return filepath.Join(c.scratchRoot(), thisRun, purpose+"-"+rand.Text()[:8])
}

type engines struct {
	self      *kit.Self
	config    Config
	processes map[kit.Ref]*running
	// profiles has the process that holds each named profile.
	profiles map[string]*running
	// pools has one pool of each name, once it is needed.
	pools    map[string]kit.Ref
	spawned  int
	shutdown *kit.Call
}

type running struct {
	holder  string
	profile string
	order   *kit.Call
	// next are orders of the same holder, which wait for the profile.
	next []*kit.Call
}

// Supervisor returns the producer of the service.
func Supervisor(config Config) func(*kit.Self) kit.Actor {
	return func(self *kit.Self) kit.Actor {
		go sweep(config.scratchRoot())
		// The helpers of a killed server's browsers write on for a moment.
		self.After(lastWrites, func() { go sweep(config.scratchRoot()) })
		return &engines{self: self, config: config, processes: map[kit.Ref]*running{}, profiles: map[string]*running{}, pools: map[string]kit.Ref{}}
	}
}

// sweep removes what a killed server has left.
func sweep(root string) {
	runs, _ := os.ReadDir(root)
	for _, run := range runs {
		if run.Name() != thisRun {
			_ = os.RemoveAll(filepath.Join(root, run.Name()))
		}
	}
}

func (e *engines) Receive(message any) {
	switch message := message.(type) {
	case kit.ChildStopped:
		maps.DeleteFunc(e.pools, func(_ string, pool kit.Ref) bool { return pool == message.Child })
		if ended := e.processes[message.Child]; ended != nil {
			delete(e.processes, message.Child)
			e.processEnded(ended)
		}
	case *kit.Call:
		switch request := message.Request.(type) {
		case Order:
			e.order(message, request)
		case msg.Shutdown:
			e.shutdown = message
			for _, pool := range e.pools {
				pool.Stop()
			}
			e.finishShutdown()
		default:
			message.Refuse()
		}
	}
}

func (e *engines) order(call *kit.Call, order Order) {
	if order.Plan.Options.Isolation == msg.ContextIsolation {
		call.Forward(e.poolFor(order.Plan))
		return
	}
	profile := order.Plan.Options.Profile
	switch holder := e.profiles[profile]; {
	case holder == nil:
	case holder.holder == order.Holder:
		holder.next = append(holder.next, call)
		return
	default:
		call.Fail(fault.ProfileInUse.New("profile %q is in use by %s; stop that, or choose another profile", profile, holder.holder).
			With("holder", holder.holder))
		return
	}
	e.spawned++
	child := e.self.Spawn(kit.Spec{Name: "process-" + strconv.Itoa(e.spawned), Produce: newProcess(e.config)})
	e.processes[child] = &running{holder: order.Holder, profile: profile, order: call}
	if profile != "" {
		e.profiles[profile] = e.processes[child]
	}
	child.Tell(begin{call, order})
}

// poolFor keeps apart the sessions that need different things of their process.
func (e *engines) poolFor(plan *Plan) kit.Ref {
	name := "pool"
	if plan.Launch.Settings.Routed() {
		name = "routed-" + name
	}
	if !plan.Launch.Stealth {
		name = "plain-" + name
	}
	if e.pools[name] == nil {
		e.pools[name] = e.self.Spawn(kit.Spec{Name: name, Produce: newPool(e.config)})
	}
	return e.pools[name]
}

func (e *engines) processEnded(ended *running) {
	delete(e.profiles, ended.profile)
	// It has had its answer, unless the actor panicked first.
	ended.order.Fail(fault.BrowserLaunch.New("the launch failed inside troupe; try again, and please report it with the server's log"))
	for _, call := range ended.next {
		call.Forward(e.self.Ref())
	}
	e.finishShutdown()
}

// finishShutdown answers the shutdown once the instances have ended their processes.
func (e *engines) finishShutdown() {
	if e.shutdown != nil && len(e.processes) == 0 {
		root := e.config.scratchRoot()
		e.shutdown.Go(func(context.Context) (any, error) { return nil, os.RemoveAll(root) })
	}
}
