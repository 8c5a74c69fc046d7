package api

import "github.com/troupe-project/troupe/actors/msg"

var sharesGroup = Group{Name: "shares", Prefixes: []string{"/api/v1"}, Service: msg.Shares}

// Operations on share links.
var (
	CreateShare = declare[msg.CreateShare, msg.NewShare](sharesGroup, Operation{
		Name: "createShare", Summary: "Make a link to the page of one running terminal, browser or display, and nothing else.",
		Routes: []string{"POST /shares"}, Scope: Owner,
	})
	ListShares = declare[msg.ListShares, msg.ShareList](sharesGroup, Operation{
		Name: "listShares", Summary: "List the shares that have not ended.",
		Routes: []string{"GET /shares"}, Merge: mergeShares,
	})
	DeleteShare = declare[msg.DeleteShare, msg.Share](sharesGroup, Operation{
		Name: "deleteShare", Summary: "End a share, and close its sockets.",
		Routes: []string{"DELETE /shares/{id}"}, Scope: Finder,
	})
)
