package terminal

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"strconv"

	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/pty/ssh"
)

func (c *shared) prepareRemote(ctx context.Context, id int, s *session) (start func() error, err error) {
	options := s.Options
	if options.User != "" {
		return nil, fault.Invalid("user", "is for local shells; over SSH, give ssh_user")
	}
	remote, err := ssh.Open(ctx, ssh.Login{
		Host: options.SSHHost, Port: options.SSHPort, User: options.SSHUser, Password: options.SSHPassword, Key: options.SSHKey,
		Proxy:      ssh.Proxy{Host: options.SOCKS5Host, Port: options.SOCKS5Port, User: options.SOCKS5User, Password: options.SOCKS5Pass},
		KnownHosts: c.Home.Path("known_hosts"), KeepAlive: c.KeepAlive,
	}, ssh.Launch{
		Shell: options.Shell, Dir: options.Cwd, MakeDir: options.CwdAutoCreate, Env: options.Env, Cols: options.Cols, Rows: options.Rows,
		Name: strconv.Itoa(id),
	})
	if err != nil {
		return nil, err
	}
	s.terminal, s.host, s.Shell, s.Dir = remote, remote.Host, remote.Host.Shell, remote.Host.Dir
	if remote.Tmux != nil {
		s.host = remote.Tmux
	}
	return func() error { return nil }, nil
}

// hostFile names the host of a terminal's last shell, if that was remote. It
// outlasts the session, so that a command for that host never runs here instead.
func (c *shared) hostFile(id int) string { return c.Home.Path("ssh-terminals", strconv.Itoa(id)) }

func (c *shared) rememberHost(id int, options msg.SessionOptions) {
	if options.SSHHost == "" || options.Ephemeral {
		c.forgetHost(id)
		return
	}
	_ = os.Mkdir(filepath.Dir(c.hostFile(id)), 0o700)
	if err := os.WriteFile(c.hostFile(id), []byte(options.SSHHost), 0o600); err != nil {
		slog.Warn("a terminal's host could not be noted", "error", err)
	}
}

func (c *shared) forgetHost(id int) (had bool) { return os.Remove(c.hostFile(id)) == nil }

func (c *shared) refuseIfWasRemote(id int) error {
	host, err := os.ReadFile(c.hostFile(id))
	if err != nil {
		return nil
	}
	return fault.SSHLost.New("terminal %d was on %s, and that session has ended; give its ssh parameters again, or reset=true for a local shell", id, host)
}
