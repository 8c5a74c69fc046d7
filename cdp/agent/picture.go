package agent

import (
	"bytes"
	"context"
	"image"
	"image/color"
	"image/draw"
	"image/png"

	"golang.org/x/image/font"
	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/math/fixed"

	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/internal/web"
)

// maxMarks is more controls than a viewport can show legibly.
const maxMarks = 2000

var markColor = image.NewUniform(color.RGBA{R: 200, B: 90, A: 255})

// Screenshot scrolls an element into view, and pictures it.
func (a *Agent) Screenshot(ctx context.Context, target web.Target, shot driver.Shot) ([]byte, error) {
	aiming := &run{Agent: a}
	var box placement
	obstacle, err := persist(ctx, func(known string) (string, error) {
		aimed, err := aiming.aim(ctx, "reveal", &target, nil, known)
		if err != nil || aimed.Obstacle != "" {
			return aimed.Obstacle, err
		}
		if box, err = ask[placement](ctx, aimed.at.frame, "subjectBox", nil); err != nil {
			return "", err
		}
		toTop, err := aimed.at.projection(ctx)
		if err != nil {
			return "", err
		}
		view, err := a.viewport(ctx)
		box.Rect = placement{Rect: view, Scale: 1}.apply(toTop.apply(box.Rect))
		return box.Obstacle, err
	})
	if err != nil {
		return nil, timedOut(err, "actionability", "to picture the element", obstacle)
	}
	shot.FullPage, shot.Clip = false, &box.Rect
	return a.page.Screenshot(ctx, shot)
}

// viewport returns the part of the top document that is in view.
func (a *Agent) viewport(ctx context.Context) (web.Rect, error) {
	view, err := ask[placement](ctx, a.page.MainFrame(), "viewport", nil)
	return view.Rect, err
}

// annotatedScreenshot draws on the picture and not in the page, which is left as it is.
func (a *Agent) annotatedScreenshot(ctx context.Context) ([]byte, error) {
	view, err := a.viewport(ctx)
	if err != nil {
		return nil, err
	}
	controls, err := list(ctx, a.top(), queryRequest{Limit: maxMarks, MaxChars: 1, Exposed: true})
	if err != nil {
		return nil, err
	}
	plain, err := a.page.Screenshot(ctx, driver.Shot{})
	if err != nil {
		return nil, err
	}
	decoded, err := png.Decode(bytes.NewReader(plain))
	if err != nil {
		return nil, err
	}
	canvas := image.NewRGBA(decoded.Bounds())
	draw.Draw(canvas, canvas.Rect, decoded, image.Point{}, draw.Src)
	toPixels := placement{Scale: float64(canvas.Rect.Dx()) / view.Width}
	for _, mark := range []func(*image.RGBA, image.Rectangle, string){drawOutline, drawLabel} {
		for _, control := range controls.Elements {
			box := toPixels.apply(control.Box)
			mark(canvas, image.Rect(int(box.X), int(box.Y), int(box.X+box.Width), int(box.Y+box.Height)), control.Ref)
		}
	}
	var encoded bytes.Buffer
	err = (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&encoded, canvas)
	return encoded.Bytes(), err
}

func drawOutline(canvas *image.RGBA, box image.Rectangle, _ string) {
	outer := box.Inset(-1)
	for _, edge := range []image.Rectangle{
		{outer.Min, image.Pt(outer.Max.X, box.Min.Y)}, {image.Pt(outer.Min.X, box.Max.Y), outer.Max},
		{outer.Min, image.Pt(box.Min.X, outer.Max.Y)}, {image.Pt(box.Max.X, outer.Min.Y), outer.Max},
	} {
		draw.Draw(canvas, edge, markColor, image.Point{}, draw.Src)
	}
}

// drawLabel writes a ref above its box's left corner, or as near as the picture allows.
func drawLabel(canvas *image.RGBA, box image.Rectangle, ref string) {
	face := basicfont.Face7x13
	size := image.Pt(face.Advance*len(ref)+2, face.Ascent+1)
	corner := image.Pt(max(0, min(box.Min.X-1, canvas.Rect.Dx()-size.X)), max(0, box.Min.Y-size.Y+2))
	draw.Draw(canvas, image.Rectangle{corner, corner.Add(size)}, markColor, image.Point{}, draw.Src)
	pen := font.Drawer{Dst: canvas, Src: image.White, Face: face, Dot: fixed.P(corner.X+1, corner.Y+face.Ascent-1)}
	pen.DrawString(ref)
}
