package terminal

import (
	"context"
	"strconv"

	"github.com/troupe-project/troupe/actors/kit"
	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/actors/system/host"
	"github.com/troupe-project/troupe/internal/fault"
)

// routeByPID sends a call to the terminal that a process runs on.
func (s *terminals) routeByPID(call *kit.Call, pid int) {
	children := s.children()
	kit.Beside(s.self, func() (int, error) { return terminalOf(call.Ctx, children, pid) }, func(id int, err error) {
		switch {
		case err != nil:
			call.Fail(err)
		case s.closed:
			call.Fail(fault.ErrShuttingDown)
		case call.ID != 0 && call.ID != id:
			call.Fail(fault.Invalid("pid", "runs on terminal %d, not %d; give one or the other", id, call.ID))
		default:
			call.Forward(s.terminal(id))
		}
	})
}

// terminalOf finds the terminal whose shell leads the process's session.
func terminalOf(ctx context.Context, terminals []kit.Ref, pid int) (int, error) {
	leaders, err := host.Sessions(ctx, pid)
	if err != nil {
		return 0, err
	}
	sessions, err := askAll[msg.TerminalSession](ctx, terminals, describe{})
	if err != nil {
		return 0, err
	}
	for _, leader := range leaders {
		for _, session := range sessions {
			if session.Pid != 0 && session.Pid == leader {
				return strconv.Atoi(string(session.TerminalID))
			}
		}
	}
	return 0, fault.TerminalNotFound.New("process %d does not run on a terminal of this server; GET /sessions lists them", pid)
}
