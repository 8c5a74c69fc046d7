package firefox

import (
	"bytes"
	"cmp"
	"compress/zlib"
	"context"
	"encoding/json"
	"io"
	"regexp"
	"strings"

	"github.com/troupe-project/troupe/cdp/bidi"
	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/cdp/stitch"
	"github.com/troupe-project/troupe/cdp/wire"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/web"
)

// viewportParams returns what resize takes, less whom it applies to.
func viewportParams(viewport *web.Viewport) (size, screen object) {
	if viewport == nil {
		return object{"viewport": nil, "devicePixelRatio": nil}, object{"screenArea": nil}
	}
	area := object{"width": viewport.Width, "height": viewport.Height}
	return object{"viewport": area, "devicePixelRatio": cmp.Or(viewport.DeviceScaleFactor, 1)}, object{"screenArea": area}
}

func (p *process) resize(size, screen object) []*wire.Pending {
	return []*wire.Pending{p.root.Send("browsingContext.setViewport", size), p.root.Send("emulation.setScreenSettingsOverride", screen)}
}

func (p *page) Resize(ctx context.Context, viewport *web.Viewport) error {
	size, screen := viewportParams(viewport)
	size["context"], screen["contexts"] = p.id, []string{p.id}
	return p.top().explain(ctx, p.state.Replies(ctx, p.session.process.resize(size, screen)))
}

func (p *page) Screenshot(ctx context.Context, shot driver.Shot) ([]byte, error) {
	capture := func(shot driver.Shot) ([]byte, error) { return p.capture(ctx, shot) }
	if !shot.FullPage && shot.Clip == nil {
		return capture(shot)
	}
	const measure = `() => {
		const root = document.scrollingElement ?? document.documentElement;
		return JSON.stringify({width: root?.scrollWidth || innerWidth, height: root?.scrollHeight || innerHeight, scale: devicePixelRatio});
	}`
	measured, err := p.top().run(ctx, libraryWorld, measure)
	if err != nil {
		return nil, err
	}
	var document struct {
		web.Rect
		Scale float64
	}
	if err := json.Unmarshal([]byte(measured.Get("value").Str), &document); err != nil {
		return nil, err
	}
	shot.Clip = cmp.Or(shot.Clip, &document.Rect)
	return stitch.Take(shot, document.Scale, capture)
}

func (p *page) capture(ctx context.Context, shot driver.Shot) ([]byte, error) {
	params := object{"context": p.id}
	if shot.JPEG {
		params["format"] = object{"type": "image/jpeg", "quality": float64(shot.Quality) / 100}
	}
	if area := shot.Clip; area != nil {
		params["origin"] = "document"
		params["clip"] = object{"type": "box", "x": area.X, "y": area.Y, "width": max(1, area.Width), "height": max(1, area.Height)}
	}
	return p.readData(ctx, "browsingContext.captureScreenshot", params, "capture a part of the page that has content")
}

func (p *page) PDF(ctx context.Context, paper driver.Paper) ([]byte, error) {
	const cm = 2.54
	params := object{
		"context": p.id, "background": paper.PrintBackground, "scale": cmp.Or(paper.Scale, 1),
		"page":       object{"width": cmp.Or(paper.Width, 8.5) * cm, "height": cmp.Or(paper.Height, 11) * cm},
		"margin":     object{"top": paper.Top * cm, "right": paper.Right * cm, "bottom": paper.Bottom * cm, "left": paper.Left * cm},
		"pageRanges": append([]string{}, strings.FieldsFunc(strings.ReplaceAll(paper.PageRanges, " ", ""), func(r rune) bool { return r == ',' })...),
	}
	if paper.Landscape {
		params["orientation"] = "landscape"
	}
	pdf, err := p.readData(ctx, "browsingContext.print", params, "check margin, scale and pageRanges")
	if err == nil && paper.PageRanges != "" && printedNothing(pdf) {
		return nil, fault.Invalid("pageRanges", "names no page that the document has; leave it out for all pages")
	}
	return pdf, err
}

var emptySheet = regexp.MustCompile(`^[-\d. ]+cm\s[qQ\s]*$`)

// printedNothing recognises the one untouched sheet that Firefox gives for pages past the end.
func printedNothing(pdf []byte) bool {
	_, first, _ := bytes.Cut(pdf, []byte("stream\n"))
	content, err := zlib.NewReader(bytes.NewReader(first))
	if err != nil {
		return false
	}
	drawn, _ := io.ReadAll(io.LimitReader(content, 256))
	return emptySheet.Match(drawn)
}

// readData returns the bytes of a reply that is {"data": base64}.
func (p *page) readData(ctx context.Context, method string, params object, advice string) ([]byte, error) {
	var reply struct{ Data []byte }
	err := p.top().read(ctx, method, params, &reply)
	if code, words := bidi.Refusal(err); code != "" {
		return nil, fault.Validation.New("the browser could not draw the page (%s); %s", words, advice)
	}
	if err != nil {
		return nil, err
	}
	return reply.Data, nil
}
