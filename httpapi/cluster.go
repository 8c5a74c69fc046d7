package httpapi

import (
	"cmp"
	"context"
	"strings"

	"github.com/troupe-project/troupe/actors/cluster"
	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/httpapi/api"
	"github.com/troupe-project/troupe/internal/fault"
)

// The parts of a request that decide its node.
type (
	subjected      interface{ Subject() (msg.Kind, int) }
	startsBrowser  interface{ Starting() msg.AutoStart }
	startsTerminal interface{ Session() msg.SessionOptions }
)

// subject is what a request needs to have on the node that serves it.
type subject struct {
	// kind is empty if it needs no id.
	kind msg.Kind
	id   int
	// isNew says that it runs under a number that is yet to be given out.
	isNew bool
}

func subjectOf(op *api.Operation, id int, request any) subject {
	if op.Scope == api.Roomiest {
		// A job in a shared process runs under a number that no address has.
		if job, ok := request.(msg.Render); ok && cmp.Or(job.Isolation, msg.ContextIsolation) == msg.ContextIsolation {
			return subject{isNew: true}
		}
		return subject{kind: msg.BrowserKind, id: id, isNew: id == 0}
	}
	if op.Scope != api.Owner {
		return subject{}
	}
	kind := op.Group.Kind
	if request, ok := request.(subjected); ok {
		if named, number := request.Subject(); named != msg.TerminalKind || number != 0 {
			kind, id = named, number
		}
	}
	if kind == msg.TerminalKind && id == 0 {
		watch, _ := request.(msg.WatchTerminal)
		if request, ok := request.(startsTerminal); ok && request.Session().Ephemeral && watch.Pid == 0 {
			return subject{kind: kind, isNew: true}
		}
		return subject{}
	}
	return subject{kind: kind, id: id}
}

// occupy claims what a request needs on this node, until release. It returns
// the id to address, which is new if the request named none.
func (s *Server) occupy(ctx context.Context, op *api.Operation, id int, request any) (_ int, release func(), err error) {
	node := s.tree.Cluster()
	needed := subjectOf(op, id, request)
	switch {
	case node == nil || needed.kind == "":
		return id, func() {}, nil
	case needed.isNew && needed.kind == msg.TerminalKind:
		id, err = node.Allot(ctx, needed.kind, msg.FirstEphemeralTerminal, msg.LastID)
		needed.id = id
	case needed.isNew:
		id, err = node.Allot(ctx, needed.kind, msg.FirstGivenBrowser, msg.LastGivenBrowser)
		needed.id = id
	}
	if err == nil {
		release, err = node.Occupy(ctx, needed.kind, needed.id)
	}
	return id, release, err
}

// needsRouting reports whether the request may belong on another node. One that a node has sent never does.
func (x *exchange) needsRouting() bool {
	return x.server.tree.Cluster() != nil && x.op != nil && x.op.Scope != api.ThisNode && !x.fromNode()
}

// enterCluster ties the request to this node's right to serve.
func (x *exchange) enterCluster() (err error) {
	if node := x.server.tree.Cluster(); node != nil && x.op.Scope != api.ThisNode {
		if x.admit() == nil {
			x.http.Response.Header.Set(nodeHeader, node.URL())
		}
		x.tenure, err = node.Tenure(x.server.life)
	}
	return err
}

// whileTenured returns a context that also ends when this node may no longer serve.
func whileTenured(ctx, tenure context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	if tenure == nil {
		return ctx, cancel
	}
	stop := context.AfterFunc(tenure, cancel)
	return ctx, func() { stop(); cancel() }
}

// fenced reports whether the node has lost its right to serve since the request came.
func (x *exchange) fenced() bool { return x.tenure != nil && x.tenure.Err() != nil }

var errFencedMeanwhile = cluster.ErrFenced.With("outcome", "unknown")

// routeStranger forwards a request that only its id's node can admit: one with
// a share's token, or with a token yet to come. It claims nothing for it.
func (x *exchange) routeStranger() (forwarded bool, err error) {
	if !x.needsRouting() || x.op.Scope != api.Owner || x.admit() == nil ||
		(!x.op.Open && !strings.HasPrefix(cmp.Or(x.bearer(), x.input.Query.Get("token")), msg.SharePrefix)) {
		return false, nil
	}
	id, err := x.address.selected(x.op, x.input)
	needed := subjectOf(x.op, id, nil)
	if err != nil || needed.kind == "" {
		return false, nil
	}
	if err := x.enterCluster(); err != nil {
		return false, err
	}
	owner, found, err := x.server.tree.Cluster().Find(x.server.life, cluster.SeatOf(needed.kind, id))
	// The node with room claims a new terminal itself, once it has seen the token.
	if err == nil && !found && x.op == api.TerminalSocket.Operation && !x.input.Query.Has("pid") {
		if roomiest, done, refusal := x.server.tree.Cluster().Place(cluster.Need{}); refusal == nil {
			defer done()
			owner, found = roomiest, true
		}
	}
	if !found || owner.Self {
		return false, err
	}
	return true, x.forward(owner)
}

// serveInCluster has the request answered by the node or nodes of its scope.
func (x *exchange) serveInCluster() error {
	if err := x.enterCluster(); err != nil {
		return err
	}
	if !x.needsRouting() || x.admit() != nil {
		return x.serveHere()
	}
	switch needed := subjectOf(x.op, x.id, x.request); {
	case x.op == api.FollowEvents.Operation:
		return x.followAll()
	case x.op.Scope == api.AllNodes:
		return x.gather()
	case x.op.Scope == api.Finder:
		return x.search()
	case needed.isNew:
		// A node that was never reached is shunned, so the second choice is another.
		if err := x.serveWhereRoom(); !neverReached(err) {
			return err
		}
		return x.serveWhereRoom()
	case needed.kind == "":
		return x.serveHere()
	default:
		owner, err := x.server.tree.Cluster().Assign(x.server.life, cluster.SeatOf(needed.kind, needed.id), x.need())
		if err != nil {
			return err
		}
		return x.serveAt(owner)
	}
}

func (x *exchange) serveWhereRoom() error {
	peer, done, err := x.server.tree.Cluster().Place(x.need())
	if err != nil {
		return err
	}
	defer done()
	return x.serveAt(peer)
}

func (x *exchange) serveAt(peer cluster.Peer) error {
	if peer.Self {
		return x.serveHere()
	}
	return x.forward(peer)
}

func (x *exchange) need() cluster.Need {
	need := cluster.Need{Browser: x.op.Group.Service == msg.Browsers}
	if request, ok := x.request.(startsBrowser); ok {
		options := request.Starting()
		need.Here = options.Profile != "" || len(options.HostDesktop) > 0
	}
	return need
}

var errAlone = fault.NotFound.New("this server is in no cluster; see its --etcd flag")

func serveCluster(x *exchange) (err error) {
	node := x.server.tree.Cluster()
	if node == nil {
		return errAlone
	}
	switch request := x.request.(type) {
	case msg.Vouch:
		if err := node.Vouch(request); err != nil {
			return err
		}
		return x.respond(msg.Notice{Message: "Promised"})
	case msg.DrainNode:
		err = node.Drain(x.server.life, msg.Or(request.Draining, true))
	}
	if err != nil {
		return err
	}
	return x.respond(node.Describe())
}
