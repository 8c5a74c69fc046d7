// Package system is the actor that answers for the machine: its resources,
// processes, ports and power.
package system

import (
	"context"

	"github.com/troupe-project/troupe/actors/kit"
	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/actors/system/host"
	"github.com/troupe-project/troupe/internal/fault"
)

// maxOpen bounds the calls in progress, each of which may hold a process table.
const maxOpen = 64

// Config says what callers may see and do.
type Config struct {
	// Disk is a path on the disk whose use is reported.
	Disk       string
	AllowPower bool
}

type system struct {
	Config
	self *kit.Self
	open int
}

// Produce makes the actor.
func (c Config) Produce(self *kit.Self) kit.Actor { return &system{Config: c, self: self} }

func (s *system) Receive(message any) {
	call, ok := message.(*kit.Call)
	if !ok {
		return
	}
	if _, last := call.Request.(msg.Shutdown); last {
		call.Reply(nil)
		return
	}
	if s.open == maxOpen {
		call.Fail(fault.Capacity.New("%d system requests are in progress; try again shortly", maxOpen).With(fault.RetryAfter, 1))
		return
	}
	s.open++
	s.self.WhenAnswered(call, func() { s.open-- })
	call.Go(func(ctx context.Context) (any, error) { return s.Config.answer(ctx, call.Request) })
}

func (c Config) answer(ctx context.Context, request any) (any, error) {
	switch request := request.(type) {
	case msg.GetResources:
		return host.Resources(ctx, c.Disk)
	case msg.ListProcesses:
		return host.Processes(ctx, request)
	case msg.GetProcess:
		return host.Process(ctx, request.PID)
	case msg.ListPorts:
		return host.Ports(ctx, request)
	case msg.SignalProcess:
		return host.Signal(ctx, request)
	case msg.FreezeProcesses:
		return host.Freeze(ctx, request)
	case msg.UnfreezeProcesses:
		return host.Unfreeze(ctx, request)
	case msg.Reboot:
		return c.power(ctx, "-r", "Rebooting")
	case msg.PowerOff:
		return c.power(ctx, "-h", "Shutting down")
	default:
		return nil, fault.Internal.New("no actor handles %T; please report this", request)
	}
}
