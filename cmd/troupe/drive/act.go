package drive

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/cmd/troupe/link"
	"github.com/troupe-project/troupe/httpapi/api"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/web"
)

const (
	// typingMs is the time for an action that types, which a long text needs.
	typingMs = 30_000
	// parsingMs is how long a page that an action leads to is waited for.
	parsingMs = 5000
)

// act does an action, and says what it did and what followed.
func (s *Session) act(ctx context.Context, did string, request msg.Act) (Result, error) {
	request.InLoop = s.inLoop()
	if request.Kind == web.Type {
		request.TimeoutMs = typingMs
	}
	done, err := call(ctx, s, api.Act, request)
	text := did + describeDialogs(done.Dialogs)
	if len(done.OpenedTabs) > 0 {
		text += "\nThat opened a new page; see list_pages and switch_page"
	}
	for _, download := range done.Downloads {
		text += fmt.Sprintf("\nThat started download %s, %q", download.ID, download.Filename)
	}
	if err == nil && slices.Contains([]string{web.Click, web.DoubleClick, web.Press, web.Select}, request.Kind) {
		text += s.awaitParsing(ctx)
	}
	return Result{Text: text, Answer: done}, err
}

// awaitParsing keeps the next command from reading half of a page that an action
// has led to. It returns what there is to add to the action's result.
func (s *Session) awaitParsing(ctx context.Context) string {
	request := msg.Wait{Condition: web.Condition{Kind: web.LoadCondition, State: string(web.DOMContentLoaded)}, InLoop: s.inLoop()}
	request.InTurn, request.TimeoutMs = false, parsingMs
	// The action is done, so no failure of this is its own: it may have closed the tab.
	parsed, err := link.Call(ctx, s.Server, api.Wait, s.BrowserID, request)
	if fault.Timeout.Is(err) {
		return "\nThe page is still loading"
	}
	return describeDialogs(parsed.Dialogs)
}

func describeDialogs(dialogs msg.Dialogs) (text string) {
	for _, dialog := range dialogs.Dialogs {
		text += fmt.Sprintf("\nThe page showed a dialog (%s): %q", dialog.Type, dialog.Message)
	}
	return text
}

func (s *Session) actOnDescribed(ctx context.Context, did string, a Described, request msg.Act) (Result, error) {
	element, err := s.resolve(ctx, a.Description, request.Kind)
	if err != nil {
		return Result{}, err
	}
	request.Target = &element.target
	return s.act(ctx, did+" "+element.label, request)
}

func (s *Session) actOnSelected(ctx context.Context, did string, selection Selection, nth Nth, action web.Action) (Result, error) {
	action.Target = &web.Target{Selector: selection.Selector, Nth: &nth.Index}
	if err := s.expect(ctx, *action.Target); err != nil {
		return Result{}, err
	}
	return s.act(ctx, did+" "+selection.Selector, msg.Act{Action: action})
}

type clickOptions struct {
	Described
	Dialog string `json:"dialog" cli:"flag" rule:"enum=accept|dismiss" doc:"How to answer a dialog that the click opens."`
}

func (s *Session) click(ctx context.Context, a clickOptions) (Result, error) {
	request := msg.Act{Action: web.Action{Kind: web.Click}}
	if a.Dialog != "" {
		request.Dialog = &web.DialogPolicy{Action: a.Dialog}
	}
	return s.actOnDescribed(ctx, "Clicked", a.Described, request)
}

// pointing returns a function that does an action with the pointer.
func pointing(did string, action web.Action) func(*Session, context.Context, Described) (Result, error) {
	return func(s *Session, ctx context.Context, a Described) (Result, error) {
		return s.actOnDescribed(ctx, did, a, msg.Act{Action: action})
	}
}

func (s *Session) clickSelected(ctx context.Context, a oneSelected) (Result, error) {
	return s.actOnSelected(ctx, "Clicked", a.Selection, a.Nth, web.Action{Kind: web.Click})
}

type place struct {
	X float64 `json:"x" rule:"required,min=0" doc:"CSS pixels from the left of the viewport."`
	Y float64 `json:"y" rule:"required,min=0" doc:"CSS pixels from its top."`
}

