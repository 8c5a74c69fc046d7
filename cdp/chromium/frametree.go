package chromium

import (
	"strings"
	"sync"

	"github.com/troupe-project/troupe/cdp/wire"
)

// frameTree is a page's frames. Its mutex guards their fields too.
type frameTree struct {
	top *frame

	mu   sync.Mutex
	byID map[string]*frame
}

// frame is one frame, through all of its documents and processes.
type frame struct {
	page     *page
	id       string
	parent   *frame
	children map[*frame]struct{}
	// own is the frame's session, while it is not in its parent's process.
	own *wire.Session
	// handles names the objects made in the current document, by library. Each document gets a new map.
	handles map[string]string
	// document counts the frame's documents.
	document int
	origin   string
	gone     bool
}

func newFrameTree(p *page) *frameTree {
	top := &frame{page: p, id: p.id, own: p.wire}
	return &frameTree{top: top, byID: map[string]*frame{p.id: top}}
}

func (t *frameTree) has(id string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.byID[id] != nil
}

func (t *frameTree) count() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return len(t.byID)
}

// child returns the frame with an id, adding it under its parent if it is new.
func (t *frameTree) child(parentID, id string) *frame {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.childLocked(parentID, id)
}

func (t *frameTree) childLocked(parentID, id string) *frame {
	if known := t.byID[id]; known != nil {
		return known
	}
	parent := t.byID[parentID]
	if parent == nil {
		parent = t.top
	}
	child := &frame{page: parent.page, id: id, parent: parent}
	if parent.children == nil {
		parent.children = map[*frame]struct{}{}
	}
	parent.children[child] = struct{}{}
	t.byID[id] = child
	return child
}

// host records that a frame has moved to a process of its own.
func (t *frameTree) host(id string, own *wire.Session) {
	t.mu.Lock()
	defer t.mu.Unlock()
	f := t.childLocked("", id)
	f.own = own
	t.renewLocked(f)
}

// renew records that a frame has a new document, and so has lost its children.
func (t *frameTree) renew(f *frame, origin string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	f.origin = origin
	t.renewLocked(f)
}

func (t *frameTree) showsOriginOf(url string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, f := range t.byID {
		if strings.HasPrefix(url, f.origin+"/") {
			return true
		}
	}
	return false
}

func (t *frameTree) renewLocked(f *frame) {
	f.document++
	f.handles = nil
	for child := range f.children {
		t.removeLocked(child)
	}
}

func (t *frameTree) remove(id string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if f := t.byID[id]; f != nil && f != t.top {
		t.removeLocked(f)
	}
}

func (t *frameTree) removeLocked(f *frame) {
	t.renewLocked(f)
	f.gone = true
	delete(f.parent.children, f)
	delete(t.byID, f.id)
}

// place is where a frame's document is at one moment.
type place struct {
	wire     *wire.Session
	document int
	gone     bool
}

// locate returns the frame's place, and the handle that it has there for a library, if any.
func (f *frame) locate(library string) (place, string) {
	tree := f.page.frames
	tree.mu.Lock()
	defer tree.mu.Unlock()
	host := f
	for host.parent != nil && (host.own == nil || host.own.Err() != nil) {
		host = host.parent
	}
	return place{host.own, f.document, f.gone}, f.handles[library]
}

// keep remembers a library's handle, or with an empty one forgets it. If another
// caller was first, its handle is returned, so that a library has one state. The
// result is empty if the document has changed.
func (f *frame) keep(at place, library, handle string) string {
	tree := f.page.frames
	tree.mu.Lock()
	defer tree.mu.Unlock()
	if f.document != at.document {
		return ""
	}
	if f.handles == nil {
		f.handles = map[string]string{}
	}
	if handle == "" || f.handles[library] == "" {
		f.handles[library] = handle
	}
	return f.handles[library]
}
