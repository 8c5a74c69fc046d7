package api

import "github.com/troupe-project/troupe/actors/msg"

var historyGroup = Group{Name: "history", Prefixes: browserPrefixes, Service: msg.History}

// Operations on browsing history.
var (
	ListHistory = declare[msg.ListVisits, msg.Visits](historyGroup, Operation{
		Name: "listHistory", Summary: "List the pages that every browser visited, newest first.",
		Routes: []string{"GET /history"}, Merge: mergeVisits,
	})
	DeleteHistory = declare[msg.DeleteVisits, msg.VisitsDeleted](historyGroup, Operation{
		Name: "deleteHistory", Summary: "Delete browsing history: all of it, or what the filters select.", Untimed: true,
		Routes: []string{"DELETE /history"}, Merge: mergeDeletedVisits,
	})
)
