package driver

import "context"

// Surface is what the action engine needs of a page: its frames, and input that
// the page cannot tell from a person's.
type Surface interface {
	MainFrame() Frame
	// Dispatch sends the events in order without waiting between them, and
	// returns once the page has handled the last.
	// With none, it only reports whether the page is still there.
	Dispatch(ctx context.Context, events ...Input) error
	// ChooseFiles calls open, and answers the file chooser that the page then asks
	// for with local files. It waits for one until ctx ends.
	ChooseFiles(ctx context.Context, paths []string, open func() error) error
}

// Frame is the top frame or an iframe, of any origin. Frames are comparable.
// Calls run in a world that the page cannot see. They fail with PageNavigated
// when the document goes away under them, and with NotFound once the frame has.
type Frame interface {
	// Call decodes the call's awaited JSON value into result.
	Call(ctx context.Context, call Call, result any) error
	// Child returns the frame shown by the iframe element that the call returns.
	Child(ctx context.Context, call Call) (Frame, error)
	// SetFiles chooses local files in the input element that the call returns.
	SetFiles(ctx context.Context, call Call, paths []string) error
}

// Call names a function of a library, and its one JSON argument.
type Call struct {
	Library  *Library
	Function string
	Argument any
	// FollowUp says that the call is pointless in a document that has not had
	// an earlier one. There it may fail with PageNavigated, which is quicker.
	FollowUp bool
}

// Library is page-side code. It is evaluated once in each document that needs it.
type Library struct {
	// Name is unique, and a JavaScript identifier.
	Name string
	// Source is an expression whose value is an object of functions.
	Source string
}

// Input is a Mouse, Wheel, Key or Text. Points are CSS pixels in the top viewport.
type Input interface{ input() }

// Modifiers is a set of held keys.
type Modifiers int

// The modifier keys.
const (
	Alt Modifiers = 1 << iota
	Control
	Meta
	Shift
)

// Phase is what a mouse or key does.
type Phase int

// The phases; a key has only Down and Up.
const (
	Move Phase = iota
	Down
	Up
)

// Mouse moves the pointer, or presses or releases a button.
type Mouse struct {
	Phase Phase
	X, Y  float64
	// Button is "left", "middle" or "right": the one that changes, or is held in a move.
	Button    string
	Clicks    int
	Modifiers Modifiers
}

// Wheel scrolls what is under a point.
type Wheel struct {
	X, Y           float64
	DeltaX, DeltaY float64
}

// Key presses or releases a key.
type Key struct {
	Phase Phase
	// Key and Code are as in KeyboardEvent.
	Key, Code string
	KeyCode   int
	// Text is what the key types, if anything.
	Text      string
	Modifiers Modifiers
}

// Text is inserted at the caret, as by an input method.
type Text string

func (Mouse) input() {}
func (Wheel) input() {}
func (Key) input()   {}
func (Text) input()  {}
