package web

import (
	"slices"
	"strings"

	"github.com/troupe-project/troupe/internal/fault"
)

// The actions.
const (
	Click       = "click"
	DoubleClick = "dblclick"
	Hover       = "hover"
	Fill        = "fill"
	Type        = "type"
	Press       = "press"
	Select      = "select"
	Check       = "check"
	Focus       = "focus"
	Scroll      = "scroll"
	Drag        = "drag"
	Upload      = "upload"
)

// Action is one thing that a person could do to a page.
type Action struct {
	Kind      string   `json:"action,omitempty" rule:"enum=click|dblclick|hover|fill|type|press|select|check|focus|scroll|drag|upload"`
	Target    *Target  `json:"target,omitempty" doc:"Without one, type and press go to whatever has the focus, and scroll to the middle of the viewport."`
	Point     *Point   `json:"point,omitempty" doc:"Where the pointer goes: from the target's top left corner, or without a target, the viewport's."`
	Value     *string  `json:"value,omitempty" doc:"For fill and type."`
	Key       string   `json:"key,omitempty" doc:"For press: like Enter, a or Control+Shift+ArrowLeft."`
	Values    []string `json:"values,omitzero" doc:"For select: options, each by value or label."`
	Checked   *bool    `json:"checked,omitempty" doc:"For check. Default true."`
	Button    string   `json:"button,omitempty" rule:"enum=left|middle|right" doc:"For click and dblclick. Default left."`
	Modifiers []string `json:"modifiers,omitempty" rule:"enum=Alt|Control|Meta|Shift" doc:"For click, dblclick and hover: keys to hold."`
	DeltaX    float64  `json:"deltaX,omitempty" doc:"For scroll: pixels to the right."`
	DeltaY    float64  `json:"deltaY,omitempty" doc:"For scroll: pixels down. With no delta, the target is scrolled into view."`
	To        *Target  `json:"to,omitempty" doc:"For drag: where to drop."`
	ToPoint   *Point   `json:"toPoint,omitempty" doc:"For drag: as point, for the drop."`
	Files     []File   `json:"files,omitzero" rule:"max=1000" doc:"For upload. The target is a file input, or what opens a file chooser."`
}

// Point is a place in CSS pixels.
type Point struct {
	X float64 `json:"x" rule:"required"`
	Y float64 `json:"y" rule:"required"`
}

// File is a file for a page.
type File struct {
	Name string `json:"name" rule:"required,min=1,max=255" doc:"Its extension decides its media type."`
	Data []byte `json:"data" rule:"required"`
}

// Validate checks that the name is no path.
func (f File) Validate() error {
	if f.Name == "." || f.Name == ".." || strings.ContainsAny(f.Name, "/\x00") {
		return fault.Invalid("name", "must be a file's name, without its folder")
	}
	return nil
}

// Validate checks that the action has what it needs.
func (a Action) Validate() error {
	is := func(actions ...string) bool { return slices.Contains(actions, a.Kind) }
	placed := is(Click, DoubleClick, Hover, Drag) && a.Point != nil
	scrolls := is(Scroll) && (a.DeltaX != 0 || a.DeltaY != 0)
	switch {
	case a.Kind == "":
		return fault.Missing("action")
	case a.Target == nil && is(Scroll) && !scrolls:
		return fault.Invalid("deltaY", "or a target is needed, to say where to scroll")
	case a.Target == nil && !placed && !scrolls && !is(Type, Press):
		return fault.Missing("target")
	case is(Fill, Type) && a.Value == nil:
		return fault.Missing("value")
	case is(Select) && a.Values == nil:
		return fault.Missing("values")
	case is(Upload) && a.Files == nil:
		return fault.Missing("files")
	case is(Drag) && a.To == nil && a.ToPoint == nil:
		return fault.Missing("to")
	case is(Press):
		_, err := ParseChord(a.Key)
		return err
	}
	return nil
}

// Effects are what an action has asked the browser for, and the browser may not have announced yet.
type Effects struct {
	OpensTab      bool
	OpensDownload bool
}

// Outcome says whether an action that failed has touched the page.
type Outcome string

// The outcomes. Only after NotStarted is it always safe to try again.
const (
	NotStarted Outcome = "not-started"
	Unknown    Outcome = "unknown"
	Completed  Outcome = "completed"
)

// DialogPolicy allows an action one dialog, and says how to answer it.
type DialogPolicy struct {
	Action     string `json:"action" rule:"required,enum=accept|dismiss"`
	Type       string `json:"type,omitempty" rule:"enum=alert|confirm|prompt|beforeunload"`
	Message    string `json:"message,omitempty" doc:"Text that the dialog's message must hold."`
	PromptText string `json:"promptText,omitempty"`
}

// Matches reports whether the policy is meant for this dialog.
func (p DialogPolicy) Matches(dialog Dialog) bool {
	return (p.Type == "" || p.Type == dialog.Type) && strings.Contains(dialog.Message, p.Message)
}

// The kinds of Condition.
const (
	TargetCondition = "target"
	TextCondition   = "text"
	URLCondition    = "url"
	LoadCondition   = "loadState"
)

// Condition is something to wait for.
type Condition struct {
	Kind   string  `json:"kind" rule:"required,enum=target|text|url|loadState"`
	Target *Target `json:"target,omitempty" doc:"For target; for text, where to look."`
	State  string  `json:"state,omitempty" doc:"For target: visible (the default), hidden, attached or detached. For loadState: commit, domcontentloaded or load (the default)."`
	Text   string  `json:"text,omitempty" doc:"For text: what must be shown, as part of a longer text or alone."`
	URL    string  `json:"url,omitempty" doc:"For url: the whole address. ** matches any text, and * any without a slash."`
}

var statesByKind = map[string][]string{
	TargetCondition: {"visible", "hidden", "attached", "detached"},
	LoadCondition:   {string(Committed), string(DOMContentLoaded), string(Loaded)},
}

// Validate checks that the condition has what its kind needs.
func (c Condition) Validate() error {
	switch states := statesByKind[c.Kind]; {
	case c.Kind == TargetCondition && c.Target == nil:
		return fault.Missing("target")
	case c.Kind == TextCondition && strings.TrimSpace(c.Text) == "":
		return fault.Missing("text")
	case c.Kind == URLCondition && c.URL == "":
		return fault.Missing("url")
	case c.State != "" && states == nil:
		return fault.Invalid("state", "is only for the kinds target and loadState; to wait for text to go, give it as a target with the state hidden")
	case c.State != "" && !slices.Contains(states, c.State):
		return fault.Invalid("state", "must be one of %s", strings.Join(states, ", "))
	}
	return nil
}
