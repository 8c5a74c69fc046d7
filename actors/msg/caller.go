package msg

import (
	"context"
	"net/url"
	"strconv"
	"strings"
)

// Kind is what an address such as browser-2 names.
type Kind string

// The kinds of address.
const (
	BrowserKind  Kind = "browser"
	CDPKind      Kind = "cdp"
	TerminalKind Kind = "terminal"
	DisplayKind  Kind = "display"
)

// Label returns the address of number id, such as "browser-2".
func (k Kind) Label(id int) string { return string(k) + "-" + strconv.Itoa(id) }

// Caller is how a request reached the server, so that URLs in its answer work
// for whoever sent it.
type Caller struct {
	// Local is true over the Unix socket.
	Local bool
	// Base is the server's URL, without a final slash. If the caller addressed by
	// host name, it has LabelSlot in place of the address.
	Base string
	// Token is set only if it came in the URL.
	Token string
}

// LabelSlot marks where an address goes in Caller.Base.
const LabelSlot = "{}"

// URL returns the HTTP URL of a path, which may have a query, at an address.
func (c Caller) URL(kind Kind, id int, path string) string {
	base := c.Base
	if !strings.Contains(base, LabelSlot) {
		base += "/" + LabelSlot
	}
	link := strings.Replace(base, LabelSlot, kind.Label(id), 1) + path
	switch {
	case c.Token == "":
		return link
	case strings.Contains(path, "?"):
		return link + "&token=" + url.QueryEscape(c.Token)
	default:
		return link + "?token=" + url.QueryEscape(c.Token)
	}
}

// SocketURL is URL for a WebSocket.
func (c Caller) SocketURL(kind Kind, id int, path string) string {
	return "ws" + strings.TrimPrefix(c.URL(kind, id, path), "http")
}

type callerKey struct{}

// WithCaller returns a context that carries the caller.
func WithCaller(ctx context.Context, caller Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, caller)
}

// CallerOf returns the caller that ctx carries.
func CallerOf(ctx context.Context) Caller {
	caller, _ := ctx.Value(callerKey{}).(Caller)
	return caller
}
