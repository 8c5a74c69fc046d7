package tab

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/internal/fault"
)

const defaultQuality = 80

func (p Page) loadFirst(ctx context.Context, capture msg.Capture) error {
	if capture.URL == nil {
		return nil
	}
	_, err := p.navigate(ctx, destination(ctx, *capture.URL), capture.Loading)
	return err
}

func (p Page) screenshot(ctx context.Context, request msg.Screenshot) (msg.Content, error) {
	if err := p.loadFirst(ctx, request.Capture); err != nil {
		return msg.Content{}, err
	}
	shot := driver.Shot{JPEG: request.Format == "jpeg", Quality: msg.Or(request.Quality, defaultQuality), FullPage: request.FullPage}
	image, err := p.picture(ctx, shot, request)
	if err != nil {
		return msg.Content{}, err
	}
	if request.Format == "base64" {
		encoded, err := json.Marshal(map[string][]byte{"data": image})
		return msg.Content{Type: "application/json", Bytes: encoded}, err
	}
	return msg.Content{Type: "image/" + cmp.Or(request.Format, "png"), Bytes: image}, nil
}

func (p Page) picture(ctx context.Context, shot driver.Shot, request msg.Screenshot) ([]byte, error) {
	if request.Target == nil {
		image, err := p.Screenshot(ctx, shot)
		return image, p.explainStall(err, "screenshot")
	}
	ctx, cancel := withinBudget(ctx, msg.InLoop{TimeoutMs: request.TimeoutMs})
	defer cancel()
	return p.Agent.Screenshot(ctx, *request.Target, shot)
}

func (p Page) pdf(ctx context.Context, request msg.PDF) (msg.Content, error) {
	if !p.Headless {
		return msg.Content{}, fault.NotSupported.New("a browser with a window cannot print to PDF; use an instance with showBrowser=false")
	}
	margins, err := request.Margin.Inches()
	if err != nil {
		return msg.Content{}, err
	}
	if err := p.loadFirst(ctx, request.Capture); err != nil {
		return msg.Content{}, err
	}
	paper := driver.Paper{
		Top: margins["top"], Right: margins["right"], Bottom: margins["bottom"], Left: margins["left"],
		Landscape: request.Landscape, PrintBackground: request.PrintBackground,
		Scale: cmp.Or(request.Scale, 1), PageRanges: request.PageRanges,
	}
	paper.Width, paper.Height = request.Size()
	document, err := p.PDF(ctx, paper)
	return msg.Content{Type: "application/pdf", Bytes: document}, p.explainStall(err, "pdf")
}
