// Package ssh runs a shell on another machine. One connection has two channels:
// the shell's terminal, and a plain sh that stages commands and looks at
// processes, as the server itself does for a local shell.
package ssh

import (
	"cmp"
	"context"
	"errors"
	"net"
	"os/user"
	"strconv"
	"sync/atomic"
	"time"

	"golang.org/x/crypto/ssh"
	"golang.org/x/net/proxy"

	"github.com/troupe-project/troupe/internal/fault"
)

const (
	// openTimeout bounds connecting, logging in and starting the shell.
	openTimeout = 20 * time.Second
	// missedProbes is how many keep-alive intervals may pass without an answer.
	missedProbes = 3
)

// Login says how to reach a machine.
type Login struct {
	Host, User, Password, Key string
	Port                      int
	Proxy                     Proxy
	// KnownHosts is the file of the keys that hosts showed on first use.
	KnownHosts string
	KeepAlive  time.Duration
}

// Proxy is a SOCKS5 proxy, if it has a Host.
type Proxy struct {
	Host, User, Password string
	Port                 int
}

func (l Login) address() string { return net.JoinHostPort(l.Host, strconv.Itoa(cmp.Or(l.Port, 22))) }

// Open logs in and starts a shell.
func Open(ctx context.Context, login Login, launch Launch) (*Terminal, error) {
	if account, err := user.Current(); login.User == "" && err == nil {
		login.User = account.Username
	}
	methods, release, err := login.authMethods()
	if err != nil {
		return nil, err
	}
	defer release()
	limited, cancel := context.WithTimeout(ctx, openTimeout)
	defer cancel()
	conn, err := login.dial(limited)
	if err != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	keep := context.AfterFunc(limited, func() {
		conn.Close()
		release()
	})
	var terminal *Terminal
	client, err := login.handshake(conn, methods)
	if err == nil {
		terminal, err = start(client, login.address(), launch)
	}
	if !keep() {
		return nil, cmp.Or[error](ctx.Err(), fault.SSHUnreachable.New("%s gave no shell within %s; check ssh_host and ssh_port", login.address(), openTimeout))
	}
	if err != nil {
		conn.Close()
		return nil, err
	}
	go keepAlive(client, login.KeepAlive)
	return terminal, nil
}

func (l Login) dial(ctx context.Context) (net.Conn, error) {
	if l.Proxy.Host == "" {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", l.address())
		if err != nil {
			return nil, fault.SSHUnreachable.New("%s cannot be reached (%v); check ssh_host and ssh_port", l.address(), err)
		}
		return conn, nil
	}
	var auth *proxy.Auth
	if l.Proxy.User != "" {
		auth = &proxy.Auth{User: l.Proxy.User, Password: l.Proxy.Password}
	}
	address := net.JoinHostPort(l.Proxy.Host, strconv.Itoa(cmp.Or(l.Proxy.Port, 1080)))
	dialer, err := proxy.SOCKS5("tcp", address, auth, proxy.Direct)
	if err != nil {
		return nil, err
	}
	conn, err := dialer.(proxy.ContextDialer).DialContext(ctx, "tcp", l.address())
	if err != nil {
		return nil, fault.SSHProxy.New("the SOCKS5 proxy %s gave no way to %s (%v); check the socks5 parameters", address, l.address(), errors.Unwrap(err))
	}
	return conn, nil
}

func (l Login) handshake(conn net.Conn, methods []ssh.AuthMethod) (*ssh.Client, error) {
	hosts := knownHosts(l.KnownHosts)
	var trusted atomic.Bool
	session, channels, requests, err := ssh.NewClientConn(conn, l.address(), &ssh.ClientConfig{
		User: l.User, Auth: methods, HostKeyAlgorithms: hosts.algorithms(l.address()),
		HostKeyCallback: func(address string, _ net.Addr, key ssh.PublicKey) error {
			err := hosts.trust(address, key)
			trusted.Store(err == nil)
			return err
		},
	})
	if f, ok := errors.AsType[*fault.Fault](err); ok {
		return nil, f
	}
	switch {
	case err == nil:
		return ssh.NewClient(session, channels, requests), nil
	case trusted.Load():
		return nil, fault.SSHAuth.New("%s refused the login of %q (%v); check ssh_user, and ssh_password or ssh_key", l.address(), l.User, err)
	default:
		return nil, fault.SSHUnreachable.New("%s does not answer as an SSH server (%v); check ssh_host and ssh_port", l.address(), err)
	}
}

// keepAlive closes a connection whose far end has gone silent.
func keepAlive(client *ssh.Client, interval time.Duration) {
	closed := make(chan error, 1)
	go func() { closed <- client.Wait() }()
	for {
		select {
		case <-closed:
			return
		case <-time.After(interval):
		}
		silence := time.AfterFunc(missedProbes*interval, func() { client.Close() })
		_, _, _ = client.SendRequest("keepalive@openssh.com", true, nil)
		silence.Stop()
	}
}
