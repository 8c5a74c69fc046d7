package httpapi

import "golang.org/x/sys/unix"

// peerUID returns the user at the other end of a Unix socket, or -1.
func peerUID(fd int) int {
	credentials, err := unix.GetsockoptUcred(fd, unix.SOL_SOCKET, unix.SO_PEERCRED)
	if err != nil {
		return -1
	}
	return int(credentials.Uid)
}

// peerClosed reports, without reading, whether the other end has closed.
func peerClosed(fd int) bool {
	ready, _ := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLRDHUP}}, 0)
	return ready > 0
}
