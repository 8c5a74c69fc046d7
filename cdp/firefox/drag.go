package firefox

import (
	"context"
	_ "embed"

	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/internal/web"
)

//go:embed drag.js
var dragSource string

// dragLibrary plays HTML drag and drop, which Firefox does not start from the protocol's input.
var dragLibrary = &driver.Library{Name: "drag", Source: dragSource}

// playDrag follows a mouse event, and reports whether it was a move that a drag has taken.
func (p *page) playDrag(ctx context.Context, mouse driver.Mouse) (taken bool, err error) {
	at := web.Point{X: mouse.X, Y: mouse.Y}
	play := func(function string, point web.Point, result any) error {
		return p.top().Call(ctx, driver.Call{Library: dragLibrary, Function: function, Argument: point}, result)
	}
	switch {
	case mouse.Button != "left":
		return false, nil
	case mouse.Phase == driver.Down:
		p.pressed.Store(&at)
		p.dragging.Store(false)
		return false, nil
	case mouse.Phase == driver.Up:
		p.pressed.Store(nil)
		if p.dragging.Swap(false) {
			err = play("end", at, nil)
		}
		return false, err
	}
	if pressed := p.pressed.Swap(nil); pressed != nil {
		err = play("start", *pressed, &taken)
		p.dragging.Store(taken)
	}
	if !p.dragging.Load() {
		return false, err
	}
	return true, play("move", at, nil)
}
