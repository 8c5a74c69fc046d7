package agent

import (
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/web"
)

// Why a ref is stale.
const (
	staleNoSnapshot = "no-snapshot"
	staleSuperseded = "superseded"
	staleNavigated  = "navigated"
	staleDetached   = "detached"
)

var staleCauses = map[string]string{
	staleNoSnapshot: "this tab has had no snapshot",
	staleSuperseded: "the snapshotId is not that of the tab's latest snapshot",
	staleNavigated:  "the page has navigated since the snapshot",
	staleDetached:   "no element in the page has this ref any more",
}

func stale(reason string) *fault.Fault {
	return fault.StaleSnapshot.New("%s; take a new snapshot", staleCauses[reason]).With("reason", reason)
}

// observation is what refs are good for: the documents that they were read from. It never changes.
type observation struct {
	id string
	// document is the page's count of top documents, and url the address, when it was made.
	document int
	url      string
	// tokens identifies each frame's document, by what its refs begin with.
	tokens map[string]string
	// reading is nil if the refs came from a query alone.
	reading *reading
}

// place is a frame, and the way to it. A ref spells that way: f7f3e5 is element
// 5 in the frame that element 3 shows, in the frame that the top's element 7 shows.
type place struct {
	frame  driver.Frame
	prefix string
	// through are the iframe elements that lead here, outermost first.
	through []portal
}

type portal struct {
	frame driver.Frame
	ref   int
}

func (a *Agent) top() place { return place{frame: a.page.MainFrame()} }

func (p place) enter(ctx context.Context, ref int) (place, error) {
	child, err := p.frame.Child(ctx, callOf("elementOf", ref))
	through := append(p.through[:len(p.through):len(p.through)], portal{p.frame, ref})
	return place{child, p.prefix + "f" + strconv.Itoa(ref), through}, err
}

// pageTarget is a target as the page takes it.
type pageTarget struct {
	web.Target
	Element  int    `json:"element,omitempty"`
	Document string `json:"document,omitempty"`
	URL      string `json:"url,omitempty"`
}

// locate finds the frame in which to look for a target, which may be nil.
func (a *Agent) locate(ctx context.Context, target *web.Target) (place, *pageTarget, error) {
	switch {
	case target == nil:
		return a.top(), nil, nil
	case target.Ref != "":
		return a.locateRef(ctx, *target)
	case target.Focused:
		at, err := a.locateFocus(ctx)
		return at, &pageTarget{Target: *target}, err
	default:
		return a.top(), &pageTarget{Target: *target}, nil
	}
}

func (a *Agent) locateRef(ctx context.Context, target web.Target) (place, *pageTarget, error) {
	at := a.top()
	seen, err := a.observed(target.SnapshotID)
	if err != nil {
		return at, nil, err
	}
	prefix, element, _ := strings.Cut(target.Ref, "e")
	found := &pageTarget{Document: seen.tokens[prefix], URL: seen.url}
	if found.Document == "" {
		return at, nil, stale(staleDetached)
	}
	found.Element, _ = strconv.Atoi(element)
	for _, step := range strings.Split(prefix, "f")[1:] {
		if len(at.through) == 0 {
			// The top document's address counts for refs in its frames too.
			if _, err := ask[reply](ctx, at.frame, "checkDocument", object{"document": seen.tokens[""], "url": seen.url}); err != nil {
				return at, nil, err
			}
		}
		ref, _ := strconv.Atoi(step)
		if at, err = at.enter(ctx, ref); fault.NotFound.Is(err) {
			return at, nil, stale(staleDetached)
		} else if err != nil {
			return at, nil, err
		}
		found.URL = ""
	}
	return at, found, nil
}

// observed returns the observation that a snapshot id names, if its refs are still good.
func (a *Agent) observed(id string) (*observation, error) {
	seen := a.latest.Load()
	state, _ := a.page.State()
	switch {
	case seen == nil || (id == web.LatestSnapshot && seen.reading == nil):
		return nil, stale(staleNoSnapshot)
	case id != seen.id && id != web.LatestSnapshot:
		return nil, stale(staleSuperseded)
	case state.Document != seen.document:
		return nil, stale(staleNavigated)
	}
	return seen, nil
}

func (a *Agent) locateFocus(ctx context.Context) (place, error) {
	at := a.top()
	for range maxFrameDepth {
		var ref int
		err := at.frame.Call(ctx, callOf("focusedFrame", nil), &ref)
		if err != nil || ref == 0 {
			return at, err
		}
		if at, err = at.enter(ctx, ref); err != nil {
			return at, err
		}
	}
	return at, nil
}

// persist repeats a try until it meets no obstacle, in whichever documents the
// page shows meanwhile. Each try is told the last obstacle, and may wait a while
// for it to change. When ctx ends, that obstacle is returned with the error.
func persist(ctx context.Context, try func(known string) (obstacle string, err error)) (string, error) {
	known := ""
	for ctx.Err() == nil {
		switch obstacle, err := try(known); {
		case documentLost(err):
			known = "the page is navigating"
			time.Sleep(retryPause)
		case err != nil:
			return known, err
		case obstacle == "":
			return "", nil
		default:
			known = obstacle
		}
	}
	return known, ctx.Err()
}

// timedOut says what ran out of time and what was in the way, if err is a timeout.
func timedOut(err error, phase, what, obstacle string) error {
	if err == nil {
		return nil
	}
	if failure := fault.From(err); failure.Code != fault.Timeout || failure.Details["obstacle"] != nil {
		return err
	}
	if obstacle == "" {
		obstacle = "the page did not answer"
	}
	return fault.Timeout.New("timed out waiting %s: %s; take a snapshot to see the page, or raise timeoutMs", what, obstacle).
		With("phase", phase).With("obstacle", obstacle)
}
