package tab

import (
	"context"
	"time"

	"github.com/troupe-project/troupe/actors/kit"
	"github.com/troupe-project/troupe/actors/msg"
)

// operationFor returns how a call is carried out, or nil if it is not for a tab.
func (t *tab) operationFor(call *kit.Call) *operation {
	page := t.page
	switch request := call.Request.(type) {
	case msg.Browse:
		return plan("browse", &request.Gated, page.browse, request)
	case msg.Back:
		return plan("back", &request.Gated, page.travel(-1), request.Travel)
	case msg.Forward:
		return plan("forward", &request.Gated, page.travel(1), request.Travel)
	case msg.Reload:
		return plan("reload", &request.Gated, page.travel(0), request.Travel)
	case msg.Eval:
		return plan("eval", nil, page.eval, request)
	case msg.GetHTML:
		return plan("html", nil, page.html, request)
	case msg.GetText:
		return plan("text", nil, page.text, request)
	case msg.Screenshot:
		if request.Target != nil {
			// It scrolls the page, which would spoil an action's aim.
			return plan("screenshot", &request.Gated, page.screenshot, request)
		}
		return plan("screenshot", gateIfLoading(request.Capture), page.screenshot, request)
	case msg.PDF:
		return plan("pdf", gateIfLoading(request.Capture), page.pdf, request)
	case msg.TakeSnapshot:
		return plan("snapshot", &request.Gated, page.snapshot, request)
	case msg.Act:
		return plan("action", &request.Gated, t.act, request)
	case msg.Batch:
		return plan("batch", &request.Gated, t.batch, request)
	case msg.Wait:
		return plan("wait", nil, page.wait, request)
	case msg.FindElements:
		return plan("elements", nil, page.elements, request)
	default:
		return nil
	}
}

func plan[Request, Answer any](name string, gate *msg.Gated, work func(context.Context, Request) (Answer, error), request Request) *operation {
	return &operation{name: name, gate: gate, work: func(ctx context.Context) (any, error) { return work(ctx, request) }}
}

func gateIfLoading(capture msg.Capture) *msg.Gated {
	if capture.URL == nil {
		return nil
	}
	return &capture.Gated
}

// budget is the time that a request allows itself.
func budget(timeoutMs int) time.Duration {
	if timeoutMs == 0 {
		return defaultBudget
	}
	return time.Duration(timeoutMs) * time.Millisecond
}
