package system

import (
	"context"
	"os/exec"

	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/internal/child"
	"github.com/troupe-project/troupe/internal/fault"
)

// power runs the shutdown program that is on PATH.
func (c Config) power(ctx context.Context, flag, doing string) (any, error) {
	if !c.AllowPower {
		return nil, fault.Forbidden.New("this server may not reboot or shut down the machine; start it with --allow-power")
	}
	if _, err := child.Output(ctx, exec.Command("shutdown", flag, "now")); err != nil {
		return nil, fault.Unavailable.New("%w; the server's user must be able to run \"shutdown %s now\"", err, flag)
	}
	return msg.PowerChanging{Success: true, Message: doing}, nil
}