func (s *Session) mouseClick(ctx context.Context, a place) (Result, error) {
	return s.act(ctx, fmt.Sprintf("Clicked at (%g, %g)", a.X, a.Y), msg.Act{Action: web.Action{Kind: web.Click, Point: &web.Point{X: a.X, Y: a.Y}}})
}

// Entry is text to enter. No result repeats it, since it may be a secret.
type Entry struct {
	Text string `json:"text" rule:"required" cli:"stdin"`
}

type describedEntry struct {
	Described
	Entry
}

func (s *Session) fill(ctx context.Context, a describedEntry) (Result, error) {
	return s.actOnDescribed(ctx, "Filled", a.Described, msg.Act{Action: web.Action{Kind: web.Fill, Value: &a.Text}})
}

type selectedEntry struct {
	Selection
	Entry
	Nth
}

func (s *Session) fillSelected(ctx context.Context, a selectedEntry) (Result, error) {
	return s.actOnSelected(ctx, "Filled", a.Selection, a.Nth, web.Action{Kind: web.Fill, Value: &a.Text})
}

func (s *Session) typeSelected(ctx context.Context, a selectedEntry) (Result, error) {
	return s.actOnSelected(ctx, "Typed into", a.Selection, a.Nth, web.Action{Kind: web.Type, Value: &a.Text})
}

func (s *Session) keyboardType(ctx context.Context, a Entry) (Result, error) {
	return s.act(ctx, "Typed the text", msg.Act{Action: web.Action{Kind: web.Type, Value: &a.Text}})
}

type keyPress struct {
	Key   string `json:"key" rule:"required" doc:"Like Enter, Tab, ArrowDown or Control+a."`
	Allow bool   `json:"allow_non_editable" doc:"Press select-all, Backspace or Delete even if no text field has the focus."`
}

func (s *Session) keyboardPress(ctx context.Context, a keyPress) (Result, error) {
	chord, err := web.ParseChord(a.Key)
	if err != nil {
		return Result{}, err
	}
	if isDestructive(chord) && !a.Allow {
		focused, err := s.focus(ctx)
		if err != nil {
			return Result{}, err
		}
		if !focused.Editable {
			return Result{}, fault.Failed.New("%s was not pressed: the focus is on <%s>, which is not editable, so it would act on the whole page. "+
				"Click the field first, or pass --allow-non-editable", a.Key, focused.Tag)
		}
	}
	return s.act(ctx, "Pressed "+a.Key, msg.Act{Action: web.Action{Kind: web.Press, Key: a.Key}})
}

func isDestructive(chord web.Chord) bool {
	commands := slices.ContainsFunc(chord.Held, func(held web.Key) bool { return held.Key == "Control" || held.Key == "Meta" })
	return chord.Key.Key == "Backspace" || chord.Key.Key == "Delete" || (commands && strings.EqualFold(chord.Key.Key, "a"))
}

type choice struct {
	Described
	Options []string `json:"option" rule:"required,min=1" doc:"Each by its label or its value."`
}

func (s *Session) selectOption(ctx context.Context, a choice) (Result, error) {
	did := "Selected " + strings.Join(a.Options, ", ") + " in"
	return s.actOnDescribed(ctx, did, a.Described, msg.Act{Action: web.Action{Kind: web.Select, Values: a.Options}})
}

type tick struct {
	Described
	Checked bool `json:"checked" default:"true" doc:"False clears it."`
}

func (s *Session) check(ctx context.Context, a tick) (Result, error) {
	did := "Checked"
	if !a.Checked {
		did = "Unchecked"
	}
	return s.actOnDescribed(ctx, did, a.Described, msg.Act{Action: web.Action{Kind: web.Check, Checked: &a.Checked}})
}

type scrolling struct {
	Direction string `json:"direction" default:"down" rule:"enum=down|up|left|right"`
	Pixels    int    `json:"pixels" default:"600" rule:"min=1,max=10000000" doc:"600 by default."`
}

func (s *Session) scroll(ctx context.Context, a scrolling) (Result, error) {
	action, distance := web.Action{Kind: web.Scroll}, float64(a.Pixels)
	if a.Direction == "up" || a.Direction == "left" {
		distance = -distance
	}
	if a.Direction == "up" || a.Direction == "down" {
		action.DeltaY = distance
	} else {
		action.DeltaX = distance
	}
	return s.act(ctx, "Scrolled "+a.Direction, msg.Act{Action: action})
}
