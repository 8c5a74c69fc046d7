// Package actors is the supervision tree, which holds all of troupe's state.
// Each service is a subpackage; this one starts them and routes requests to them.
package actors

import (
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/troupe-project/troupe/actors/kit"
	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/internal/build"
	"github.com/troupe-project/troupe/internal/fault"
)

// Tree is a running supervision tree.
type Tree struct {
	config Config
	root   kit.Ref
	// order is that in which the services started. It and services are fixed once Start returns.
	order    []msg.Service
	services map[msg.Service]kit.Ref
	finished chan error
	door     door
}

// Start starts the services that config asks for.
func Start(config Config) *Tree {
	tree := &Tree{config: config, services: map[msg.Service]kit.Ref{}, finished: make(chan error, 1)}
	started := make(chan struct{})
	tree.root = kit.Start(kit.Spec{Name: "root", Produce: func(self *kit.Self) kit.Actor {
		if len(tree.services) > 0 {
			// The services went with the root's last incarnation, and their addresses too.
			tree.finish(errors.New("the root actor failed; the log has the cause"))
		} else {
			tree.services[msg.Server] = self.Ref()
			config.startServices(func(service msg.Service, produce func(*kit.Self) kit.Actor) kit.Ref {
				tree.order = append(tree.order, service)
				tree.services[service] = self.Spawn(kit.Spec{Name: string(service), Produce: produce})
				return tree.services[service]
			})
			close(started)
			if config.ExitWhenUnused {
				tree.watchVacancy(self, 0)
			}
		}
		return &root{tree: tree, startedAt: time.Now()}
	}})
	<-started
	config.Cluster.Host(tree)
	return tree
}

// Runs reports whether a service is part of the tree.
func (t *Tree) Runs(service msg.Service) bool { return t.services[service] != nil }

// URL is where the server listens, or empty if only on its Unix socket.
func (t *Tree) URL() string { return t.config.URL }

// Ask sends a request to a service, for its instance number id, and waits for the answer.
func (t *Tree) Ask(ctx context.Context, service msg.Service, id int, request any) (any, error) {
	if !t.Runs(service) {
		return nil, fault.NotFound.New("this server runs no %s; see its --services flag", service)
	}
	if _, releases := request.(msg.ReleaseServer); t.config.ExitWhenUnused && !releases {
		if !t.door.enter() {
			return nil, errLeaving
		}
		defer t.door.leave()
	}
	return kit.Ask[any](ctx, t.services[service], id, request)
}

// Finished says when the server should exit: nil because it was asked to, else
// because a service failed for good.
func (t *Tree) Finished() <-chan error { return t.finished }

func (t *Tree) finish(err error) {
	select {
	case t.finished <- err:
	default:
	}
}

// Shutdown has each service release what it holds, the last started first, and
// then stops the tree.
func (t *Tree) Shutdown(ctx context.Context, request msg.Shutdown) error {
	if request.KeepShells {
		t.config.Cluster.Keep()
	}
	var failures []error
	for _, service := range slices.Backward(t.order) {
		_, err := kit.Ask[any](ctx, t.services[service], 0, request)
		failures = append(failures, err)
	}
	t.root.Stop()
	<-t.root.Stopped()
	return errors.Join(failures...)
}

// root supervises the services, and answers for the server as a whole.
type root struct {
	tree      *Tree
	startedAt time.Time
}

func (r *root) Receive(message any) {
	switch message := message.(type) {
	case kit.ChildStopped:
		if message.Failure != nil {
			r.tree.finish(message.Failure)
		}
	case *kit.Call:
		r.answer(message)
	}
}

func (r *root) answer(call *kit.Call) {
	switch call.Request.(type) {
	case msg.GetStatus:
		call.Reply(msg.Status{
			Version: build.Version(), Pid: os.Getpid(), URL: r.tree.config.URL, Home: string(r.tree.config.Home),
			Services: slices.Sorted(maps.Keys(r.tree.services)), StartedAt: r.startedAt,
		})
	case msg.ReleaseServer:
		call.Go(r.tree.release)
	case msg.StopServer:
		call.Reply(msg.Notice{Message: "Stopping"})
		r.tree.finish(nil)
	default:
		call.Refuse()
	}
}
