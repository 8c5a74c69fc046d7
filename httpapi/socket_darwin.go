package httpapi

import "golang.org/x/sys/unix"

// peerUID returns the user at the other end of a Unix socket, or -1.
func peerUID(fd int) int {
	credentials, err := unix.GetsockoptXucred(fd, unix.SOL_LOCAL, unix.LOCAL_PEERCRED)
	if err != nil {
		return -1
	}
	return int(credentials.Uid)
}

// peerClosed reports, without reading, whether the other end has closed.
func peerClosed(fd int) bool {
	n, _, err := unix.Recvfrom(fd, make([]byte, 1), unix.MSG_PEEK)
	return (n == 0 && err == nil) || err == unix.ECONNRESET
}
