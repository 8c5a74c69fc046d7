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
	"github.com/troupe-project/troupe/cdp/relay"
	"github.com/troupe-project/troupe/cdp/wire"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/web"
)

// object is a JSON object in a command.
type object = map[string]any

// Process is a running Chromium.
type Process struct {
	program *program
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
	route, err := openRoute(launch.Settings)
	if err != nil {
		return nil, err
	}
	program, err := startProgram(launch, commandLine(launch, route, launchAgent(ctx, launch)))
	if err != nil {
		route.forwarder.Close()
		return nil, launchFailure(launch, err)
	}
	p := &Process{
		program:   program,
		root:      program.conn.Session(""),
		launch:    launch,
		isolated:  map[string]*session{},
		pages:     map[string]*page{},
		downloads: map[string]download{},
	}
	p.relay = relay.New(program.conn, p.relayConfig())
	if err := p.greet(ctx, route); err != nil {
		route.forwarder.Close()
		return nil, launchFailure(launch, p.abandon(ctx, err))
	}
	go p.endPagesWithPipe()
	return p, nil
}

func launchFailure(launch driver.Launch, cause error) error {
	return fault.BrowserLaunch.New("%s did not start: %w; check the program and its launch arguments", launch.Executable, cause)
}

func (p *Process) greet(ctx context.Context, route route) error {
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

	p.own.loadOrigins()

	p.root.Listen(p.handle)
	setup := []*wire.Pending{p.root.Send("Target.setAutoAttach", autoAttach)}
	if !p.launch.AllowFileURLs {
		setup = append(setup, p.root.Send("Fetch.enable", object{"patterns": []object{{"urlPattern": "file:*"}}}))
	}
	return waitAll(ctx, setup)
}

// browserPid finds the browser behind a launcher script that has not replaced itself with it.
func (p *Process) browserPid(ctx context.Context, processes *wire.Pending) int {
	var reply json.RawMessage
	_ = processes.Wait(ctx, &reply)
	pid, leader := int(gjson.GetBytes(reply, `processInfo.#(type=="browser").id`).Int()), p.program.child.Pid
	if group, err := syscall.Getpgid(pid); err == nil && group == leader {
		return pid
	}
	return leader
}

// abandon ends a browser whose launch has failed, and returns the best account of why.
func (p *Process) abandon(ctx context.Context, cause error) error {
	if !errors.Is(cause, wire.ErrClosed) {
		p.program.kill()
		<-p.program.gone
		return cause
	}
	defer context.AfterFunc(ctx, p.program.kill)()
	if err := p.Wait(); err != nil {
		return err
	}
	return errors.New("it exited at once, as it does when another browser holds its profile")
}

func (p *Process) endPagesWithPipe() {
	<-p.root.Done()
	for _, page := range p.pagesOf(nil) {
		page.state.End(pagestate.ErrClosed)
	}
	p.own.route.forwarder.Close()
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, session := range p.isolated {
		session.route.forwarder.Close()
	}
}

// Conn is the browser's pipe.
func (p *Process) Conn() *wire.Conn { return p.program.conn }

// Info implements driver.Process.
func (p *Process) Info() driver.Info { return p.info }

// Ping implements driver.Process.
func (p *Process) Ping(ctx context.Context) error {
	return p.call(ctx, "Browser.getVersion", nil, nil)
}

// Wait implements driver.Process.
func (p *Process) Wait() error {
	<-p.program.gone
	return p.program.err
}

// Close implements driver.Process.
func (p *Process) Close(ctx context.Context) {
	defer context.AfterFunc(ctx, p.program.kill)()
	if !p.closing.Swap(true) {
		p.own.saveOrigins()
	}
	p.root.Send("Browser.close", nil)
	<-p.program.gone
}

// call sends a command to the browser itself.
func (p *Process) call(ctx context.Context, method string, params, result any) error {
	return translate(p.root.Call(ctx, method, params, result))
}

// waitAll waits for pipelined commands, and returns the first failure.
func waitAll(ctx context.Context, sent []*wire.Pending) error {
	for _, pending := range sent {
		if err := pending.Wait(ctx, nil); err != nil {
			return translate(err)
		}
	}
	return nil
}

// translate turns the transport's failures into faults.
func translate(err error) error {
	switch {
	case errors.Is(err, wire.ErrClosed), errors.Is(err, wire.ErrDetached):
		return fault.BrowserDisconnected.New("%s (%w)", pagestate.ErrClosed.Message, err)
	case errors.Is(err, wire.ErrTooLarge):
		return fault.TooLarge.New("%w; send less at once", err)
	case errors.Is(err, wire.ErrBacklog):
		return fault.Unavailable.New("%w; try again, or restart it", err)
	}
	return err
}

// refusal returns the browser's words if err is its refusal of a command.
func refusal(err error) (words string, refused bool) {
	if refused, ok := errors.AsType[*wire.Error](err); ok && !errors.Is(err, wire.ErrDetached) {
		return refused.Message, true
	}
	return "", false
}
