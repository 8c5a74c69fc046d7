package kit

import (
	"cmp"
	"maps"
	"slices"
)

// Failed tells whoever watches failures that an actor has panicked.
type Failed struct {
	Path  string
	Cause error
	// Restarting is false if the actor is out of restarts, and stops.
	Restarting bool
}

// Description is how an actor is doing.
type Description struct {
	Path string
	// Calls counts those that it has yet to answer.
	Calls int
	// Failures counts its panics, of which LastFailure is the latest.
	Failures    int
	LastFailure error
}

// WatchFailures has every failure in the system told to this actor, as a Failed.
func (s *Self) WatchFailures() { s.cell.root().watcher.Store(s.cell) }

// DescribeAll describes every actor under the root, parents first, without asking any of them.
func (s *Self) DescribeAll() []Description { return s.cell.root().describeChildren(nil) }

func (c *Cell) root() *Cell {
	for c.parent != nil {
		c = c.parent
	}
	return c
}

func (c *Cell) describeChildren(all []Description) []Description {
	c.mu.Lock()
	children := slices.Collect(maps.Keys(c.children))
	c.mu.Unlock()
	slices.SortFunc(children, func(a, b *Cell) int { return cmp.Compare(a.path, b.path) })
	for _, child := range children {
		child.mu.Lock()
		all = append(all, Description{Path: child.path, Calls: len(child.owed), Failures: child.failures, LastFailure: child.lastFailure})
		child.mu.Unlock()
		all = child.describeChildren(all)
	}
	return all
}

func (c *Cell) adopt(child *Cell) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.children == nil {
		c.children = map[*Cell]struct{}{}
	}
	c.children[child] = struct{}{}
}

func (c *Cell) disown(child *Cell) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.children, child)
}

func (c *Cell) reportFailure(cause error, restarting bool) {
	c.mu.Lock()
	c.failures++
	c.lastFailure = cause
	c.mu.Unlock()
	if watcher := c.root().watcher.Load(); watcher != nil {
		watcher.Tell(Failed{Path: c.path, Cause: cause, Restarting: restarting})
	}
}
