// Package terminal has the terminals service and its actors, one a terminal.
//
// Control goes through an actor's mailbox. Output goes around it: a session's
// pump (session.go) takes it from the terminal to the screen and to the running
// command. All that a new server, or a restarted actor, needs to carry on is kept
// beside the shell in the keeper's notes (adopt.go).
package terminal

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/troupe-project/troupe/actors/cluster"
	"github.com/troupe-project/troupe/actors/kit"
	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/home"
	"github.com/troupe-project/troupe/internal/record"
	"github.com/troupe-project/troupe/pty/keeper"
)

const firstEphemeralID, lastID = msg.FirstEphemeralTerminal, msg.LastID

// Config says how terminals behave.
type Config struct {
	Home home.Dir
	// Dir is where shells start. The default is their user's home.
	Dir string
	// Quiet is the silence after which a command without a timeout is no longer waited for.
	Quiet time.Duration
	// EndedTimeout is how long a terminal whose shell has ended stays, unused.
	EndedTimeout time.Duration
	// An unused ephemeral terminal stays for EphemeralTimeout, or with results for ResultTimeout.
	EphemeralTimeout, ResultTimeout time.Duration
	// KeepAlive is the time between probes of an SSH connection.
	KeepAlive time.Duration
	Programs  []Program
}

// Neighbours are the services that terminals use.
type Neighbours struct {
	History, Displays, Events kit.Ref
	Cluster                   *cluster.Node
}

// shared is what all terminals have in common. It never changes.
type shared struct {
	Config
	Neighbours
	keeper *keeper.Client
}

func (c *shared) staging() string { return c.Home.Path("terminals") }

// starter is a request that starts a shell if its terminal has none.
type starter interface{ Session() msg.SessionOptions }

// aboutCommand is a request that finds its terminal by a command's id.
type aboutCommand interface{ Ref() msg.CommandRef }

// holds tells the supervisor which terminal has a command, or that none has any longer.
type holds struct {
	command  record.ID
	terminal int
}

type terminals struct {
	*shared
	self      *kit.Self
	byID      map[int]kit.Ref
	byCommand map[record.ID]int
	lastTaken int
	adopting  bool
	waiting   []*kit.Call
	closed    bool
}

// Supervisor produces the terminals service.
func Supervisor(config Config, neighbours Neighbours) func(*kit.Self) kit.Actor {
	common := &shared{Config: config, Neighbours: neighbours, keeper: keeper.NewClient(string(config.Home))}
	return func(self *kit.Self) kit.Actor {
		s := &terminals{shared: common, self: self, byID: map[int]kit.Ref{}, byCommand: map[record.ID]int{}, adopting: true}
		kit.Beside(self, func() ([]int, error) { return s.claimKept(self.Life()) }, s.adopt)
		return s
	}
}

// adopt gives each kept terminal and each program an actor. Calls wait until
// those have said which commands they hold.
func (s *terminals) adopt(kept []int, listErr error) {
	if listErr != nil {
		s.self.Log().Error("the kept terminals cannot be reached", "error", listErr)
	}
	for _, id := range kept {
		s.terminal(id)
	}
	for _, program := range s.Programs {
		s.terminal(program.TerminalID)
	}
	children := s.children()
	kit.Beside(s.self, func() ([]string, error) {
		return askAll[string](s.self.Life(), children, stagingFolder{})
	}, func(inUse []string, err error) {
		if err == nil && listErr == nil {
			s.sweep(kept, inUse)
		} else {
			s.open()
		}
	})
}

// sweep removes the staging folders and drops of shells that went with a keeper.
func (s *terminals) sweep(kept []int, inUse []string) {
	kit.Beside(s.self, func() (any, error) {
		s.drops().Sweep(func(id int) bool { return !slices.Contains(kept, id) })
		entries, _ := os.ReadDir(s.staging())
		for _, entry := range entries {
			if folder := s.Home.Path("terminals", entry.Name()); !slices.Contains(inUse, folder) {
				_ = os.RemoveAll(folder)
			}
		}
		return nil, nil
	}, func(any, error) { s.open() })
}

func (s *terminals) open() {
	s.adopting = false
	for _, call := range s.waiting {
		s.route(call)
	}
	s.waiting = nil
}

