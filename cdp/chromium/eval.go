package chromium

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"
	"time"

	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/cdp/evaluate"
	"github.com/troupe-project/troupe/cdp/pagestate"
	"github.com/troupe-project/troupe/internal/web"
)

// evalWorld is callers' isolated world. It is apart from the libraries', which their scripts could break.
const evalWorld = "script"

var evalLibrary = &driver.Library{Name: "evaluate", Source: "(run => ({run: given => run(...given)}))(" + evaluate.Function + ")"}

// startWindow is how long a script may wait for its page and still be taken as wanted.
const startWindow = 100 * time.Millisecond

func (p *page) Evaluate(ctx context.Context, script string, world web.World) (json.RawMessage, error) {
	if err := p.state.Usable(ctx); err != nil {
		return nil, err
	}
	// The browser holds commands through a navigation, and would run a script that its caller had given up.
	before, _ := p.state.State()
	if before.Navigating {
		if _ = p.call(ctx, "Runtime.evaluate", object{"expression": "0"}, nil); ctx.Err() != nil {
			return nil, evaluate.Stopped(ctx.Err(), "terminated")
		}
		before, _ = p.state.State()
	}
	// So does a busy page. A script that was held is not run, but sent again if it is still wanted.
	startBy := time.Now().Add(startWindow)
	if deadline, ok := ctx.Deadline(); ok && deadline.Before(startBy) {
		startBy = deadline
	}
	answer, err := p.evaluateIn(ctx, world, script, startBy.UnixMilli())
	if err == nil && answer == evaluate.Late {
		answer, err = p.evaluateIn(ctx, world, script)
	}
	words, _ := refusal(err)
	if strings.Contains(words, "collected") {
		// The script's promise can never settle, so it waits until time is up or the page leaves.
		_, err = p.state.Await(ctx, func(now driver.State) bool { return now.Document != before.Document })
		err = cmp.Or(err, error(pagestate.ErrNavigated))
	}
	switch {
	case err == nil:
		if !p.titleIsWatched() && strings.Contains(script, "title") {
			_ = p.readTitle(ctx)
		}
		return evaluate.Decode(answer)
	case ctx.Err() != nil:
		p.terminateScript()
		return nil, evaluate.Stopped(ctx.Err(), "terminated")
	case strings.Contains(words, "terminated"):
		return nil, evaluate.Thrown("Error", words)
	}
	return nil, err
}

// evaluateIn calls evaluate.Function.
func (p *page) evaluateIn(ctx context.Context, world web.World, arguments ...any) (string, error) {
	if world == web.IsolatedWorld {
		answer, _, err := p.frames.top.invoke(ctx, evalWorld, driver.Call{Library: evalLibrary, Function: "run", Argument: arguments}, true)
		return answer.Get("value").Str, err
	}
	list, err := json.Marshal(arguments)
	if err != nil {
		return "", err
	}
	answer, err := p.run(ctx, p.wire, "Runtime.evaluate", object{
		"expression":    "(" + evaluate.Function + ")(" + string(list[1:len(list)-1]) + ")",
		"awaitPromise":  true,
		"returnByValue": true,
		"userGesture":   true,
	})
	return answer.Get("value").Str, p.frames.top.explain(err)
}

// terminateScript stops the script that is running. If none is, the browser
// stops the next, so it is given one to spare.
func (p *page) terminateScript() {
	p.wire.Send("Runtime.terminateExecution", nil)
	p.wire.Send("Runtime.evaluate", object{"expression": "0"})
}
