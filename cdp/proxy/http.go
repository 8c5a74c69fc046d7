package proxy

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"errors"
	"io"
	"net"
	"net/http"
	"slices"
)

// maxHead is above the 256 KiB that browsers allow themselves.
const maxHead = 1 << 20

// carryHTTP adds the credentials to each request. A refusal is looked for in a
// connection's first answer, which is where a wrong password shows.
func (f *Forwarder) carryHTTP(browser, server net.Conn) error {
	f.sendBeside(server, func() { _ = f.sendRequests(server, bufio.NewReader(browser)) })
	status := make([]byte, len("HTTP/1.1 407"))
	if _, err := io.ReadFull(server, status); err != nil {
		return nil
	}
	if bytes.HasSuffix(status, []byte(" 407")) {
		return f.upstream.refused()
	}
	_, _ = io.Copy(browser, io.MultiReader(bytes.NewReader(status), server))
	return nil
}

// sendRequests keeps the bytes of each head, since sites tell browsers from
// other clients by the order and case of headers.
func (f *Forwarder) sendRequests(server io.Writer, browser *bufio.Reader) error {
	for {
		head, err := readHead(browser)
		if err != nil {
			return err
		}
		request, err := http.ReadRequest(bufio.NewReader(bytes.NewReader(head)))
		if err != nil {
			return err
		}
		tunnel := request.Method == http.MethodConnect
		// A page can address this port as a site, but cannot write a proxy's request.
		if !tunnel && (!request.URL.IsAbs() || request.ContentLength < 0) {
			return errors.New("not a browser's request to a proxy")
		}
		if !f.rules.AllowsHost(request.URL.Hostname()) {
			return errors.New("not an allowed domain")
		}
		if _, err := server.Write(f.upstream.authorize(head)); err != nil {
			return err
		}
		if tunnel {
			_, err = io.Copy(server, browser)
			return err
		}
		if _, err := io.CopyN(server, browser, request.ContentLength); err != nil {
			return err
		}
	}
}

func readHead(browser *bufio.Reader) ([]byte, error) {
	var head []byte
	for !bytes.HasSuffix(head, []byte("\r\n\r\n")) {
		line, err := browser.ReadSlice('\n')
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return nil, err
		}
		if head = append(head, line...); len(head) > maxHead {
			return nil, errors.New("the request's head is too long")
		}
	}
	return head, nil
}

func (u upstream) authorize(head []byte) []byte {
	if !u.hasCredentials() {
		return head
	}
	credentials := base64.StdEncoding.EncodeToString([]byte(u.Username + ":" + u.Password))
	return slices.Concat(head[:len(head)-len("\r\n")], []byte("Proxy-Authorization: Basic "+credentials+"\r\n\r\n"))
}
