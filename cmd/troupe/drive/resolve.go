package drive

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/troupe-project/troupe/cmd/troupe/link"
	"github.com/troupe-project/troupe/cmd/troupe/match"
	"github.com/troupe-project/troupe/cmd/troupe/model"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/redact"
	"github.com/troupe-project/troupe/internal/web"
)

// maxCandidates bounds the list that answers an unclear description.
const maxCandidates = 15

// Described is an element as a person names it.
type Described struct {
	Description string `json:"description" rule:"required,min=1,max=2000" doc:"A ref from the latest snapshot, like e5; words, like: the Sign in button; or css=SELECTOR."`
}

// resolved is the one element that a description means.
type resolved struct {
	target web.Target
	label  string
}

// literalTarget reads a description that is a ref or a selector.
func literalTarget(description string) (web.Target, bool) {
	description = strings.TrimSpace(description)
	if ref := strings.TrimPrefix(strings.Trim(description, "[]@"), "ref="); web.IsRef(ref) {
		return web.Target{Ref: ref, SnapshotID: web.LatestSnapshot}, true
	}
	selector, ok := strings.CutPrefix(description, "css=")
	return web.Target{Selector: selector}, ok
}

// resolve never guesses: a description that fits no element, or several, goes
// to the model, or else fails with a list of candidates.
func (s *Session) resolve(ctx context.Context, description, action string) (resolved, error) {
	if target, ok := literalTarget(description); ok {
		return resolved{target, description}, nil
	}
	patience := renderTime
	if s.Deputy {
		// The caller will wait, before it asks its model.
		patience = 0
	}
	found, err := s.search(ctx, description, action, patience)
	if err != nil {
		return resolved{}, err
	}
	if len(found.matches) == 1 {
		element := found.matches[0]
		return resolved{web.Target{Ref: element.Ref, SnapshotID: found.snapshotID}, match.Label(element)}, nil
	}
	if s.Deputy {
		return resolved{}, ErrCallerNeeded
	}
	if s.Model != nil {
		switch m, err := s.Model(); {
		case err == nil:
			if ref, err := s.askModel(ctx, m, description); err != nil || ref != "" {
				return resolved{web.Target{Ref: ref, SnapshotID: web.LatestSnapshot}, ref + ", which the model chose"}, err
			}
		case !fault.NoModel.Is(err):
			return resolved{}, err
		}
	}
	// Only a snapshot makes the listed refs good for the next call.
	if _, err := s.snapshot(ctx, snapshotOptions{Interactive: true}); err != nil {
		return resolved{}, err
	}
	if len(found.matches) > 0 {
		return resolved{}, errUnclear(fmt.Sprintf("%q fits %d elements", description, len(found.matches)), found.matches)
	}
	listed, err := s.query(ctx, controlsQuery())
	if err != nil {
		return resolved{}, err
	}
	return resolved{}, errUnclear(fmt.Sprintf("%q fits no element", description), match.Nearest(description, suiting(listed.Elements, action), maxCandidates))
}

// findings are the elements that fit a description.
type findings struct {
	matches    []web.Element
	snapshotID string
}

// search looks until something fits, or its patience ends.
func (s *Session) search(ctx context.Context, description, action string, patience time.Duration) (findings, error) {
	for end := time.Now().Add(patience); ; link.Sleep(ctx, pollInterval) {
		found, err := s.searchOnce(ctx, description, action)
		if err != nil || len(found.matches) > 0 || time.Now().After(end) {
			return found, err
		}
	}
}

func controlsQuery() web.Query {
	const nameChars = 300
	return web.Query{Limit: new(maxElements), MaxChars: nameChars, Attributes: match.Attributes}
}

// searchOnce tries the controls, and then a selector or the text of any element.
func (s *Session) searchOnce(ctx context.Context, description, action string) (findings, error) {
	query := controlsQuery()
	isSelector := match.LooksLikeSelector(description)
	if isSelector {
		// Only a control of that very name, like a link to #general, comes before a selector.
		query.Name = strings.TrimSpace(description)
	}
	listed, err := s.query(ctx, query)
	if err == nil && listed.Count > len(listed.Elements) {
		err = fault.Unclear.New("the page has over %d controls, too many to match words against; use a ref from a snapshot with search, or css=SELECTOR", maxElements)
	}
	found := findings{match.Controls(description, suiting(listed.Elements, action)), listed.SnapshotID}
	if err != nil || len(found.matches) > 0 {
		return found, err
	}
	query.Target = &web.Target{Text: match.Subject(description), Exact: new(false)}
	if isSelector {
		query.Target = &web.Target{Selector: description}
	} else if query.Target.Text == "" {
		return found, nil
	}
	if listed, err = s.query(ctx, query); fault.Validation.Is(err) {
		return found, nil
	}
	found.snapshotID = listed.SnapshotID
	found.matches = slices.DeleteFunc(listed.Elements, func(e web.Element) bool {
		return !e.Visible || !suits(e, action) || (!isSelector && !match.Same(e.Text, query.Target.Text))
	})
	return found, err
}

func suiting(elements []web.Element, action string) []web.Element {
	return slices.DeleteFunc(elements, func(e web.Element) bool { return !suits(e, action) })
}

func suits(e web.Element, action string) bool {
	switch action {
	case web.Fill:
		return e.Editable || e.Tag == "textarea" || (e.Tag == "input" && e.Checked == nil && e.Role != "button")
	case web.Select:
		return e.Role == "combobox" || e.Role == "listbox"
	case web.Check:
		return e.Checked != nil
	default:
		return true
	}
}

func errUnclear(problem string, candidates []web.Element) error {
	if len(candidates) == 0 {
		return fault.Unclear.New("%s, so nothing was done; take a snapshot to see the page", problem)
	}
	var list strings.Builder
	for _, candidate := range candidates[:min(len(candidates), maxCandidates)] {
		fmt.Fprintf(&list, "\n  %s  %s", candidate.Ref, match.Label(candidate))
		if href := candidate.Attributes["href"]; href != nil {
			fmt.Fprintf(&list, " to %.100q", redact.URL(*href))
		}
	}
	if more := len(candidates) - maxCandidates; more > 0 {
		fmt.Fprintf(&list, "\n  and %d more, which a snapshot shows", more)
	}
	return fault.Unclear.New("%s, so nothing was done. Give the ref of the one you mean:%s", problem, &list)
}

const pickInstructions = `You find one element in a web page's accessibility tree, from a user's description.
Answer with its ref alone, like e5. If no element fits, or several fit equally well, answer NONE.
` + FenceRule

// askModel returns a ref from a new snapshot, or nothing if the model is unsure too.
func (s *Session) askModel(ctx context.Context, m *model.Model, description string) (string, error) {
	page, err := s.snapshot(ctx, snapshotOptions{})
	if err != nil {
		return "", err
	}
	s.Note(fmt.Sprintf("%q is unclear; asking %s", description, m.Name))
	reply, err := m.Chat(ctx, []any{
		model.Message{Role: "system", Content: pickInstructions},
		model.Message{Role: "user", Content: Fence(page.Text) + "\nDescription: " + description},
	}, nil, nil)
	ref := strings.TrimPrefix(strings.Trim(reply.Text, "[]`\"'. \r\n"), "ref=")
	if !web.IsRef(ref) || !strings.Contains(page.Text, "[ref="+ref+"]") {
		return "", err
	}
	return ref, err
}
