// Package proxy lets a browser use a proxy that wants a password. The browser
// talks to a forwarder on loopback, in the proxy's own protocol, and the
// forwarder adds the credentials and otherwise passes bytes as they are. It
// serves only processes of the user who started it.
package proxy

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/troupe-project/troupe/cdp/rules"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/web"
)

const handshakeTimeout = 20 * time.Second

// Forwarder stands between one browser session and its proxy.
type Forwarder struct {
	// SOCKS is true if the browser must speak SOCKS5 to it, rather than HTTP.
	SOCKS bool
	// Address is where it listens.
	Address *net.TCPAddr
	// Bypass lists the hosts that the browser is to reach directly.
	Bypass []string

	upstream upstream
	rules    *rules.Matcher
	stop     context.CancelFunc
	running  sync.WaitGroup
	failure  atomic.Pointer[failure]
}

type failure struct {
	at  time.Time
	err error
}

// Start returns a forwarder that runs until Close. Without a proxy in the
// settings it is nil, on which Close and FailureSince still work. Given any
// allowDomains, it connects to nothing else, which also holds for WebSockets.
func Start(settings web.Proxy, allowDomains ...string) (*Forwarder, error) {
	if settings == (web.Proxy{}) {
		return nil, nil
	}
	server, err := settings.Parse()
	if err != nil {
		return nil, err
	}
	allowed := rules.New(web.RequestRules{AllowDomains: allowDomains})
	bypass, err := parseBypass(settings.Bypass, allowed)
	if err != nil {
		return nil, err
	}
	listener, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	f := &Forwarder{
		SOCKS:    server.IsSOCKS(),
		Address:  listener.Addr().(*net.TCPAddr),
		Bypass:   bypass,
		upstream: upstream(server),
		rules:    allowed,
	}
	f.stop = func() {
		stop()
		listener.Close()
	}
	f.running.Go(func() { f.accept(ctx, listener) })
	return f, nil
}

// parseBypass refuses a host that is not allowed, which WebSockets would reach past the forwarder.
func parseBypass(list string, allowed *rules.Matcher) ([]string, error) {
	entries := strings.FieldsFunc(list, func(r rune) bool { return strings.ContainsRune(",; \t\r\n", r) })
	for _, entry := range entries {
		if host, _, _ := net.SplitHostPort(entry); !allowed.AllowsHost(cmp.Or(host, entry)) {
			return nil, fault.Invalid("proxyBypass", "has %q, which is outside allowDomains; leave it out, or allow it", entry)
		}
	}
	return entries, nil
}

// Close ends the forwarder and its connections.
func (f *Forwarder) Close() {
	if f != nil {
		f.stop()
		f.running.Wait()
	}
}

// FailureSince explains a failed navigation that began at the given time: it is
// a ProxyAuth or Navigation fault if the proxy has failed since, else nil. The
// browser itself sees only a closed connection.
func (f *Forwarder) FailureSince(began time.Time) error {
	if f == nil {
		return nil
	}
	if last := f.failure.Load(); last != nil && !last.at.Before(began) {
		return last.err
	}
	return nil
}

func (f *Forwarder) accept(ctx context.Context, listener net.Listener) {
	for {
		browser, err := listener.Accept()
		switch {
		case errors.Is(err, net.ErrClosed):
			return
		case err != nil: // out of descriptors
			time.Sleep(100 * time.Millisecond)
		default:
			f.running.Go(func() { f.serve(ctx, browser) })
		}
	}
}

func (f *Forwarder) serve(ctx context.Context, browser net.Conn) {
	defer closeWith(ctx, browser)()
	if !isOwnUser(ctx, browser) {
		slog.Debug("the proxy forwarder refused a connection that is not this user's", "from", browser.RemoteAddr())
		return
	}
	if err := f.connect(ctx, browser); err != nil {
		f.failure.Store(&failure{time.Now(), err})
	}
}

// connect carries one connection. Its error is the proxy's fault, and is
// returned while the browser's side is still open.
func (f *Forwarder) connect(ctx context.Context, browser net.Conn) error {
	server, err := f.upstream.dial(ctx)
	if err != nil {
		return f.upstream.unusable(err)
	}
	defer closeWith(ctx, server)()
	if f.SOCKS {
		return f.carrySOCKS(browser, server)
	}
	return f.carryHTTP(browser, server)
}

// closeWith closes conn when ctx ends or the returned function is called.
func closeWith(ctx context.Context, conn net.Conn) func() {
	stop := context.AfterFunc(ctx, func() { conn.Close() })
	return func() {
		stop()
		conn.Close()
	}
}

// sendBeside runs the browser's direction. Browsers do not half-close, so its
// end is the end of both.
func (f *Forwarder) sendBeside(server io.Closer, send func()) {
	f.running.Go(func() {
		send()
		server.Close()
	})
}
