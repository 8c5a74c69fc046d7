package chromium

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/cdp/pagestate"
	"github.com/troupe-project/troupe/cdp/wire"
	"github.com/troupe-project/troupe/internal/fault"
)

// libraryWorld is the isolated world that libraries share.
const libraryWorld = "utility"

// errStale says that a call was not run, because its document had already gone.
var errStale = errors.New("the document has gone")

func (p *page) MainFrame() driver.Frame { return p.frames.top }

func (f *frame) Call(ctx context.Context, call driver.Call, result any) error {
	returned, _, err := f.invoke(ctx, libraryWorld, call, true)
	// Input may follow, and change the title.
	if state, _ := f.page.state.State(); err == nil && !f.page.titleIsWatched() {
		go f.page.watchTitle(state.Document)
	}
	if value := returned.Get("value"); err == nil && result != nil && value.Exists() {
		return json.Unmarshal([]byte(value.Raw), result)
	}
	return err
}

func (f *frame) Child(ctx context.Context, call driver.Call) (driver.Frame, error) {
	var described struct{ Node struct{ FrameID string } }
	if err := f.onElement(ctx, call, "DOM.describeNode", object{}, &described); err != nil {
		return nil, err
	}
	if described.Node.FrameID == "" {
		return nil, pagestate.ErrNoFrame
	}
	return f.page.frames.child(f.id, described.Node.FrameID), nil
}

func (f *frame) SetFiles(ctx context.Context, call driver.Call, paths []string) error {
	return f.onElement(ctx, call, "DOM.setFileInputFiles", object{"files": append([]string{}, paths...)}, nil)
}

// onElement sends a command about the element that a call returns.
func (f *frame) onElement(ctx context.Context, call driver.Call, method string, params object, result any) error {
	element, at, err := f.invoke(ctx, libraryWorld, call, false)
	if err != nil {
		return err
	}
	handle := element.Get("objectId").Str
	if handle == "" {
		return fault.NotFound.New("the element is no longer in the page; take a new snapshot")
	}
	defer at.wire.Send("Runtime.releaseObject", object{"objectId": handle})
	params["objectId"] = handle
	return f.explain(f.page.callOn(ctx, at.wire, method, params, result))
}

// invoke calls a library's function, and returns the protocol's RemoteObject.
// A call that only missed its document is made again in the next.
func (f *frame) invoke(ctx context.Context, world string, call driver.Call, byValue bool) (returned gjson.Result, at place, err error) {
	const attempts = 3
	for range attempts {
		var handle string
		if at, handle, err = f.load(ctx, world, call); err == nil {
			returned, err = f.page.run(ctx, at.wire, "Runtime.callFunctionOn", object{
				"objectId":            handle,
				"functionDeclaration": "function (name, argument) { return this[name](argument) }",
				"arguments":           []object{{"value": call.Function}, {"value": call.Argument}},
				"awaitPromise":        true,
				"returnByValue":       byValue,
				"userGesture":         world == evalWorld,
			})
		}
		if !errors.Is(err, errStale) {
			break
		}
		f.keep(at, call.Library.Name, "")
	}
	return returned, at, f.explain(err)
}

// load returns a handle to a library in the frame's current document. Handles
// are used because, unlike context ids, they mean nothing in another process.
func (f *frame) load(ctx context.Context, world string, call driver.Call) (place, string, error) {
	library := call.Library
	at, handle := f.locate(library.Name)
	if at.gone {
		return at, "", pagestate.ErrNoFrame
	}
	if handle != "" {
		return at, handle, nil
	}
	if call.FollowUp {
		return at, "", errStale
	}
	var made struct{ ExecutionContextID int }
	err := f.page.callOn(ctx, at.wire, "Page.createIsolatedWorld", object{"frameId": f.id, "worldName": world}, &made)
	var loaded gjson.Result
	if err == nil {
		loaded, err = f.page.run(ctx, at.wire, "Runtime.evaluate", object{"expression": "(" + strings.TrimRight(library.Source, "; \n") + "\n)", "contextId": made.ExecutionContextID})
	}
	if _, refused := refusal(err); refused || errors.Is(err, wire.ErrDetached) {
		return at, "", fmt.Errorf("%w: %w", errStale, err)
	}
	if err != nil {
		return at, "", err
	}
	if handle = f.keep(at, library.Name, wire.Text(loaded, "objectId")); handle == "" {
		return at, "", errStale
	}
	return at, handle, nil
}

// run sends a command that runs a script, and returns the protocol's RemoteObject.
func (p *page) run(ctx context.Context, on *wire.Session, method string, params object) (gjson.Result, error) {
	var raw json.RawMessage
	err := p.callOn(ctx, on, method, params, &raw)
	// The protocol has one error code for everything, so only the words tell this apart.
	if words, _ := refusal(err); strings.HasPrefix(words, "Cannot find context") || strings.HasPrefix(words, "Could not find object") {
		return gjson.Result{}, errStale
	}
	if err != nil {
		return gjson.Result{}, err
	}
	reply := gjson.ParseBytes(raw)
	returned := reply.Get("result")
	if thrown := gjson.Get("{"+reply.Raw[min(len(reply.Raw), returned.Index+len(returned.Raw)):], "exceptionDetails"); thrown.Exists() {
		return returned, fmt.Errorf("a script in the page failed: %s", describeException(thrown))
	}
	return returned, nil
}

// explain turns the failure of a call in the frame into the fault that callers expect.
func (f *frame) explain(err error) error {
	if err == nil {
		return nil
	}
	words, _ := refusal(err)
	if strings.Contains(words, "crashed") && f.parent != nil {
		return pagestate.ErrNoFrame
	}
	moved := errors.Is(err, errStale) || errors.Is(err, wire.ErrDetached) ||
		strings.Contains(words, "context") || strings.Contains(words, "navigated")
	at, _ := f.locate("")
	switch {
	case !moved:
		return err
	case f.page.wire.Err() != nil:
		return pagestate.ErrClosed
	case at.gone:
		return pagestate.ErrNoFrame
	}
	return pagestate.ErrNavigated
}
