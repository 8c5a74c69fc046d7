package drive

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/httpapi/api"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/web"
)

// The most elements, and the most of each one's text, that the API describes.
const (
	maxElements     = 10_000
	maxElementChars = 200_000
)

func (s *Session) inLoop() msg.InLoop { return msg.InLoop{OnTab: s.onTab()} }

func (s *Session) evaluate(ctx context.Context, script string, world web.World) (Result, error) {
	answer, err := call(ctx, s, api.Eval, msg.Eval{Script: script, World: world, OnTab: s.onTab(), AutoStart: running()})
	text := string(answer.Result)
	if value := gjson.Parse(text); value.Type == gjson.String {
		text = value.Str
	}
	return Result{Text: text, Note: strings.TrimSpace(describeDialogs(answer.Dialogs)), Answer: answer}, err
}

type script struct {
	Script string `json:"script" rule:"required,min=1" cli:"stdin" doc:"An expression, statements, or a function to call. A promise is awaited."`
	World  string `json:"world" cli:"flag" default:"main" rule:"enum=main|isolated" doc:"isolated shares only the DOM with the page's own scripts."`
}

func (s *Session) eval(ctx context.Context, a script) (Result, error) {
	return s.evaluate(ctx, a.Script, web.World(a.World))
}

func (s *Session) currentURL(ctx context.Context, _ None) (Result, error) {
	// The browser's error page has an address of its own, which says nothing.
	const address = `location.protocol === "chrome-error:" ? performance.getEntriesByType("navigation")[0].name : location.href`
	return s.evaluate(ctx, address, web.IsolatedWorld)
}

func (s *Session) title(ctx context.Context, _ None) (Result, error) {
	return s.evaluate(ctx, "document.title", web.IsolatedWorld)
}

type linkFilter struct {
	Filter string `json:"domain_filter" doc:"Only links whose address has this text."`
}

func (s *Session) links(ctx context.Context, a linkFilter) (Result, error) {
	found, err := s.evaluate(ctx, "[...new Set(Array.from(document.links, (link) => link.href))]", web.IsolatedWorld)
	links := []string{}
	for _, link := range gjson.Parse(found.Text).Array() {
		if !strings.HasPrefix(link.Str, "javascript:") && strings.Contains(strings.ToLower(link.Str), strings.ToLower(a.Filter)) {
			links = append(links, link.Str)
		}
	}
	return Result{Text: strings.Join(links, "\n"), Note: found.Note, Answer: links}, err
}

type textOptions struct {
	Markdown bool `json:"markdown" doc:"Keep headings, links and tables, as Markdown."`
	Main     bool `json:"main_content" doc:"Leave out navigation, sidebars and the like."`
	Offset   int  `json:"offset" rule:"min=0" doc:"Skip this many characters, to read on in a long text."`
}

func (s *Session) text(ctx context.Context, a textOptions) (Result, error) {
	request := msg.GetText{MainContent: a.Main, OnTab: s.onTab(), AutoStart: running()}
	if a.Markdown {
		request.Format = "markdown"
	}
	content, err := call(ctx, s, api.Text, request)
	_, text := cutAt(string(content.Bytes), a.Offset)
	return Result{Text: text}, err
}

func (s *Session) html(ctx context.Context, _ None) (Result, error) {
	content, err := call(ctx, s, api.HTML, msg.GetHTML{OnTab: s.onTab(), AutoStart: running()})
	return Result{Text: string(content.Bytes)}, err
}

type snapshotOptions struct {
	Interactive bool   `json:"interactive" doc:"Show only what can be clicked or typed in."`
	Search      string `json:"search" doc:"Show only the lines with this text, with their surroundings."`
	Selector    string `json:"selector" doc:"Show only the element that this CSS selector matches."`
	URLs        bool   `json:"urls" doc:"Show where links lead."`
	Offset      int    `json:"offset" rule:"min=0" doc:"Read on in a snapshot that was cut."`
}

