package test

import (
	"encoding/binary"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"

	"github.com/troupe-project/troupe/test/harness"
)

func (d *sshd) loginWith(changes JSON) JSON {
	login := d.login()
	login["reset"] = true
	for name, value := range changes {
		login[name] = value
	}
	return login
}

func TestSSHLogsInByPasswordKeyFileAndAgent(t *testing.T) {
	d := startSSHD(t)
	server := harness.New(t)
	server.Env = []string{"HOME=" + server.Home, "SSH_AUTH_SOCK=" + server.Home + "/agent"}
	server.Serve(t, terminalsOnly...)
	sh := shellAPI{API: server.Terminal(t)}
	logIn := func(changes JSON) {
		t.Helper()
		assert.True(t, sh.Post("/create", d.loginWith(changes)).OK().Get("shell_ready").Bool())
		sh.expect("echo $USER ${SSH_TTY:+remote}", 0, sshUser+" remote\n")
	}
	logIn(JSON{"ssh_key": nil, "ssh_password": sshPassword})
	sh.Post("/create", d.loginWith(JSON{"ssh_key": nil})).Fails(502, "SSH_AUTH_FAILED")

	keyFile := filepath.Join(server.Home, ".ssh", "id_ed25519")
	require.NoError(t, os.Mkdir(filepath.Dir(keyFile), 0o700))
	require.NoError(t, os.WriteFile(keyFile, d.key, 0o600))
	logIn(JSON{"ssh_key": nil})
	require.NoError(t, os.Remove(keyFile))

	key, err := ssh.ParseRawPrivateKey(d.key)
	require.NoError(t, err)
	d.put(t, "locked", d.key)
	require.NoError(t, exec.Command("ssh-keygen", "-p", "-a", "1", "-N", "open up", "-f", d.dir+"/locked").Run())
	locked, _ := os.ReadFile(d.dir + "/locked")
	withCRLF := strings.ReplaceAll(string(locked), "\n", "\r\n")
	sh.Post("/create", d.loginWith(JSON{"ssh_key": withCRLF})).Invalid("passphrase")
	logIn(JSON{"ssh_key": withCRLF, "ssh_password": "open up"})

	keyring := agent.NewKeyring()
	require.NoError(t, keyring.Add(agent.AddedKey{PrivateKey: key}))
	listener, err := net.Listen("unix", server.Home+"/agent")
	require.NoError(t, err)
	defer listener.Close()
	go func() {
		if conn, err := listener.Accept(); err == nil {
			agent.ServeAgent(keyring, conn)
		}
	}()
	logIn(JSON{"ssh_key": nil})
	assert.NotContains(t, server.Log()+sh.Get("/sessions").Text(), sshPassword)

	server.Signal(syscall.SIGKILL)
	server.Serve(t, terminalsOnly...)
	sh = sh.on(server)
	dialTTY(t, sh.Base, "token="+harness.Token, "{}").closesWith(4502)
	sh.Post("/execute", JSON{"command": "echo on the wrong machine"}).Fails(502, "SSH_CONNECTION_LOST")
	sh.Delete("/" + strconv.Itoa(sh.ID)).OK()
	sh.expect("echo here", 0, "here\n")
}

func TestEachSSHFailureHasItsOwnError(t *testing.T) {
	d := startSSHD(t)
	sh := shellAPI{API: harness.Shared(t).Terminal(t)}
	refused := sh.Post("/create", d.loginWith(JSON{"ssh_key": nil, "ssh_password": "wrong-secret"})).Fails(502, "SSH_AUTH_FAILED")
	assert.NotContains(t, refused.Text(), "wrong-secret")
	sh.Post("/create", d.loginWith(JSON{"ssh_port": serveLoopback(t, func(net.Conn) {})})).Fails(502, "SSH_UNREACHABLE")
	sh.Post("/create", d.loginWith(JSON{"shell": "no-such-shell"})).Invalid("no-such-shell")
	sh.Post("/create", d.loginWith(JSON{"cwd": "/no/such/dir"})).Invalid("/no/such/dir")

	sh.Post("/create", d.login()).OK()
	folder := sh.run(`dirname "$__troupe"`).Get("stdout").Str
	id := sh.start("echo begun; read line", "begun")
	d.dropLinks()
	lost := sh.await(id)
	assert.Equal(t, []string{"ended", "null"}, []string{lost.Get("completion").Str, lost.Get("exit_code").Raw})
	assert.Contains(t, lost.Get("stderr").Str, "SSH connection")
	harness.Eventually(t, "the far side tidies up", func() bool { _, err := os.Stat(folder[:len(folder)-1]); return err != nil })
	sh.expect("echo ${SSH_TTY:+remote}", 0, "remote\n")

	otherKey, _ := newSSHKey(t)
	d.put(t, "host_key", otherKey)
	assert.Contains(t, sh.Post("/create", d.loginWith(nil)).Fails(502, "SSH_HOST_KEY_CHANGED").Text(), "known_hosts")
}

