package firefox

import (
	"context"
	"encoding/json"
	"time"

	"github.com/troupe-project/troupe/cdp/evaluate"
	"github.com/troupe-project/troupe/internal/web"
)

const (
	// evalWorld is callers' sandbox. It is apart from the libraries', which their scripts could break.
	evalWorld = "script"
	// closeTime bounds the closing of a tab whose script has run out of time.
	closeTime = 10 * time.Second
)

// Evaluate closes the page when ctx ends first: Firefox has no other way to stop a script.
func (p *page) Evaluate(ctx context.Context, script string, world web.World) (json.RawMessage, error) {
	if err := p.state.Usable(ctx); err != nil {
		return nil, err
	}
	sandbox := ""
	if world == web.IsolatedWorld {
		sandbox = evalWorld
	}
	answer, err := p.top().run(ctx, sandbox, evaluate.Function, script)
	switch {
	case err == nil:
		return evaluate.Decode(answer.Get("value").Str)
	case ctx.Err() != nil:
		closing, cancel := context.WithTimeout(context.WithoutCancel(ctx), closeTime)
		defer cancel()
		_ = p.Close(closing)
		return nil, evaluate.Stopped(ctx.Err(), "tabClosed")
	}
	return nil, err
}
