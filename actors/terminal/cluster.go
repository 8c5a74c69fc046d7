package terminal

import (
	"context"
	"log/slog"
	"slices"

	"github.com/troupe-project/troupe/actors/kit"
	"github.com/troupe-project/troupe/actors/msg"
)

// claimKept lists the kept terminals, and claims their ids and those of the
// programs. A shell whose id is another node's by now is surrendered later.
func (c *shared) claimKept(ctx context.Context) ([]int, error) {
	kept, err := c.keeper.List()
	kept = slices.DeleteFunc(kept, func(number int) bool { return number < 0 }) // These are tmux panes.
	ids := slices.Clone(kept)
	for _, program := range c.Programs {
		ids = append(ids, program.TerminalID)
	}
	for _, id := range ids {
		if release, err := c.Cluster.Occupy(ctx, msg.TerminalKind, id); err == nil {
			release()
		} else {
			slog.Info("a terminal was not claimed", "terminal", id, "reason", err)
		}
	}
	return kept, err
}

// surrender ends a terminal as the end of the server would, so that its records stay.
func (s *terminals) surrender(id int) {
	if child := s.byID[id]; child != nil {
		go func() {
			_, _ = kit.Ask[any](s.self.Life(), child, id, msg.Shutdown{})
			child.Stop()
		}()
	}
}
