// Package chromium drives Chromium over its DevTools pipe.
//
// The browser holds each new page, frame and worker until its settings have been
// sent. Events are handled on the pipe's read loop, which never waits: handlers
// update state, send commands and tell the observer. Callers' goroutines do the waiting.
package chromium

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/tidwall/gjson"

	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/cdp/pagestate"
	"github.com/troupe-project/troupe/cdp/program"
	"github.com/troupe-project/troupe/cdp/proxy"
	"github.com/troupe-project/troupe/cdp/relay"
	"github.com/troupe-project/troupe/cdp/wire"
	"github.com/troupe-project/troupe/internal/web"
)

// object is a JSON object in a command.
type object = map[string]any

// Process is a running Chromium.
type Process struct {
	program *program.Program
	conn    *wire.Conn
	root    *wire.Session
	launch  driver.Launch
	info    driver.Info
	// own is the session of the profile, and of contexts that CDP clients make.
	own     *session
	relay   *relay.Relay
	closing atomic.Bool

	mu sync.Mutex
	// native is the browser's own identity, as far as it is known yet.
	native    web.Identity
	isolated  map[string]*session // by browser context
	pages     map[string]*page    // by target
	downloads map[string]download // those under way, by id
}

// Launch is a driver.Launcher. The process is a *Process.
func Launch(ctx context.Context, launch driver.Launch) (driver.Process, error) {
	route, err := proxy.OpenRoute(launch.Settings.Proxy, launch.Settings.Rules)
	if err != nil {
		return nil, err
	}
	started, conn, err := startProgram(launch, commandLine(launch, route, launchAgent(ctx, launch)))
	if err != nil {
		route.Close()
		return nil, program.LaunchFailure(launch, err)
	}
	p := &Process{
		program:   started,
		conn:      conn,
		root:      conn.Session(""),
		launch:    launch,
		isolated:  map[string]*session{},
		pages:     map[string]*page{},
		downloads: map[string]download{},
	}
	p.relay = relay.New(conn, p.relayConfig())
	if err := p.greet(ctx, route); err != nil {
		route.Close()
		return nil, program.LaunchFailure(launch, started.Abandon(ctx, err))
	}
	go p.endPagesWithPipe()
	return p, nil
}

func (p *Process) greet(ctx context.Context, route proxy.Route) error {
	processes := p.root.Send("SystemInfo.getProcessInfo", nil)
	var version struct{ Product, UserAgent string }
	if err := p.root.Call(ctx, "Browser.getVersion", nil, &version); err != nil {
		return err
	}
	_, number, _ := strings.Cut(version.Product, "/")
	p.info = driver.Info{Pid: p.browserPid(ctx, processes), Engine: "cdp", Name: "chromium", Version: number}
	versions.Store(p.launch.Executable, number)
	p.native.UserAgent = version.UserAgent
	p.own = newSession(p, "", p.launch.Settings, route)

	p.own.visited.Load(p.launch.ProfileDir)

	p.root.Listen(p.handle)
	setup := []*wire.Pending{p.root.Send("Target.setAutoAttach", autoAttach)}
	if !p.launch.AllowFileURLs {
		setup = append(setup, p.root.Send("Fetch.enable", object{"patterns": []object{{"urlPattern": "file:*"}}}))
	}
	return pagestate.WaitAll(ctx, setup)
}

// browserPid finds the browser behind a launcher script that has not replaced itself with it.
func (p *Process) browserPid(ctx context.Context, processes *wire.Pending) int {
	var reply json.RawMessage
	_ = processes.Wait(ctx, &reply)
	pid, leader := int(gjson.GetBytes(reply, `processInfo.#(type=="browser").id`).Int()), p.program.Pid
	if group, err := syscall.Getpgid(pid); err == nil && group == leader {
		return pid
	}
	return leader
}

func (p *Process) endPagesWithPipe() {
	<-p.root.Done()
	for _, page := range p.pagesOf(nil) {
		page.state.End(pagestate.ErrClosed)
	}
	p.own.route.Close()
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, session := range p.isolated {
		session.route.Close()
	}
}

// Conn is the browser's pipe.
func (p *Process) Conn() *wire.Conn { return p.conn }

// Info implements driver.Process.
func (p *Process) Info() driver.Info { return p.info }

// Ping implements driver.Process.
func (p *Process) Ping(ctx context.Context) error {
	return p.call(ctx, "Browser.getVersion", nil, nil)
}

// Wait implements driver.Process.
func (p *Process) Wait() error {
	err := p.program.Wait()
	<-p.conn.Done()
	return err
}

// Close implements driver.Process.
func (p *Process) Close(ctx context.Context) {
	defer context.AfterFunc(ctx, p.program.Kill)()
	if !p.closing.Swap(true) {
		p.own.visited.Save(p.launch.ProfileDir)
	}
	p.root.Send("Browser.close", nil)
	_ = p.Wait()
}

// call sends a command to the browser itself.
func (p *Process) call(ctx context.Context, method string, params, result any) error {
	return pagestate.Translate(p.root.Call(ctx, method, params, result))
}

// refusal returns the browser's words if err is its refusal of a command.
func refusal(err error) (words string, refused bool) {
	if refused, ok := errors.AsType[*wire.Error](err); ok && !errors.Is(err, wire.ErrDetached) {
		return refused.Message, true
	}
	return "", false
}
