package terminal

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/troupe-project/troupe/actors/display"
	"github.com/troupe-project/troupe/actors/kit"
	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/pty/shell"
)

const authorityFile = "Xauthority"

// pairing is a session's display, and the environment in which programs draw on it.
type pairing struct {
	number int
	env    []string
}

func (c *shared) pair(ctx context.Context, id int, s *session) (p pairing, err error) {
	options := s.Options
	desktop, start := desktopOf(options)
	if start && options.Display == "" {
		options.Display = msg.ID(strconv.Itoa(id))
	}
	if options.Display == "" || options.Ephemeral {
		return p, nil
	}
	p.number, err = strconv.Atoi(strings.TrimPrefix(string(options.Display), ":"))
	if err != nil || p.number < 0 || p.number > lastID {
		return p, fault.Invalid("display", "must be a display's number, like 1")
	}
	release, err := c.Cluster.Occupy(ctx, msg.DisplayKind, p.number)
	if err != nil {
		return p, err
	}
	defer release()
	p.env, err = kit.Ask[[]string](ctx, c.Displays, p.number, display.Pair{Lease: s.life, Keep: true, Start: start, Desktop: desktop})
	return p, err
}

func desktopOf(options msg.SessionOptions) (name string, start bool) {
	name, _ = options.Desktop.(string)
	return name, name != "" || options.Desktop == true
}

// invite gives another user's shell a cookie of its own, since it cannot read the server's.
func (c *shared) invite(ctx context.Context, p pairing, local *shell.Local) error {
	needsCookie := slices.ContainsFunc(p.env, func(entry string) bool { return strings.HasPrefix(entry, "XAUTHORITY=") })
	if local.Program.User == nil || !needsCookie {
		return nil
	}
	authority, err := kit.Ask[[]byte](ctx, c.Displays, p.number, display.Invite{})
	if err != nil {
		return err
	}
	local.Program.Env = append(local.Program.Env, "XAUTHORITY="+local.Path(authorityFile))
	return local.Stage(authorityFile, authority)
}
