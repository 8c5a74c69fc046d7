package terminal

import (
	"context"

	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/pty/ssh"
)

func (c *shared) prepareRemote(ctx context.Context, _ int, s *session) (start func() error, err error) {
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
	})
	if err != nil {
		return nil, err
	}
	s.terminal, s.host, s.Shell, s.Dir = remote, remote.Host, remote.Host.Shell, remote.Host.Dir
	return func() error { return nil }, nil
}
