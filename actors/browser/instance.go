package browser

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/troupe-project/troupe/actors/engine"
	"github.com/troupe-project/troupe/actors/kit"
	"github.com/troupe-project/troupe/actors/live"
	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/web"
)

// maxHeld bounds the calls that wait for one instance to start or stop.
const maxHeld = 1024

var errDisconnected = fault.BrowserDisconnected.New("the tab or its browser closed while the request was running; check /tabs and try again")

type phase string

const (
	phaseNew      phase = ""
	phaseStarting phase = "starting"
	phaseRunning  phase = "running"
	phaseStopping phase = "stopping"
)

// memory is what an instance keeps through a panic of its actor, which it
// survives as it would a crash of its browser. Only the instance writes it.
type memory struct {
	id        int
	startedAt time.Time
	// supervised ends with the supervisor, which is when all memories are lost.
	supervised context.Context
	// throwaway says that the instance serves one job or connection, and is not brought back.
	throwaway bool
	// ending says that the instance was told to stop.
	ending bool
	// downloadDirs has the folder of each browser since the last start or restart.
	downloadDirs []string
	lastTabID    int
	// lastEnd is why the last browser went, and lastCrash why the last that crashed did.
	lastEnd, lastCrash string

	// The rest is new after each start and restart.
	plan      *engine.Plan
	sessionID string
	session   session
	restarts  int
	crashes   kit.Budget
	cookies   []web.Cookie
	viewport  viewportPolicy
}

type instance struct {
	self       *kit.Self
	config     Config
	neighbours Neighbours
	*memory

	phase phase
	// run is the browser that is starting, running or stopping.
	run *run
	// held are the calls that wait for the phase to change.
	held []*kit.Call
	// leaving is set once the instance is to end, with what to do when it has.
	leaving []func()

	users    int
	lastUsed time.Time

	tabs      tabs
	console   ring[msg.ConsoleLine]
	network   ring[exchange]
	downloads []*download
	viewers   []*viewer
}

// Messages from the supervisor.
type (
	stopIfIdle     struct{}
	serverStopping struct{}
)

func newInstance(self *kit.Self, config Config, neighbours Neighbours, kept *memory) *instance {
	i := &instance{self: self, config: config, neighbours: neighbours, memory: kept, lastUsed: time.Now()}
	neighbours.Cluster.Hold(self.Life(), msg.BrowserKind, kept.id)
	switch {
	case kept.ending:
		i.leave()
	case kept.plan != nil:
		i.relaunch(errors.New("its actor failed"))
	default:
		// The call that the instance was made for may be abandoned before it arrives.
		self.After(time.Second, i.leaveIfUnused)
	}
	return i
}

func (i *instance) Receive(message any) {
	switch message := message.(type) {
	case *kit.Call:
		i.accept(message)
	case observation:
		i.observe(message)
	case kit.ChildStopped:
		i.tabActorStopped(message)
	case stopIfIdle:
		if i.phase != phaseRunning {
			return
		}
		if i.users == 0 && time.Since(i.lastUsed) >= i.config.MaxIdle {
			i.stop(endIdle, nil)
		} else {
			i.closeForsakenTabs()
		}
	case unwanted:
		i.stop(endStopped, nil)
	case serverStopping:
		i.stop(endServer, nil)
	}
}

func (i *instance) accept(call *kit.Call) {
	if _, ok := call.Request.(summarise); ok {
		call.Reply(i.summary(call))
		return
	}
	if wanted := wantedGeneration(call); wanted != "" && (i.phase != phaseRunning || wanted != i.run.generation) {
		call.Fail(instanceChanged(i.id))
		return
	}
	switch call.Request.(type) {
	case msg.GetThumbnail:
		i.thumbnail(call)
	case msg.Stop:
		meta := i.summary(call).Meta
		i.stop(endStopped, func() { call.Reply(msg.Changed{Message: "Stopped", Meta: meta}) })
	case msg.ShutdownBrowser:
		call.Reply(msg.Notice{Message: "Shutting down"})
		i.stop(endShutdown, nil)
	default:
		i.self.WhenAnswered(call, i.use())
		i.route(call)
	}
}

