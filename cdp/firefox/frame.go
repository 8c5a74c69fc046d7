package firefox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/troupe-project/troupe/cdp/bidi"
	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/cdp/pagestate"
	"github.com/troupe-project/troupe/cdp/wire"
	"github.com/troupe-project/troupe/internal/fault"
)

// libraryWorld is the sandbox that libraries share.
const libraryWorld = "utility"

// frame is any browsing context of a page.
type frame struct {
	page *page
	id   string
}

func (p *page) top() frame { return frame{p, p.id} }

func (p *page) MainFrame() driver.Frame { return p.top() }

// target names a world of the frame: a sandbox, or with "" the page's own.
func (f frame) target(world string) object {
	if world == "" {
		return object{"context": f.id}
	}
	return object{"context": f.id, "sandbox": world}
}

// Ways to hand back what a library's function returns. JSON crosses the protocol
// far more cheaply than its own form of values.
const (
	asJSON    = `JSON.stringify(value)`
	asElement = `value`
	asWindow  = `value?.contentWindow`
)

func (f frame) Call(ctx context.Context, call driver.Call, result any) error {
	returned, err := f.invoke(ctx, call, asJSON)
	if value := returned.Get("value"); err == nil && result != nil && value.Exists() {
		return json.Unmarshal([]byte(value.Str), result)
	}
	return err
}

func (f frame) Child(ctx context.Context, call driver.Call) (driver.Frame, error) {
	window, err := f.invoke(ctx, call, asWindow)
	if err != nil {
		return nil, err
	}
	if id := wire.Text(window, "value.context"); id != "" {
		return frame{f.page, id}, nil
	}
	return nil, pagestate.ErrNoFrame
}

func (f frame) SetFiles(ctx context.Context, call driver.Call, paths []string) error {
	element, err := f.invoke(ctx, call, asElement)
	if err != nil {
		return err
	}
	return fileInput{f, element.Get("sharedId").Str}.choose(ctx, paths)
}

// invoke calls a library's function, and returns the protocol's RemoteValue. The
// library lives in the sandbox, which goes with its document.
func (f frame) invoke(ctx context.Context, call driver.Call, form string) (gjson.Result, error) {
	argument, err := json.Marshal(call.Argument)
	if err != nil {
		return gjson.Result{}, err
	}
	const absent = "-1"
	slot := "globalThis.troupe_" + call.Library.Name
	function := "async (name, argument) => { if (!" + slot + ") return " + absent +
		"; const value = await " + slot + "[name](JSON.parse(argument)); return " + form + " }"
	for range 3 {
		returned, err := f.run(ctx, libraryWorld, function, call.Function, string(argument))
		if err != nil || returned.Get("type").Str != "number" {
			return returned, err
		}
		// Nothing has run, so a document that goes now is no reason to fail.
		_, err = f.run(ctx, libraryWorld, "() => { "+slot+" ??= ("+strings.TrimRight(call.Library.Source, "; \n")+"\n) }")
		if err != nil && !errors.Is(err, pagestate.ErrNavigated) {
			return gjson.Result{}, err
		}
	}
	return gjson.Result{}, pagestate.ErrNavigated
}

// run calls a function with strings, and returns the protocol's RemoteValue.
func (f frame) run(ctx context.Context, world, function string, arguments ...string) (gjson.Result, error) {
	values := make([]object, len(arguments))
	for i, argument := range arguments {
		values[i] = object{"type": "string", "value": argument}
	}
	var raw json.RawMessage
	err := f.read(ctx, "script.callFunction", object{
		"functionDeclaration": function, "arguments": values, "target": f.target(world),
		"awaitPromise": true, "userActivation": world != libraryWorld,
	}, &raw)
	if err != nil {
		return gjson.Result{}, err
	}
	reply := gjson.ParseBytes(raw)
	if reply.Get("type").Str == "exception" {
		return gjson.Result{}, fmt.Errorf("a script in the page failed: %s", reply.Get("exceptionDetails.text").Str)
	}
	return reply.Get("result"), nil
}

// read sends a command whose reply shows the frame's content.
func (f frame) read(ctx context.Context, method string, params object, result any) error {
	if f.page.barred.Load() {
		return errLocalFile
	}
	err := f.page.call(ctx, method, params, result)
	if f.page.barred.Load() {
		return errLocalFile
	}
	return f.explain(ctx, err)
}

// explain turns the failure of a command in the frame into the fault that callers expect.
func (f frame) explain(ctx context.Context, err error) error {
	if !bidi.Is(err, bidi.NoSuchFrame) && !bidi.Is(err, bidi.UnsupportedOperation) {
		return err
	}
	// Firefox says the same of a document that has gone, a frame, and a renderer.
	p := f.page
	probe := p.call(ctx, "script.evaluate", object{"expression": "0", "awaitPromise": false, "target": f.target("")}, nil)
	switch state, _ := p.State(); {
	case p.state.Err() != nil:
		return p.state.Err()
	case bidi.Is(probe, bidi.UnsupportedOperation) && state.URL != pagestate.Blank && strings.HasPrefix(state.URL, "about:"):
		return fault.NotSupported.New("the tab shows one of Firefox's own pages, which cannot be read; browse to another")
	case bidi.Is(probe, bidi.UnsupportedOperation):
		p.crashed()
		return pagestate.ErrCrashed
	case bidi.Is(err, bidi.UnsupportedOperation):
		return err
	case bidi.Is(probe, bidi.NoSuchFrame) && !f.exists(ctx):
		if f.id == p.id {
			return pagestate.ErrClosed
		}
		return pagestate.ErrNoFrame
	}
	return pagestate.ErrNavigated
}

func (f frame) exists(ctx context.Context) bool {
	return f.page.call(ctx, "browsingContext.getTree", object{"root": f.id, "maxDepth": 0}, nil) == nil
}
