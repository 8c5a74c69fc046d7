package httpapi

import (
	"crypto/tls"
	"net"
	"syscall"
	"time"
)

// watchDelay spares quick requests the cost of being watched.
const watchDelay = 10 * time.Millisecond

// watchHangUp calls onHangUp if the caller closes the connection, which fasthttp
// itself never notices. Nothing may read from conn until stop has returned.
func watchHangUp(conn net.Conn, onHangUp func()) (stop func()) {
	if secured, ok := conn.(*tls.Conn); ok {
		conn = secured.NetConn()
	}
	socket, ok := conn.(syscall.Conn)
	if !ok {
		return func() {}
	}
	_ = conn.SetReadDeadline(time.Time{})
	done := make(chan struct{})
	timer := time.AfterFunc(watchDelay, func() {
		defer close(done)
		raw, err := socket.SyscallConn()
		if err == nil && raw.Read(func(fd uintptr) bool { return peerClosed(int(fd)) }) == nil {
			onHangUp()
		}
	})
	return func() {
		if !timer.Stop() {
			_ = conn.SetReadDeadline(time.Unix(1, 0))
			<-done
			_ = conn.SetReadDeadline(time.Time{})
		}
	}
}
