package test

import (
	"crypto/ed25519"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/crypto/ssh"
)

// sshd is OpenSSH's server, started for each connection to a loopback port as inetd would.
type sshd struct {
	dir            string
	port, uid, gid int
	key            []byte

	openLinks atomic.Int32

	mu    sync.Mutex
	links []net.Conn
}

func newSSHKey(t *testing.T) (private, public []byte) {
	_, key, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	block, err := ssh.MarshalPrivateKey(key, "")
	require.NoError(t, err)
	signer, err := ssh.NewSignerFromKey(key)
	require.NoError(t, err)
	return pem.EncodeToMemory(block), ssh.MarshalAuthorizedKey(signer.PublicKey())
}

// One host key serves all tests, since a port may be used again by another.
var (
	sshHostKey     []byte
	sshHostKeyOnce sync.Once
)

// The account exists for sshd alone, through nss_wrapper. The hash is from `openssl passwd -6`.
const (
	sshUser     = "tester"
	sshPassword = "pass word-71c4"
	sshHash     = "$6$troupetest$VlrHe1AZA5YIBxcAW1MFBIsGqz5fNm0kkqBxKWw8qNus8.O/WtHhPaNCOzHkvMY9aTAremZw7td48mqoXvRjG."
)

func startSSHD(t *testing.T) *sshd {
	sshHostKeyOnce.Do(func() { sshHostKey, _ = newSSHKey(t) })
	d := &sshd{dir: openDir(t), uid: os.Geteuid(), gid: os.Getegid()}
	attributes := &syscall.SysProcAttr{Setsid: true}
	if d.uid == 0 { // As root, sshd would need an account and a folder of the system's.
		d.uid, d.gid = nobody, nobody
		attributes.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	}
	require.NoError(t, exec.Command("cp", "-R", "../.tools/sshd/usr", d.dir).Run())
	config := "HostKey DIR/host_key\nAuthorizedKeysFile DIR/authorized_keys\nStrictModes no\nUsePAM no\nPrintMotd no\nPrintLastLog no\n"
	for option, program := range map[string]string{"SshdSessionPath": "sshd-session", "SshdAuthPath": "sshd-auth"} {
		if parts, _ := filepath.Glob(d.dir + "/usr/*/openssh/" + program); parts != nil {
			config += option + " " + parts[0] + "\n"
		}
	}
	var public []byte
	d.key, public = newSSHKey(t)
	d.put(t, "host_key", sshHostKey)
	d.put(t, "authorized_keys", public)
	d.put(t, "config", []byte(strings.ReplaceAll(config, "DIR", d.dir)))
	d.put(t, "passwd", fmt.Appendf(nil, "%s:%s:%d:%d::%s:/bin/bash\n", sshUser, sshHash, d.uid, d.gid, d.dir))
	d.put(t, "group", fmt.Appendf(nil, "%s:x:%d:\n", sshUser, d.gid))
	d.port = serveLoopback(t, func(conn net.Conn) {
		d.openLinks.Add(1)
		defer d.openLinks.Add(-1)
		d.mu.Lock()
		d.links = append(d.links, conn)
		d.mu.Unlock()
		socket, _ := conn.(*net.TCPConn).File()
		defer socket.Close()
		cmd := exec.Command(d.dir+"/usr/sbin/sshd", "-i", "-f", d.dir+"/config", "-E", d.dir+"/log")
		cmd.Stdin, cmd.Stdout, cmd.SysProcAttr = socket, socket, attributes
		cmd.Env = []string{"LD_PRELOAD=libnss_wrapper.so", "NSS_WRAPPER_PASSWD=" + d.dir + "/passwd", "NSS_WRAPPER_GROUP=" + d.dir + "/group"}
		cmd.Run()
	})
	return d
}

// serveLoopback hands each connection to a new port to serve, until the test ends.
func serveLoopback(t *testing.T, serve func(net.Conn)) (port int) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go func() {
				defer conn.Close()
				serve(conn)
			}()
		}
	}()
	return listener.Addr().(*net.TCPAddr).Port
}

func (d *sshd) put(t *testing.T, name string, content []byte) {
	require.NoError(t, os.WriteFile(filepath.Join(d.dir, name), content, 0o600))
	require.NoError(t, os.Chown(filepath.Join(d.dir, name), d.uid, d.gid))
}

func (d *sshd) login() JSON {
	return JSON{"ssh_host": "127.0.0.1", "ssh_port": d.port, "ssh_user": sshUser, "ssh_key": base64.StdEncoding.EncodeToString(d.key)}
}

// dropLinks ends every connection without a word from the server.
func (d *sshd) dropLinks() {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, link := range d.links {
		link.(*net.TCPConn).CloseWrite()
	}
}

const nobody = 65534

// openDir returns a temporary folder that any user can write, with a path short enough for a socket.
func openDir(t *testing.T) string {
	dir, err := os.MkdirTemp("", "troupe-user")
	require.NoError(t, err)
	require.NoError(t, os.Chmod(dir, 0o777))
	t.Cleanup(func() { os.RemoveAll(dir) })
	return dir
}
