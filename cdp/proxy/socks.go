package proxy

import (
	"bytes"
	"errors"
	"io"
	"net"
	"slices"
	"time"
)

// From RFC 1928 and RFC 1929.
const (
	socksVersion    = 5
	methodNone      = 0
	methodPassword  = 2
	passwordVersion = 1
	passwordOK      = 0
	addressIPv4     = 1
	addressIPv6     = 4
)

// carrySOCKS logs in to the server, and tells the browser that no login is needed.
func (f *Forwarder) carrySOCKS(browser, server net.Conn) error {
	if err := f.upstream.logIn(server); err != nil {
		return err
	}
	f.sendBeside(server, func() {
		if request, host, err := readRequest(browser); err == nil && f.rules.AllowsHost(host) {
			_, _ = io.Copy(server, io.MultiReader(bytes.NewReader(request), browser))
		}
	})
	_, _ = io.Copy(browser, server)
	return nil
}

// readRequest greets the browser, and returns its request as far as the host.
func readRequest(browser io.ReadWriter) (request []byte, host string, err error) {
	read := func(size int) []byte {
		part := make([]byte, size)
		if err == nil {
			_, err = io.ReadFull(browser, part)
		}
		request = append(request, part...)
		return part
	}
	hello := read(2)
	if hello[0] != socksVersion {
		return nil, "", errors.New("not SOCKS5")
	}
	read(int(hello[1]))
	_, _ = browser.Write([]byte{socksVersion, methodNone})

	request = nil
	switch read(4)[3] {
	case addressIPv4:
		host = net.IP(read(net.IPv4len)).String()
	case addressIPv6:
		host = net.IP(read(net.IPv6len)).String()
	default:
		host = string(read(int(read(1)[0])))
	}
	return request, host, err
}

func (u upstream) logIn(server net.Conn) error {
	_ = server.SetDeadline(time.Now().Add(handshakeTimeout))
	defer func() { _ = server.SetDeadline(time.Time{}) }()
	methods := []byte{methodNone}
	if u.hasCredentials() {
		methods = append(methods, methodPassword)
	}
	choice, err := ask(server, []byte{socksVersion}, counted(methods))
	switch {
	case err != nil:
		return u.unusable(err)
	case choice[0] != socksVersion:
		return u.unusable(errors.New("it does not speak SOCKS5"))
	case choice[1] == methodNone:
		return nil
	case !slices.Contains(methods, choice[1]):
		return u.refused()
	}
	// Some servers refuse by hanging up.
	verdict, err := ask(server, []byte{passwordVersion}, counted([]byte(u.Username)), counted([]byte(u.Password)))
	switch {
	case errors.Is(err, io.EOF) || (err == nil && verdict[1] != passwordOK):
		return u.refused()
	case err != nil:
		return u.unusable(err)
	}
	return nil
}

func counted(value []byte) []byte { return append([]byte{byte(len(value))}, value...) }

func ask(server io.ReadWriter, parts ...[]byte) (answer [2]byte, err error) {
	if _, err = server.Write(slices.Concat(parts...)); err == nil {
		_, err = io.ReadFull(server, answer[:])
	}
	return answer, err
}