// use keeps the instance from counting as idle until done is called.
func (i *instance) use() (done func()) {
	i.users++
	return func() {
		i.users--
		i.lastUsed = time.Now()
		i.cookiesMayHaveChanged()
		i.showViewers()
	}
}

func (i *instance) route(call *kit.Call) {
	switch {
	case i.phase == phaseRunning:
		i.serve(call)
	case i.phase == phaseNew && i.config.mayStart(call):
		i.start(call, call.Request.(starting).Starting().StartOptions)
	case i.phase == phaseNew:
		call.Fail(msg.NoInstance(i.id))
	default:
		i.hold(call)
	}
}

// hold keeps a call until the instance is running or gone.
func (i *instance) hold(call *kit.Call) {
	if len(i.held) >= maxHeld {
		call.Fail(fault.Capacity.New("%d requests are waiting for this instance already; try again later", maxHeld).With(fault.RetryAfter, 1))
		return
	}
	i.held = append(i.held, call)
	i.self.WhenDone(call.Ctx, func() {
		if i.release(call) && errors.Is(call.Ctx.Err(), context.DeadlineExceeded) {
			call.Fail(fault.Timeout.New("the browser is still starting, so the request was not run; poll /metadata?start=false before you try again").
				With("phase", "launch").With("outcome", "unknown"))
		}
	})
}

// release stops holding a call, and reports whether it was held.
func (i *instance) release(call *kit.Call) bool {
	at := slices.Index(i.held, call)
	if at >= 0 {
		i.held = slices.Delete(i.held, at, at+1)
	}
	return at >= 0
}

// serve carries out a call on the running browser.
func (i *instance) serve(call *kit.Call) {
	if err := checkForBrowser(call, i.plan.Options.Browser); err != nil {
		call.Fail(err)
		return
	}
	switch request := call.Request.(type) {
	case msg.Start:
		call.Settle(i.metadata(call), i.checkBackend(request.StartOptions))
	case msg.GetMetadata, msg.CreateBrowser:
		call.Reply(i.metadata(call))
	case msg.Restart:
		i.restart(call, request.StartOptions)
	case msg.GetViewport:
		call.Reply(i.describeViewport())
	case msg.SetViewport:
		i.setViewport(call, request.Viewport.Value)
	case live.Join:
		i.join(call, request)
	case msg.GetLife:
		call.Reply(msg.Life{Identity: i.sessionID, Lasts: i.session.life})
	case msg.ListTabs:
		call.Reply(i.tabs.describe())
	case msg.CloseTab:
		i.closeNamedTab(call, request.OnTab)
	case msg.OpenTab:
		i.claimTab(call, request)
	case msg.Browse:
		i.browse(call, request)
	case tabBound:
		i.onTab(call, request.ChosenTab())
	default:
		i.serveData(call)
	}
}

// serveData carries out a call about what the browser has collected.
func (i *instance) serveData(call *kit.Call) {
	switch request := call.Request.(type) {
	case msg.GetCookies:
		i.getCookies(call, request.URL)
	case msg.SetCookies:
		i.setCookies(call, request.Cookies)
	case msg.ClearCookies:
		i.clearCookies(call)
	case msg.GetStorageState:
		i.exportStorage(call)
	case msg.GetConsole:
		i.readConsole(call, request)
	case msg.GetNetwork:
		i.readNetwork(call, request)
	case msg.GetResponseBody:
		i.responseBody(call, request.ID)
	case msg.GetHAR:
		i.exportHAR(call, request)
	case msg.ListDownloads:
		call.Reply(i.listDownloads())
	case msg.GetDownload:
		i.sendDownload(call, request.ID)
	case msg.DeleteDownload:
		i.deleteDownload(call, request.ID)
	default:
		i.serveRelay(call)
	}
}
