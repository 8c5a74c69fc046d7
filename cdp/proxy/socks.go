package proxy

import (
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
)

// carrySOCKS logs in to the server, and tells the browser that no login is needed.
func (f *Forwarder) carrySOCKS(browser, server net.Conn) error {
	if err := f.upstream.logIn(server); err != nil {
		return err
	}
	f.sendBeside(server, func() {
		if greet(browser) {
			_, _ = io.Copy(server, browser)
		}
	})
	_, _ = io.Copy(browser, server)
	return nil
}

func greet(browser io.ReadWriter) (ok bool) {
	var hello [2]byte
	if _, err := io.ReadFull(browser, hello[:]); err != nil || hello[0] != socksVersion {
		return false
	}
	if _, err := io.CopyN(io.Discard, browser, int64(hello[1])); err != nil {
		return false
	}
	_, err := browser.Write([]byte{socksVersion, methodNone})
	return err == nil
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
	verdict, err := ask(server, []byte{passwordVersion}, counted([]byte(u.username)), counted([]byte(u.password)))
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