func (s *Session) snapshot(ctx context.Context, a snapshotOptions) (Result, error) {
	options := web.SnapshotOptions{Interactive: a.Interactive, Search: a.Search, IncludeURLs: a.URLs, Offset: a.Offset, MaxChars: bodyChars}
	if a.Selector != "" {
		options.Target = &web.Target{Selector: a.Selector}
	}
	page, err := call(ctx, s, api.Snapshot, msg.TakeSnapshot{SnapshotOptions: options, InLoop: s.inLoop()})
	text := fmt.Sprintf("# %.200q %.500s\n%s", page.Title, page.URL, strings.TrimSuffix(page.Text, "\n"))
	if page.Text == "" && a.Search != "" {
		text += fmt.Sprintf("# No line has the text %q.", a.Search)
	}
	if page.NextOffset > 0 {
		text += fmt.Sprintf("\n# Cut here. Read on with offset=%d, or narrow it with search.", page.NextOffset)
	}
	if page.Cut != "" {
		text += "\n# " + page.Cut
	}
	return Result{Text: text + describeDialogs(page.Dialogs), Answer: page}, err
}

func (s *Session) query(ctx context.Context, query web.Query) (web.Elements, error) {
	return call(ctx, s, api.Elements, msg.FindElements{Query: query, InLoop: s.inLoop()})
}

// Selection is the elements that match a selector.
type Selection struct {
	Selector string `json:"selector" rule:"required,min=1" doc:"A CSS selector."`
}

// Nth picks one element of a Selection.
type Nth struct {
	Index int `json:"index" default:"0" doc:"Which match: 0 is the first, -1 the last."`
}

type oneSelected struct {
	Selection
	Nth
}

func (s *Session) count(ctx context.Context, a Selection) (Result, error) {
	found, err := s.query(ctx, web.Query{Target: &web.Target{Selector: a.Selector}, Limit: new(0)})
	return Result{Text: strconv.Itoa(found.Count), Answer: found}, err
}

func (s *Session) elementText(ctx context.Context, a oneSelected) (Result, error) {
	return s.texts(ctx, web.Target{Selector: a.Selector, Nth: &a.Index}, func(text string) string { return text })
}

func (s *Session) extract(ctx context.Context, a Selection) (Result, error) {
	return s.texts(ctx, web.Target{Selector: a.Selector}, strings.NewReplacer("\n", " ").Replace)
}

func (s *Session) texts(ctx context.Context, target web.Target, shape func(string) string) (Result, error) {
	found, err := s.query(ctx, web.Query{Target: &target, Limit: new(maxElements), MaxChars: maxElementChars, IncludeValues: true})
	switch {
	case err != nil:
		return Result{}, err
	case found.Count == 0:
		return Result{}, errNoMatch(target)
	case found.Count > len(found.Elements):
		return Result{}, fault.Failed.New("%q matches %d elements, over the limit of %d; narrow it, or use eval", target.Selector, found.Count, maxElements)
	}
	texts := make([]string, len(found.Elements))
	for i, element := range found.Elements {
		texts[i] = shape(cmp.Or(element.Text, element.Value))
	}
	return Result{Text: strings.Join(texts, "\n"), Answer: found}, nil
}

func errNoMatch(target web.Target) error {
	at := ""
	if index := msg.Or(target.Nth, 0); index != 0 {
		at = fmt.Sprintf(" at index %d", index)
	}
	return fault.Failed.New("no element matches the selector %q%s; take a snapshot to see the page", target.Selector, at)
}

// focus describes the focused element, within bounds and without a password.
type focus struct {
	Ref      string `json:"ref,omitempty"`
	Tag      string `json:"tag"`
	Role     string `json:"role"`
	Name     string `json:"name"`
	Editable bool   `json:"editable"`
	Value    string `json:"value,omitempty"`
}

func (s *Session) focus(ctx context.Context) (focus, error) {
	const previewChars = 160
	found, err := s.query(ctx, web.Query{Target: &web.Target{Focused: true}, MaxChars: previewChars, IncludeValues: true})
	if len(found.Elements) == 0 {
		return focus{Tag: "body"}, err
	}
	e := found.Elements[0]
	return focus{Ref: e.Ref, Tag: e.Tag, Role: e.Role, Name: e.Name, Editable: e.Editable, Value: e.Value}, err
}

func (s *Session) focusedElement(ctx context.Context, _ None) (Result, error) {
	focused, err := s.focus(ctx)
	return Result{Text: JSON(focused), Answer: focused}, err
}

// JSON writes a value on one line, for people to read too.
func JSON(value any) string {
	var line strings.Builder
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return strings.TrimSuffix(line.String(), "\n")
}