// serveSOCKS5 relays to one loopback port, for the user "me" with the password "pw".
// While frozen is set, it passes nothing on.
func serveSOCKS5(t *testing.T, port int, frozen *atomic.Bool) int {
	return serveLoopback(t, func(conn net.Conn) {
		read := func(n int) []byte {
			data := make([]byte, n)
			io.ReadFull(conn, data)
			return data
		}
		counted := func() string { return string(read(int(read(1)[0]))) }
		read(1)
		counted()
		conn.Write([]byte{5, 2})
		if read(1); counted()+":"+counted() != "me:pw" {
			conn.Write([]byte{1, 1})
			return
		}
		conn.Write([]byte{1, 0})
		if read(4); counted() != "behind.invalid" || int(binary.BigEndian.Uint16(read(2))) != port {
			return
		}
		far, err := net.Dial("tcp", "127.0.0.1:"+strconv.Itoa(port))
		if err != nil {
			return
		}
		defer far.Close()
		conn.Write([]byte{5, 0, 0, 1, 0, 0, 0, 0, 0, 0})
		go io.Copy(conn, far)
		for buffer := make([]byte, 4096); ; {
			n, err := conn.Read(buffer)
			if err != nil {
				return
			}
			if !frozen.Load() {
				far.Write(buffer[:n])
			}
		}
	})
}

func TestSSHGoesThroughSOCKS5AndNoticesASilentLink(t *testing.T) {
	t.Parallel()
	d := startSSHD(t)
	var frozen atomic.Bool
	login := d.loginWith(JSON{
		"ssh_host": "behind.invalid", "socks5_host": "127.0.0.1", "socks5_port": serveSOCKS5(t, d.port, &frozen),
		"socks5_user": "me", "socks5_pass": "wrong-secret",
	})
	sh := shellAPI{API: harness.Start(t, append(terminalsOnly, "--ssh-keepalive", "700ms")...).Terminal(t)}
	assert.NotContains(t, sh.Post("/create", login).Fails(502, "SSH_PROXY_FAILED").Text(), "wrong-secret")
	login["socks5_pass"] = "pw"
	sh.Post("/create", login).OK()
	id := sh.start("echo begun; read line", "begun")
	frozen.Store(true)
	assert.Contains(t, sh.await(id).Get("stderr").Str, "SSH connection")
}

func TestCommandsRunInARemoteTmuxThatOutlivesItsLink(t *testing.T) {
	t.Parallel()
	d := startSSHD(t)
	sh := newShell(t, harness.Shared(t), "tmux", d.login())
	server := printedPid(t, sh.run("echo $PPID"))
	defer syscall.Kill(server, syscall.SIGTERM)
	sh.expect("kept=yes; echo ${TMUX:+inside}; (exit 4)", 4, "inside\n")
	assert.Equal(t, "cmF3", sh.execute(JSON{"command": "printf raw", "mode": "raw"}).Get("stdout_b64").Str)

	id := sh.start("sh -c 'echo going; exec sleep 99'", "going")
	sh.Post("/execute/"+id+"/abort", nil).OK()
	assert.Equal(t, "130", sh.await(id).Get("exit_code").Raw)

	d.dropLinks()
	harness.Eventually(t, "the link is missed", func() bool { return !sh.session().Get("running").Bool() })
	sh.expect("echo $kept", 0, "yes\n")
	assert.Equal(t, "3", sh.run("exit 3").Get("exit_code").Raw)
}
