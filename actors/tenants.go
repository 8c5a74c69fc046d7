package actors

import (
	"context"
	"runtime"

	"github.com/troupe-project/troupe/actors/cluster"
	"github.com/troupe-project/troupe/actors/kit"
	"github.com/troupe-project/troupe/actors/msg"
)

// Cluster is this server's node, or nil if it is on its own.
func (t *Tree) Cluster() *cluster.Node { return t.config.Cluster }

// Load implements cluster.Tenants.
func (t *Tree) Load(ctx context.Context) (load msg.Load) {
	if t.Runs(msg.Browsers) {
		load, _ = kit.Ask[msg.Load](ctx, t.services[msg.Browsers], 0, msg.GetLoad{})
	}
	load.CPUs = runtime.GOMAXPROCS(0)
	return load
}

// Surrender implements cluster.Tenants.
func (t *Tree) Surrender(seat cluster.Seat) {
	for service, id := range map[msg.Service]int{msg.Browsers: int(seat) - msg.FirstBrowserDisplay, msg.Terminals: int(seat), msg.Displays: int(seat)} {
		if t.Runs(service) {
			t.services[service].Tell(msg.Surrender{ID: id})
		}
	}
}
