package main

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"os"
	"syscall"
)

// listen opens the TCP port, unless there is to be none, and the Unix socket.
// It also returns the port's URL.
func listen(s settings) (listeners []net.Listener, url string, err error) {
	if s.listen != "none" {
		port, portURL, err := listenTCP(s)
		if err != nil {
			return nil, "", err
		}
		listeners, url = append(listeners, port), portURL
	}
	// The home folder is claimed, so a socket in it is a dead server's.
	path := s.actors.Home.Socket()
	_ = os.Remove(path)
	socket, err := net.Listen("unix", path)
	if errors.Is(err, syscall.EINVAL) {
		return nil, "", fmt.Errorf("%s is too long for a Unix socket; set TROUPE_HOME to a shorter path", path)
	}
	return append(listeners, socket), url, err
}

func listenTCP(s settings) (net.Listener, string, error) {
	listener, err := net.Listen("tcp", s.listen)
	if errors.Is(err, syscall.EADDRINUSE) {
		return nil, "", fmt.Errorf("%s is in use by another program; end that, or choose another port with --listen", s.listen)
	}
	if err != nil {
		return nil, "", fmt.Errorf("%w; --listen takes an address like 127.0.0.1:7700", err)
	}
	address := *listener.Addr().(*net.TCPAddr)
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	if s.tlsCert == "" {
		return listener, "http://" + address.String(), nil
	}
	certificate, err := tls.LoadX509KeyPair(s.tlsCert, s.tlsKey)
	if err != nil {
		return nil, "", fmt.Errorf("%w; --tls-cert and --tls-key take PEM files", err)
	}
	return tls.NewListener(listener, &tls.Config{Certificates: []tls.Certificate{certificate}}), "https://" + address.String(), nil
}
