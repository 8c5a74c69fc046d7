package api

import "github.com/troupe-project/troupe/actors/msg"

// Scope is which node of a cluster answers an operation. An operation that has
// none takes its group's, and a group with a Kind has Owner.
type Scope string

// The scopes.
const (
	// ThisNode is whichever is asked.
	ThisNode Scope = "this node"
	// Owner is the node that has the addressed id, or the one that a request's Subject names.
	Owner Scope = "owner"
	// Roomiest is the node with the most room, for work under a new number.
	Roomiest Scope = "roomiest"
	// Finder is the node that has the item; the others would answer 404 and do nothing.
	Finder Scope = "finder"
	// AllNodes each answer, and the operation's Merge makes one answer of theirs.
	AllNodes Scope = "all nodes"
)

// Operations on the cluster.
var (
	GetCluster = declare[msg.GetCluster, msg.Cluster](serverGroup, Operation{
		Name: "getCluster", Summary: "List the cluster's nodes, with their state and load.",
		Routes: []string{"GET /api/v1/cluster"},
	})
	DrainNode = declare[msg.DrainNode, msg.Cluster](serverGroup, Operation{
		Name: "drainNode", Summary: "Keep new work from this node. What it runs goes on.",
		Routes: []string{"POST /api/v1/cluster/drain"},
	})
	Vouch = declare[msg.Vouch, msg.Notice](serverGroup, Operation{
		Name: "vouch", Summary: "Promise another node, which cannot reach etcd, not to give away its ids yet. Only nodes call this.",
		Routes: []string{"POST /api/v1/cluster/vouch"},
	})
)
