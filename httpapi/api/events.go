package api

import "github.com/troupe-project/troupe/actors/msg"

var (
	eventsGroup  = Group{Name: "server", Prefixes: []string{"/api/v1"}, Service: msg.EventFeed}
	monitorGroup = Group{Name: "server", Prefixes: []string{"/api/v1"}, Service: msg.Monitor, Scope: ThisNode}
)

// Operations that watch the server.
var (
	FollowEvents = declare[msg.FollowEvents, msg.Events](eventsGroup, Operation{
		Name: "followEvents", Summary: "Follow starts, stops, crashes, restarts, navigations, downloads and commands as they happen.",
		Routes: []string{"GET /events"}, Scope: AllNodes,
	})
	ListActors = declare[msg.ListActors, msg.ActorList](monitorGroup, Operation{
		Name: "listActors", Summary: "List the supervision tree, with each actor's open requests and failures.",
		Routes: []string{"GET /actors"},
	})
	GetUsage = declare[msg.GetUsage, msg.Usage](monitorGroup, Operation{
		Name: "getUsage", Summary: "Get the last half hour of CPU use, memory use and queue depth.",
		Routes: []string{"GET /usage"},
	})
)
