package web

import (
	"regexp"
	"strings"

	"github.com/troupe-project/troupe/internal/fault"
)

// LatestSnapshot stands for the id of a tab's latest snapshot.
const LatestSnapshot = "latest"

// Target says which element is meant, in exactly one way.
type Target struct {
	Ref         string  `json:"ref,omitempty" doc:"A ref from a snapshot, like e5. Only a ref reaches into a frame."`
	SnapshotID  string  `json:"snapshotId,omitempty" doc:"The snapshot that gave the ref, or latest."`
	Selector    string  `json:"selector,omitempty" doc:"A CSS selector, tried in the document and in each open shadow root."`
	Role        string  `json:"role,omitempty" doc:"A role, as a snapshot shows it."`
	Name        *string `json:"name,omitempty" doc:"With role: the accessible name."`
	Label       string  `json:"label,omitempty" doc:"The text of a control's label."`
	Text        string  `json:"text,omitempty" doc:"The element's text; the smallest such element is meant."`
	Placeholder string  `json:"placeholder,omitempty"`
	TestID      string  `json:"testId,omitempty" doc:"The value of data-testid."`
	Focused     bool    `json:"focused,omitempty" doc:"Whatever has the focus, in any frame."`
	Exact       *bool   `json:"exact,omitempty" doc:"False matches part of a name, label, text or placeholder, in any case. Default true."`
	Nth         *int    `json:"nth,omitempty" doc:"Picks one of several matches: 0 is the first, -1 the last."`
}

var refPattern = regexp.MustCompile(`^(f[1-9]\d{0,8})*e[1-9]\d{0,8}$`)

// IsRef reports whether text has the form of a ref.
func IsRef(text string) bool { return refPattern.MatchString(text) }

// Validate checks that the target is given in one way.
func (t Target) Validate() error {
	ways := 0
	for _, way := range []string{t.Ref, t.Selector, t.Role, t.Label, t.Text, t.Placeholder, t.TestID} {
		if strings.TrimSpace(way) != "" {
			ways++
		}
	}
	if t.Focused {
		ways++
	}
	switch {
	case t.Name != nil && t.Role == "":
		return fault.Invalid("name", "needs a role, like button; or use text or label")
	case ways != 1:
		return fault.Validation.New("a target must set exactly one of ref, selector, role, label, text, placeholder, testId or focused, not %d", ways)
	case t.Ref != "" && !IsRef(t.Ref):
		return fault.Invalid("ref", "must be copied from a snapshot, like e5 or f3e5")
	case t.Ref != "" && t.SnapshotID == "":
		return fault.Missing("snapshotId")
	}
	return nil
}

// Query asks about the elements that match a target, or about a page's controls.
type Query struct {
	Target        *Target  `json:"target,omitempty" doc:"It may match any number of elements. Without one, the controls of every frame are listed."`
	Name          string   `json:"name,omitempty" doc:"Without a target: only the controls with this name, in any case."`
	Attributes    []string `json:"attributes,omitempty" doc:"Attributes to read from each element."`
	Limit         *int     `json:"limit,omitempty" rule:"min=0,max=10000" doc:"How many elements to describe; all are counted. Default 100."`
	MaxChars      int      `json:"maxChars,omitempty" rule:"min=1,max=200000" doc:"Where each text, name and value is cut. Default 2000."`
	IncludeValues bool     `json:"includeValues,omitempty" doc:"Show entered text. Passwords stay hidden."`
}

// Elements answers a Query.
type Elements struct {
	Count      int       `json:"count"`
	Elements   []Element `json:"elements"`
	SnapshotID string    `json:"snapshotId" doc:"Goes with these refs in a target."`
	Cut        string    `json:"cut,omitempty" doc:"Why some of the page's controls are not counted."`
}

// Element describes one element.
type Element struct {
	Ref        string             `json:"ref"`
	Role       string             `json:"role"`
	Name       string             `json:"name"`
	Tag        string             `json:"tag"`
	Text       string             `json:"text" doc:"The text that it shows, with a line for each block."`
	Value      string             `json:"value,omitempty" doc:"What a field holds, or <value hidden>."`
	Attributes map[string]*string `json:"attributes,omitempty"`
	Visible    bool               `json:"visible"`
	Disabled   bool               `json:"disabled"`
	Editable   bool               `json:"editable" doc:"Text can be typed in it."`
	Checked    *bool              `json:"checked,omitempty"`
	Box        Rect               `json:"box" doc:"In the tab's viewport."`
}
