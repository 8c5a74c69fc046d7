package agent

import (
	"cmp"
	"context"
	"maps"

	"github.com/troupe-project/troupe/internal/web"
)

const (
	defaultQueryLimit = 100
	defaultQueryChars = 2000
)

type queryRequest struct {
	Target        *pageTarget `json:"target"`
	Name          string      `json:"name"`
	Prefix        string      `json:"prefix"`
	Limit         int         `json:"limit"`
	MaxChars      int         `json:"maxChars"`
	Attributes    []string    `json:"attributes"`
	IncludeValues bool        `json:"includeValues"`
	// Exposed leaves out controls that are covered or outside the viewport.
	Exposed bool `json:"exposed"`
}

// listing is a frame's answer to a query, with those of the frames in it.
type listing struct {
	identity
	Count    int
	Elements []web.Element
	// Frames are the refs of the iframes whose controls are to be listed too.
	Frames []int
	Cut    string

	tokens map[string]string
}

// Query describes the elements that match now. It leaves the refs of the latest snapshot good.
func (a *Agent) Query(ctx context.Context, query web.Query) (web.Elements, error) {
	request := queryRequest{
		Limit: *cmp.Or(query.Limit, new(defaultQueryLimit)), MaxChars: cmp.Or(query.MaxChars, defaultQueryChars),
		Name: query.Name, Attributes: query.Attributes, IncludeValues: query.IncludeValues,
	}
	var answer web.Elements
	obstacle, err := persist(ctx, func(string) (string, error) {
		before, _ := a.page.State()
		at, target, err := a.locate(ctx, query.Target)
		if err != nil {
			return "", err
		}
		request.Target = target
		found, err := list(ctx, at, request)
		top := found.identity
		if err == nil && at.prefix != "" {
			top, err = ask[identity](ctx, a.page.MainFrame(), "identity", nil)
		}
		if err != nil {
			return "", err
		}
		if after, _ := a.page.State(); after.Document != before.Document {
			return "the page is navigating", nil
		}
		found.tokens[""] = top.Document
		id := a.admit(&observation{document: before.Document, url: top.URL, tokens: found.tokens})
		answer = web.Elements{Count: found.Count, Elements: found.Elements, SnapshotID: id, Cut: found.Cut}
		return "", nil
	})
	return answer, timedOut(err, "query", "for the elements", obstacle)
}

// admit makes a query's refs good, under the latest snapshot's id if that is of the same documents.
func (a *Agent) admit(seen *observation) (id string) {
	for {
		last, next := a.latest.Load(), *seen
		if last.agreesWith(seen) {
			next = *last
			next.tokens = maps.Clone(last.tokens)
			maps.Copy(next.tokens, seen.tokens)
		} else {
			next.id = a.newID()
		}
		if a.latest.CompareAndSwap(last, &next) {
			return next.id
		}
	}
}

func (o *observation) agreesWith(other *observation) bool {
	if o == nil || o.document != other.document || o.url != other.url {
		return false
	}
	for prefix, token := range other.tokens {
		if known, ok := o.tokens[prefix]; ok && known != token {
			return false
		}
	}
	return true
}

// list queries a frame and the frames in it. Boxes are in the top viewport.
func list(ctx context.Context, at place, request queryRequest) (listing, error) {
	request.Prefix = at.prefix
	found, err := ask[listing](ctx, at.frame, "query", request)
	if err != nil {
		return found, err
	}
	found.tokens = map[string]string{at.prefix: found.Document}
	toTop, err := at.projection(ctx)
	if err != nil {
		return found, err
	}
	own := found.Elements
	found.Elements = make([]web.Element, 0, len(own))
	for _, element := range own {
		if element.Box = toTop.apply(element.Box); !request.Exposed || toTop.shows(element.Box) {
			found.Elements = append(found.Elements, element)
		}
	}
	children := make([]listing, len(found.Frames))
	inFrames(ctx, len(children), func(ctx context.Context, i int) {
		inner, cut := inChild(ctx, at, found.Frames[i], func(child place) (listing, error) { return list(ctx, child, request) })
		inner.Cut = cmp.Or(cut, inner.Cut)
		children[i] = inner
	})
	for _, child := range children {
		found.Count += child.Count
		found.Cut = cmp.Or(found.Cut, child.Cut)
		found.Elements = append(found.Elements, child.Elements...)
		maps.Copy(found.tokens, child.tokens)
	}
	found.Elements = found.Elements[:min(len(found.Elements), request.Limit)]
	return found, nil
}

// placement is where a frame's viewport lies in its parent's.
type placement struct {
	reply
	web.Rect
	Scale float64
}

func (p placement) apply(box web.Rect) web.Rect {
	return web.Rect{X: p.X + box.X*p.Scale, Y: p.Y + box.Y*p.Scale, Width: box.Width * p.Scale, Height: box.Height * p.Scale}
}

// shows reports whether the middle of a box is within the frame. The top frame has no bounds here.
func (p placement) shows(box web.Rect) bool {
	x, y := box.X+box.Width/2-p.X, box.Y+box.Height/2-p.Y
	return p.Width == 0 || (x >= 0 && y >= 0 && x <= p.Width && y <= p.Height)
}

// projection returns where the frame lies in the top viewport.
func (p place) projection(ctx context.Context) (placement, error) {
	whole := placement{Scale: 1}
	for _, step := range p.through {
		inner, err := ask[placement](ctx, step.frame, "framePlacement", step.ref)
		if err != nil {
			return whole, err
		}
		whole = placement{Rect: whole.apply(inner.Rect), Scale: whole.Scale * inner.Scale}
	}
	return whole, nil
}
