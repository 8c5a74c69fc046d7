package terminal

import (
	"context"
	"strconv"

	"github.com/troupe-project/troupe/actors/kit"
	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/actors/system/host"
	"github.com/troupe-project/troupe/internal/fault"
)

// findByPID answers with the terminal whose shell leads the process's session.
func (s *terminals) findByPID(call *kit.Call, pid int) {
	children := s.children()
	call.Go(func(ctx context.Context) (any, error) {
		leaders, err := host.Sessions(ctx, pid)
		if err != nil {
			return nil, err
		}
		sessions, err := askAll[msg.TerminalSession](ctx, children, describe{})
		if err != nil {
			return nil, err
		}
		for _, leader := range leaders {
			for _, session := range sessions {
				if session.Pid != 0 && session.Pid == leader {
					return strconv.Atoi(string(session.TerminalID))
				}
			}
		}
		return nil, fault.TerminalNotFound.New("process %d does not run on a terminal of this server; GET /sessions lists them", pid)
	})
}
