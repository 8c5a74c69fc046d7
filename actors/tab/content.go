package tab

import (
	"cmp"
	"context"
	"errors"

	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/cdp/extract"
	"github.com/troupe-project/troupe/internal/fault"
)

func (p Page) eval(ctx context.Context, request msg.Eval) (*msg.Evaluation, error) {
	source, err := request.Source()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, budget(request.TimeoutMs))
	defer cancel()
	result, err := p.Evaluate(ctx, source, cmp.Or(request.World, p.World))
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return nil, fault.From(err).With("phase", "evaluate")
	}
	return &msg.Evaluation{Result: result}, err
}

func (p Page) html(ctx context.Context, _ msg.GetHTML) (msg.Content, error) {
	return p.read(ctx, "text/html", func(ctx context.Context) (string, error) { return extract.HTML(ctx, p) })
}

func (p Page) text(ctx context.Context, request msg.GetText) (msg.Content, error) {
	mediaType, read := "text/plain", extract.Text
	if request.Format == "markdown" {
		mediaType, read = "text/markdown", extract.Markdown
	}
	return p.read(ctx, mediaType, func(ctx context.Context) (string, error) { return read(ctx, p, request.MainContent) })
}

func (p Page) read(ctx context.Context, mediaType string, read func(context.Context) (string, error)) (msg.Content, error) {
	ctx, cancel := context.WithTimeout(ctx, defaultBudget)
	defer cancel()
	text, err := read(ctx)
	return msg.Content{Type: mediaType + "; charset=utf-8", Bytes: []byte(text)}, p.explainStall(err, "read")
}

// explainStall says what to do about a page that did not answer in time.
func (p Page) explainStall(err error, phase string) error {
	if !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return fault.Timeout.New("tab %d did not answer in time; its page may be stuck in a script, so try again or close it", p.ID).
		With("phase", phase).With("tabId", p.ID)
}
