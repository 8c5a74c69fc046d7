package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/cmd/troupe/drive"
)

var tabFunctions = []*drive.Function{
	drive.Define("tab open", "Claim a named tab, and print its name. Then give -t NAME to every command.", openTab),
	drive.Define("tab ls", "List the tabs, with their owners and estimates.", listTabs),
	drive.Define("tab close", "Close a named tab: yours, or one whose claim has run out.", closeTab),
}

type tabName struct {
	Name string `json:"name" rule:"required,min=1"`
}

type tabClaim struct {
	Name    string `json:"name" rule:"required,min=1"`
	Purpose string `json:"for" cli:"flag" doc:"What the tab is for."`
	Needs   string `json:"needs" cli:"flag" doc:"How long you need it, like 30s, 10m or 2h. Without it, until two minutes of silence."`
}

func openTab(s *drive.Session, ctx context.Context, a tabClaim) (drive.Result, error) {
	s.Tab = a.Name
	tab, err := s.Claim(ctx, a.Purpose, a.Needs)
	return drive.Result{Text: a.Name, Answer: tab}, err
}

func closeTab(s *drive.Session, ctx context.Context, a tabName) (drive.Result, error) {
	s.Tab = a.Name
	return s.CloseTab(ctx)
}

func listTabs(s *drive.Session, ctx context.Context, _ drive.None) (drive.Result, error) {
	ctx, cancel := withStatusPatience(ctx)
	defer cancel()
	tabs, err := s.Tabs(ctx)
	return drive.Result{Text: describeTabs(tabs, time.Now()), Answer: tabs}, err
}

func describeTabs(tabs []msg.Tab, now time.Time) string {
	var text strings.Builder
	fmt.Fprintf(&text, "Tabs (%d):\n", len(tabs))
	for _, tab := range tabs {
		address := fmt.Sprintf("%.200s", tab.URL)
		if tab.Crashed {
			address += " (crashed)"
		}
		c := tab.Claim
		if c == nil {
			fmt.Fprintf(&text, "  (no name) %s\n", address)
			continue
		}
		fmt.Fprintf(&text, "  [%s] %s  who=%s  purpose='%s'  open %s\n", c.Name, address, cmp.Or(c.Who, "-"), c.Purpose, roughly(now.Sub(c.OpenedAt)))
		if c.LastActivity != "" {
			fmt.Fprintf(&text, "      last: %s · %s ago\n", c.LastActivity, roughly(now.Sub(c.LastUsedAt)))
		}
		fmt.Fprintf(&text, "      %s\n", verdict(c, now))
	}
	return text.String()
}

// verdict tells another agent whether it may touch a tab.
func verdict(c *msg.Claim, now time.Time) string {
	until, overdue := c.NeededUntil.Local().Format("15:04"), roughly(now.Sub(c.NeededUntil))
	switch {
	case c.Held && c.NeededUntil.After(now):
		return fmt.Sprintf("owner expects to finish by %s (%s left) — leave it alone until then", until, roughly(c.NeededUntil.Sub(now)))
	case c.Held:
		return fmt.Sprintf("in use — leave it alone until it has been silent for %s", roughly(msg.ClaimSilence))
	case c.NeededUntil.IsZero():
		return fmt.Sprintf("silent for %s — free for another agent to close", roughly(now.Sub(c.LastUsedAt)))
	default:
		return fmt.Sprintf("owner expected to finish by %s (%s ago) — free for another agent to close", until, overdue)
	}
}

func roughly(span time.Duration) string {
	switch {
	case span < time.Minute:
		return fmt.Sprintf("%.0fs", max(0, span.Seconds()))
	case span < time.Hour:
		return fmt.Sprintf("%.0fm", span.Minutes())
	default:
		return fmt.Sprintf("%.0fh", span.Hours())
	}
}
