package proxy

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strconv"

	"github.com/troupe-project/troupe/internal/child"
)

// isOwnUser reports whether the other end of a loopback connection is this user's.
func isOwnUser(ctx context.Context, conn net.Conn) bool {
	sockets, _ := child.Output(ctx, exec.Command("/usr/sbin/lsof", "-nP", "-Fn", "-a",
		"-u", strconv.Itoa(os.Geteuid()), "-iTCP@"+conn.RemoteAddr().String()))
	return bytes.Contains(sockets, fmt.Appendf(nil, "\nn%s->%s\n", conn.RemoteAddr(), conn.LocalAddr()))
}