func (s *terminals) Receive(message any) {
	switch message := message.(type) {
	case *kit.Call:
		if s.adopting {
			s.waiting = append(s.waiting, message)
		} else {
			s.route(message)
		}
	case msg.Surrender:
		s.surrender(message.ID)
	case holds:
		if s.byCommand[message.command] = message.terminal; message.terminal == 0 {
			delete(s.byCommand, message.command)
		}
	case kit.ChildStopped:
		for id, child := range s.byID {
			if child == message.Child {
				delete(s.byID, id)
				maps.DeleteFunc(s.byCommand, func(_ record.ID, holder int) bool { return holder == id })
			}
		}
	}
}

func (s *terminals) route(call *kit.Call) {
	if s.closed {
		call.Fail(fault.ErrShuttingDown)
		return
	}
	if join, _ := call.Request.(Join); join.Pid != 0 {
		s.routeByPID(call, join.Pid)
		return
	}
	switch request := call.Request.(type) {
	case msg.Shutdown:
		s.shutDown(call, request)
	case msg.ListTerminals:
		s.list(call)
	case msg.ListPrograms:
		s.listPrograms(call)
	case msg.ReportClientState:
		s.self.Log().Info("client state", "terminal", call.ID, "build", request.BuildID, "renderer", request.Renderer, "reason", request.Reason)
		call.Reply(msg.TerminalDone{Status: "ok"})
	case msg.ListKeys:
		call.Reply(keyNames())
	case msg.GetAutomationMetrics:
		s.automationMetrics(call)
	case aboutCommand:
		if id, held := s.byCommand[record.ID(request.Ref().CommandID)]; held {
			call.Forward(s.terminal(id))
		} else {
			s.recall(call, request.Ref())
		}
	default:
		id, err := s.addressed(call)
		if err != nil {
			call.Fail(err)
			return
		}
		call.Forward(s.terminal(id))
	}
}

// addressed returns the terminal that a call is for.
func (s *terminals) addressed(call *kit.Call) (int, error) {
	create, _ := call.Request.(msg.CreateTerminal)
	if id := cmp.Or(create.TerminalID, call.ID); id != 0 {
		return id, nil
	}
	if request, ok := call.Request.(starter); !ok || !request.Session().Ephemeral {
		return 0, fault.Missing("terminal_id")
	}
	// Ids go round, so that a late call for one that has gone meets no stranger.
	const count = lastID - firstEphemeralID + 1
	for range count {
		id := firstEphemeralID + s.lastTaken%count
		if s.lastTaken++; s.byID[id] == nil {
			return id, nil
		}
	}
	return 0, fault.Capacity.New("No available ephemeral terminal IDs (range %d-%d exhausted); delete some", firstEphemeralID, lastID)
}

// terminal returns an actor, which stops by itself once it has nothing.
func (s *terminals) terminal(id int) kit.Ref {
	if s.byID[id] == nil {
		s.byID[id] = s.self.Spawn(kit.Spec{
			Name:    strconv.Itoa(id),
			Produce: func(self *kit.Self) kit.Actor { return newTerminal(s.shared, self, id) },
		})
	}
	return s.byID[id]
}

// children returns the actors in the order of their ids.
func (s *terminals) children() []kit.Ref {
	var children []kit.Ref
	for _, id := range slices.Sorted(maps.Keys(s.byID)) {
		children = append(children, s.byID[id])
	}
	return children
}

// askAll asks each actor at once. One that has stopped meanwhile leaves a zero answer.
func askAll[T any](ctx context.Context, actors []kit.Ref, request any) ([]T, error) {
	answers, failures := make([]T, len(actors)), make(chan error)
	for i, actor := range actors {
		go func() {
			var err error
			if answers[i], err = kit.Ask[T](ctx, actor, 0, request); fault.Unavailable.Is(err) {
				err = nil
			}
			failures <- err
		}()
	}
	var err error
	for range actors {
		err = errors.Join(err, <-failures)
	}
	return answers, err
}

func (s *terminals) list(call *kit.Call) {
	children := s.children()
	call.Go(func(ctx context.Context) (any, error) {
		sessions, err := askAll[msg.TerminalSession](ctx, children, describe{})
		return slices.DeleteFunc(sessions, func(s msg.TerminalSession) bool { return s.TerminalID == "" }), err
	})
}

func (s *terminals) shutDown(call *kit.Call, request msg.Shutdown) {
	s.closed = true
	children := s.children()
	call.Go(func(ctx context.Context) (any, error) {
		defer s.keeper.Close()
		_, err := askAll[any](ctx, children, request)
		if !request.KeepShells {
			s.drops().Sweep(func(int) bool { return true })
		}
		return nil, err
	})
}
