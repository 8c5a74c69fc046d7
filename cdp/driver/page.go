package driver

import (
	"context"
	"encoding/json"

	"github.com/troupe-project/troupe/internal/web"
)

// Page is one tab. Pages are comparable, and a tab keeps its Page for life.
type Page interface {
	// State never waits on the browser. The channel is closed at the next change.
	State() (State, <-chan struct{})
	// Navigate fails with Navigation, ProxyAuth or NavigationIsDownload (with the
	// detail downloadId). When ctx ends first, the load is stopped.
	Navigate(ctx context.Context, to Destination, until web.LoadState) (Arrival, error)
	// Evaluate runs a caller's script and returns its value as JSON, or nil for
	// undefined. A promise is awaited, and a function is called. It fails with
	// Eval, ResultNotSerializable or PageNavigated. When ctx ends first, the
	// script is stopped, and a Timeout's details say how.
	Evaluate(ctx context.Context, script string, world web.World) (json.RawMessage, error)
	Renderer
	Surface
	// ResponseBody returns the body of an Exchange, or NotFound once the browser has dropped it.
	ResponseBody(ctx context.Context, requestID string) ([]byte, error)
	AnswerDialog(ctx context.Context, accept bool, promptText string) error
	// Activate brings the page to the front.
	Activate(ctx context.Context) error
	// Close works on a hung or crashed page too. The observer has its PageClosed on return.
	Close(ctx context.Context) error
}

// State is the last that was heard of a page's top document.
type State struct {
	URL   string
	Title string
	Load  web.LoadState
	// Document counts the top documents that the page has had.
	Document int
	// Navigating is true from when a new top document is asked for until it commits or is given up.
	Navigating bool
	// Diverted counts this document's navigations whose content was not shown. Their downloads may not be announced yet.
	Diverted int
}

// Destination is a URL, or without one, a number of steps through the page's
// history: -1 is back, 1 forward, and 0 a reload.
type Destination struct {
	URL   string
	Steps int
	// AllowFile lets this page load local files from now on.
	AllowFile bool
}

// Arrival is where a navigation ended.
type Arrival struct {
	URL   string
	Title string
	// HTTPStatus is 0 when there was no HTTP response.
	HTTPStatus int
}

// Renderer draws a page, whether or not it is in front.
type Renderer interface {
	Screenshot(ctx context.Context, shot Shot) ([]byte, error)
	// PDF fails with NotSupported where the browser cannot print.
	PDF(ctx context.Context, paper Paper) ([]byte, error)
	// Resize emulates a viewport, or with nil follows the window.
	Resize(ctx context.Context, viewport *web.Viewport) error
}

// Shot describes a screenshot: of the viewport, unless FullPage or Clip is set.
type Shot struct {
	JPEG     bool
	Quality  int
	FullPage bool
	// Clip is in the coordinates of the top document.
	Clip *web.Rect
}

// Paper describes a PDF. Lengths are in inches.
type Paper struct {
	Width, Height            float64
	Top, Right, Bottom, Left float64
	Landscape                bool
	PrintBackground          bool
	Scale                    float64
	// PageRanges is like "1-5, 8", or empty for all.
	PageRanges string
}
