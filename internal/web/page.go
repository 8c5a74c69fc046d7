package web

// LoadState is how far a document has loaded.
type LoadState string

// The load states, in the order that a document passes them.
const (
	Committed        LoadState = "commit"
	DOMContentLoaded LoadState = "domcontentloaded"
	Loaded           LoadState = "load"
)

// Reached reports whether a document in this state has got as far as wanted.
func (s LoadState) Reached(wanted LoadState) bool {
	return s == wanted || s == Loaded || wanted == Committed
}

// World is the JavaScript world that a script runs in.
type World string

// The page's own world, and one that shares only its DOM.
const (
	MainWorld     World = "main"
	IsolatedWorld World = "isolated"
)

// Rect is an area in CSS pixels.
type Rect struct {
	X      float64 `json:"x"`
	Y      float64 `json:"y"`
	Width  float64 `json:"width"`
	Height float64 `json:"height"`
}

// Dialog is an alert, confirm, prompt or beforeunload dialog.
type Dialog struct {
	Type    string `json:"type"`
	Message string `json:"message"`
}
