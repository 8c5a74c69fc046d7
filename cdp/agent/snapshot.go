package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/web"
)

const (
	defaultMaxChars = 30000
	maxParsingWait  = 3 * time.Second
)

// reading is a snapshot's text.
type reading struct {
	// whole is the tree, and shown what the caller asked to see of it.
	whole, shown string
	// options tells whether two readings can be compared.
	options     string
	title, cut  string
	changesOnly bool
}

// Snapshot reads the page, and makes the refs of earlier snapshots stale.
func (a *Agent) Snapshot(ctx context.Context, options web.SnapshotOptions) (web.Snapshot, error) {
	if options.Offset > 0 {
		return a.latest.Load().excerpt(options)
	}
	parsed := a.awaitParsing(ctx)
	var seen *observation
	obstacle, err := persist(ctx, func(known string) (obstacle string, err error) {
		seen, obstacle, err = a.observe(ctx, options, known)
		return obstacle, err
	})
	var picture []byte
	if err == nil && options.Screenshot {
		picture, err = a.annotatedScreenshot(ctx)
	}
	if err != nil {
		return web.Snapshot{}, timedOut(err, "snapshot", "for the snapshot", obstacle)
	}
	if !parsed {
		seen.reading.cut = cmp.Or(seen.reading.cut, "the page is still loading")
	}
	if last := a.latest.Load(); options.Changes && seen.follows(last) {
		seen.reading.shown, seen.reading.changesOnly = changes(last.reading.whole, seen.reading.whole), true
	}
	if options.Search != "" {
		seen.reading.shown = search(seen.reading.shown, options.Search)
	}
	a.latest.Store(seen)
	snapshot, err := seen.excerpt(options)
	snapshot.Screenshot = picture
	return snapshot, err
}

// awaitParsing gives a document that is still arriving some time, and reports whether it is all there.
func (a *Agent) awaitParsing(ctx context.Context) bool {
	ctx, cancel := withPatience(ctx)
	defer cancel()
	ctx, stop := context.WithTimeout(ctx, maxParsingWait)
	defer stop()
	return a.awaitState(ctx, func(state driver.State) bool { return state.Load.Reached(web.DOMContentLoaded) }) == nil
}

func (o *observation) follows(last *observation) bool {
	return last != nil && last.reading != nil && last.tokens[""] == o.tokens[""] && last.reading.options == o.reading.options
}

func (a *Agent) observe(ctx context.Context, options web.SnapshotOptions, known string) (*observation, string, error) {
	before, _ := a.page.State()
	at, target, err := a.locate(ctx, options.Target)
	if err != nil {
		return nil, "", err
	}
	tree, err := readFrame(ctx, at, frameRequest{
		Target: target, Known: known,
		Interactive: options.Interactive, IncludeValues: options.IncludeValues, IncludeURLs: options.IncludeURLs,
	})
	if err != nil || tree.Obstacle != "" {
		return nil, tree.Obstacle, err
	}
	top := tree.identity
	if at.prefix != "" {
		if top, err = ask[identity](ctx, a.page.MainFrame(), "identity", nil); err != nil {
			return nil, "", err
		}
		tree.tokens[""] = top.Document
	}
	if after, _ := a.page.State(); after.Document != before.Document {
		return nil, "", fault.PageNavigated.New("the page navigated")
	}
	read := &reading{whole: tree.text, shown: tree.text, options: scopeOf(options), title: top.Title, cut: tree.Cut}
	return &observation{id: a.newID(), document: before.Document, url: top.URL, tokens: tree.tokens, reading: read}, "", nil
}

// scopeOf writes down the options that decide what the whole tree holds.
func scopeOf(options web.SnapshotOptions) string {
	var root web.Target
	if options.Target != nil {
		root = *options.Target
		root.SnapshotID = ""
	}
	written, _ := json.Marshal([]any{root, options.Interactive, options.IncludeValues, options.IncludeURLs})
	return string(written)
}

type frameRequest struct {
	Target        *pageTarget `json:"target"`
	Known         string      `json:"known"`
	Prefix        string      `json:"prefix"`
	Indent        string      `json:"indent"`
	Interactive   bool        `json:"interactive"`
	IncludeValues bool        `json:"includeValues"`
	IncludeURLs   bool        `json:"includeUrls"`
}

// identity says which document answered.
type identity struct {
	reply
	Document, URL, Title string
}

// frameTree is a frame's lines, with those of the frames in it.
type frameTree struct {
	identity
	Parts []struct {
		Text string
		// Frame is the ref of the iframe whose line ends Text.
		Frame  int
		Indent string
	}
	Cut string

	text   string
	tokens map[string]string
}

func readFrame(ctx context.Context, at place, request frameRequest) (frameTree, error) {
	request.Prefix = at.prefix
	tree, err := ask[frameTree](ctx, at.frame, "snapshot", request)
	if err != nil || tree.Obstacle != "" {
		return tree, err
	}
	children := make([]frameTree, len(tree.Parts))
	request.Target = nil
	inFrames(ctx, len(tree.Parts)-1, func(ctx context.Context, i int) {
		request := request
		request.Indent = tree.Parts[i].Indent
		inner, cut := inChild(ctx, at, tree.Parts[i].Frame, func(child place) (frameTree, error) { return readFrame(ctx, child, request) })
		inner.Cut = cmp.Or(cut, inner.Cut)
		children[i] = inner
	})
	pieces := make([]string, 0, 3*len(tree.Parts))
	tree.tokens = map[string]string{at.prefix: tree.Document}
	for i, part := range tree.Parts {
		pieces = append(pieces, part.Text)
		if child := children[i]; child.text != "" {
			pieces = append(pieces, ":\n", child.text)
		} else if part.Frame != 0 {
			pieces = append(pieces, "\n")
		}
		tree.Cut = cmp.Or(tree.Cut, children[i].Cut)
		maps.Copy(tree.tokens, children[i].tokens)
	}
	tree.text = strings.Join(pieces, "")
	return tree, nil
}

// excerpt returns as many whole lines as fit, from the offset on. A line that does not fit alone is split.
func (o *observation) excerpt(options web.SnapshotOptions) (web.Snapshot, error) {
	if o == nil || o.reading == nil {
		return web.Snapshot{}, stale(staleNoSnapshot)
	}
	shown := strings.TrimSuffix(o.reading.shown, "\n")
	if options.Offset > 0 && (options.Offset >= len(shown) || !utf8.RuneStart(shown[options.Offset])) {
		return web.Snapshot{}, fault.Invalid("offset", "must be a nextOffset of the tab's latest snapshot")
	}
	text, next := shown[options.Offset:], 0
	if end := endOfRunes(text, cmp.Or(options.MaxChars, defaultMaxChars)); end < len(text) {
		next = options.Offset + end
		if lineEnd := strings.LastIndexByte(text[:end+1], '\n'); lineEnd > 0 {
			end, next = lineEnd, options.Offset+lineEnd+1
		}
		text = text[:end]
	}
	return web.Snapshot{
		Text: text, SnapshotID: o.id, URL: o.url, Title: o.reading.title, Chars: utf8.RuneCountInString(text),
		Truncated: next > 0 || o.reading.cut != "", NextOffset: next, Cut: o.reading.cut, ChangesOnly: o.reading.changesOnly,
	}, nil
}

func endOfRunes(text string, count int) int {
	if len(text) > count {
		for end := range text {
			if count--; count < 0 {
				return end
			}
		}
	}
	return len(text)
}
