package chromium

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"math"

	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/cdp/stitch"
	"github.com/troupe-project/troupe/cdp/wire"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/web"
)

// holdSize keeps others from changing the page's size until release is called.
func (p *page) holdSize(ctx context.Context) (release func(), err error) {
	select {
	case p.drawing <- struct{}{}:
		return func() { <-p.drawing }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (p *page) Resize(ctx context.Context, viewport *web.Viewport) error {
	release, err := p.holdSize(ctx)
	if err != nil {
		return err
	}
	defer release()
	p.viewport.Store(viewport)
	if viewport == nil {
		return p.followWindow(ctx)
	}
	return p.state.Reply(ctx, p.emulateViewport(viewport), nil)
}

// followWindow ends the emulation. The browser answers that at once, but tells the
// page its window's size only after a frame, which a tab at rest may never draw.
func (p *page) followWindow(ctx context.Context) error {
	if err := p.call(ctx, "Emulation.clearDeviceMetricsOverride", nil, nil); err != nil {
		return err
	}
	_, err := p.draw(ctx, func(ctx context.Context) ([]byte, error) { return p.capture(ctx, driver.Shot{JPEG: true}, false) })
	return err
}

func (p *page) emulateViewport(viewport *web.Viewport) *wire.Pending {
	return p.wire.Send("Emulation.setDeviceMetricsOverride", object{
		"width": viewport.Width, "height": viewport.Height,
		"screenWidth": viewport.Width, "screenHeight": viewport.Height,
		"deviceScaleFactor": cmp.Or(viewport.DeviceScaleFactor, 1), "mobile": false,
	})
}

func (p *page) Screenshot(ctx context.Context, shot driver.Shot) ([]byte, error) {
	release, err := p.holdSize(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	return p.draw(ctx, func(ctx context.Context) ([]byte, error) { return p.screenshot(ctx, shot) })
}

// draw runs a drawing until it is of one document. The browser fails one that a
// navigation interrupts, or never answers.
func (p *page) draw(ctx context.Context, drawing func(context.Context) ([]byte, error)) ([]byte, error) {
	const attempts = 3
	for range attempts {
		before, _ := p.state.State()
		attempt, stop := context.WithCancel(ctx)
		go func() {
			_, _ = p.state.Await(attempt, func(s driver.State) bool { return s.Document != before.Document })
			stop()
		}()
		drawn, err := drawing(attempt)
		stop()
		if err == nil {
			return drawn, nil
		}
		if err := p.state.Usable(ctx); err != nil {
			return nil, err
		}
		if after, _ := p.state.State(); after.Document == before.Document && !after.Navigating {
			return nil, err
		}
	}
	return nil, fault.PageNavigated.New("the page kept navigating while it was drawn; wait for it to settle, and try again")
}

func (p *page) screenshot(ctx context.Context, shot driver.Shot) ([]byte, error) {
	if !shot.FullPage && shot.Clip == nil {
		return p.capture(ctx, shot, false)
	}
	var layout struct {
		// ContentSize is in device pixels of the real screen, which emulation does not change.
		ContentSize, CSSContentSize web.Rect
		CSSVisualViewport           struct{ PageX, PageY, ClientWidth, ClientHeight float64 }
	}
	if err := p.call(ctx, "Page.getLayoutMetrics", nil, &layout); err != nil {
		return nil, err
	}
	if shot.Clip == nil {
		shot.Clip = &web.Rect{Width: math.Ceil(layout.CSSContentSize.Width), Height: math.Ceil(layout.CSSContentSize.Height)}
	}
	area, view := *shot.Clip, layout.CSSVisualViewport
	inView := area.X >= view.PageX && area.X+area.Width <= view.PageX+view.ClientWidth &&
		area.Y >= view.PageY && area.Y+area.Height <= view.PageY+view.ClientHeight
	scale := layout.ContentSize.Width / max(1, layout.CSSContentSize.Width)
	if viewport := p.viewport.Load(); viewport != nil {
		scale = viewport.DeviceScaleFactor
	}
	return stitch.Take(shot, scale, func(strip driver.Shot) ([]byte, error) { return p.capture(ctx, strip, !inView) })
}

// capture takes one picture. Going beyond the viewport makes the page lay itself out twice.
func (p *page) capture(ctx context.Context, shot driver.Shot, beyondViewport bool) ([]byte, error) {
	params := object{"format": "png", "optimizeForSpeed": true, "captureBeyondViewport": beyondViewport}
	if shot.JPEG {
		params["format"], params["quality"] = "jpeg", shot.Quality
	}
	if area := shot.Clip; area != nil {
		params["clip"] = object{"x": area.X, "y": area.Y, "width": max(1, area.Width), "height": max(1, area.Height), "scale": 1}
	}
	return p.callForData(ctx, "Page.captureScreenshot", params)
}

func (p *page) PDF(ctx context.Context, paper driver.Paper) ([]byte, error) {
	if !p.session.process.launch.Headless {
		return nil, fault.NotSupported.New("only a headless browser prints to PDF; start the instance with showBrowser=false")
	}
	release, err := p.holdSize(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	params := object{
		"paperWidth": cmp.Or(paper.Width, 8.5), "paperHeight": cmp.Or(paper.Height, 11),
		"marginTop": paper.Top, "marginRight": paper.Right, "marginBottom": paper.Bottom, "marginLeft": paper.Left,
		"landscape": paper.Landscape, "printBackground": paper.PrintBackground,
		"scale": cmp.Or(paper.Scale, 1), "pageRanges": paper.PageRanges,
		// Structure tags take a third of the time.
		"generateTaggedPDF": false,
	}
	pdf, err := p.draw(ctx, func(ctx context.Context) ([]byte, error) { return p.callForData(ctx, "Page.printToPDF", params) })
	if words, refused := refusal(err); refused {
		return nil, fault.Validation.New("the browser could not print the page (%s); check margin, scale and pageRanges", words)
	}
	return pdf, err
}

// callForData returns the bytes of a reply that is {"data": base64}. They are
// decoded where they lie, since a JSON parser would pass over them twice more.
func (p *page) callForData(ctx context.Context, method string, params object) ([]byte, error) {
	var reply json.RawMessage
	if err := p.call(ctx, method, params, &reply); err != nil {
		return nil, err
	}
	_, encoded, _ := bytes.Cut(reply, []byte(`"data":"`))
	encoded, _, _ = bytes.Cut(encoded, []byte(`"`))
	return base64.StdEncoding.AppendDecode(nil, encoded)
}
