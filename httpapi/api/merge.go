package api

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/internal/record"
)

// Part is one node's answer.
type Part struct {
	Node   string
	Answer any
}

// Merge answers a request for a whole cluster. askAll sends a request to every
// node, and returns at least one answer, that of the asking node first.
type Merge func(request any, askAll func(request any) ([]Part, error)) (any, error)

// joined is the Merge that asks once, and folds the answers into the first.
func joined[Answer any](add func(whole *Answer, part Answer)) Merge {
	return func(request any, askAll func(any) ([]Part, error)) (any, error) {
		parts, err := askAll(request)
		if err != nil {
			return nil, err
		}
		whole := parts[0].Answer.(Answer)
		for _, part := range parts[1:] {
			add(&whole, part.Answer.(Answer))
		}
		return whole, nil
	}
}

// listed is the Merge of lists. items finds the list in an answer, and place
// notes an item's node and returns what it is sorted by.
func listed[Answer, Item any](items func(*Answer) *[]Item, place func(item *Item, node string) int64) Merge {
	return func(request any, askAll func(any) ([]Part, error)) (any, error) {
		parts, err := askAll(request)
		type ranked struct {
			item Item
			rank int64
		}
		var all []ranked
		for _, part := range parts {
			for _, item := range *items(new(part.Answer.(Answer))) {
				rank := place(&item, part.Node)
				all = append(all, ranked{item, rank})
			}
		}
		slices.SortStableFunc(all, func(a, b ranked) int { return cmp.Compare(a.rank, b.rank) })
		var whole Answer
		list := items(&whole)
		*list = make([]Item, len(all))
		for i, entry := range all {
			(*list)[i] = entry.item
		}
		return whole, err
	}
}

func itself[List any](list *List) *List { return list }

func numberOf(id msg.ID) int64 {
	number, _ := strconv.ParseInt(string(id), 10, 64)
	return number
}

var (
	mergeBrowsers = listed(func(l *msg.BrowserList) *[]msg.BrowserSummary { return &l.Browsers }, func(b *msg.BrowserSummary, node string) int64 {
		b.Node = node
		return numberOf(b.BrowserID)
	})
	mergeTerminals = listed(itself[[]msg.TerminalSession], func(t *msg.TerminalSession, node string) int64 {
		t.Node = node
		return numberOf(t.TerminalID)
	})
	mergeDisplays = listed(itself[[]msg.Display], func(d *msg.Display, _ string) int64 { return int64(d.Number) })
	mergePrograms = listed(func(l *msg.Programs) *[]msg.Program { return &l.Programs }, func(p *msg.Program, _ string) int64 { return numberOf(p.TerminalID) })
	mergeShares   = listed(func(l *msg.ShareList) *[]msg.Share { return &l.Shares }, func(s *msg.Share, _ string) int64 { return s.ExpiresAt.UnixNano() })

	mergeDeletedVisits = joined(func(whole *msg.VisitsDeleted, part msg.VisitsDeleted) { whole.Deleted += part.Deleted })
	// A terminal leaves records on each node that it has been on.
	mergeDeletedTerminal = joined(func(*msg.TerminalDone, msg.TerminalDone) {})

	mergeMetrics = joined(func(whole *msg.Metrics, part msg.Metrics) {
		sum, counts := &whole.Instances, part.Instances
		sum.Total += counts.Total
		sum.Active += counts.Active
		sum.Queued += counts.Queued
		sum.Refused += counts.Refused
		sum.Restarts += counts.Restarts
		for age, count := range counts.ByAge {
			sum.ByAge[age] += count
		}
		whole.Tabs += part.Tabs
	})
	mergeAutomation = joined(func(whole *msg.AutomationMetrics, part msg.AutomationMetrics) {
		whole.Screens += part.Screens
		whole.Viewers += part.Viewers
		whole.ActiveWaiters += part.ActiveWaiters
		whole.ScrollbackLines += part.ScrollbackLines
		whole.MemoryBytes += part.MemoryBytes
	})
)

func mergeCommands(request any, askAll func(any) ([]Part, error)) (any, error) {
	limit := cmp.Or(request.(msg.GetCommandHistory).Limit, msg.DefaultCommands)
	return joined(func(whole *msg.CommandHistory, part msg.CommandHistory) {
		all := slices.Concat(whole.Commands, part.Commands)
		slices.SortFunc(all, func(a, b msg.CommandEntry) int { return cmp.Compare(numberOf(a.CommandID), numberOf(b.CommandID)) })
		whole.Commands = append([]msg.CommandEntry{}, all[max(0, len(all)-limit):]...)
	})(request, askAll)
}

// mergeVisits reads each node from its newest visit to the end of the page that is asked for.
func mergeVisits(request any, askAll func(any) ([]Part, error)) (any, error) {
	asked := request.(msg.ListVisits)
	whole := msg.Visits{Entries: []record.Visit{}, Limit: cmp.Or(asked.Limit, msg.DefaultVisits), Offset: asked.Offset}
	page := msg.ListVisits{VisitFilter: asked.VisitFilter}
	for more := true; more && page.Offset-whole.Limit < whole.Offset; page.Offset += page.Limit {
		page.Limit = min(min(whole.Offset-page.Offset, msg.MaxVisits)+whole.Limit, msg.MaxVisits)
		parts, err := askAll(page)
		if err != nil {
			return nil, err
		}
		more, whole.Total, whole.Dropped = false, 0, 0
		for _, part := range parts {
			visits := part.Answer.(msg.Visits)
			whole.Entries = append(whole.Entries, visits.Entries...)
			whole.Total += visits.Total
			whole.Dropped += visits.Dropped
			more = more || visits.HasMore
		}
	}
	slices.SortFunc(whole.Entries, func(a, b record.Visit) int { return cmp.Compare(b.ID, a.ID) })
	// A visit that is made between two reads shifts an older one into both.
	entries := slices.CompactFunc(whole.Entries, func(a, b record.Visit) bool { return a.ID == b.ID })
	entries = entries[min(whole.Offset, len(entries)):]
	whole.Entries = entries[:min(whole.Limit, len(entries))]
	whole.HasMore = whole.Offset < whole.Total-len(whole.Entries)
	return whole, nil
}
