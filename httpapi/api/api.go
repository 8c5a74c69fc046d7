// Package api declares every operation once. The router, validation, the OpenAPI
// document and the Go client all come from these declarations.
package api

import (
	"cmp"
	"reflect"
	"strings"
	"time"

	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/internal/params"
)

// Group is where operations live and who serves them.
type Group struct {
	Name string
	// Prefixes are the paths that the group's routes answer under; the first is the documented one.
	Prefixes []string
	// Kind is the kind of address that the operations take. Without one they are
	// server-wide, and answer at every address.
	Kind    msg.Kind
	Service msg.Service
	Scope   Scope
}

var browserPrefixes = []string{"/api/v1/browser", ""}

// The groups.
var (
	serverGroup   = Group{Name: "server", Prefixes: []string{""}, Service: msg.Server, Scope: ThisNode}
	browserGroup  = Group{Name: "browser", Prefixes: browserPrefixes, Kind: msg.BrowserKind, Service: msg.Browsers}
	terminalGroup = Group{Name: "terminal", Prefixes: []string{"/api/v1/terminal"}, Kind: msg.TerminalKind, Service: msg.Terminals}
)

// Operation is one thing that the API does. Unless the edge has a handler of its
// own for it, its request is sent to its group's service, and the answer returned.
type Operation struct {
	Name    string
	Summary string
	// Routes are like "GET /browse". The Go client uses the first.
	Routes []string
	// Open operations need no token.
	Open bool
	// Untimed operations set their own deadline, in place of the server's request timeout.
	Untimed bool
	// Socket operations upgrade to a WebSocket.
	Socket bool
	// MaxBody replaces the limit on a body's size.
	MaxBody int64
	// Produces lists the media types of a msg.Content answer.
	Produces []string
	// Scope says which node of a cluster answers. Giving Merge makes it AllNodes.
	Scope Scope
	Merge Merge

	Group   Group
	Request reflect.Type
	Answer  reflect.Type
}

// Op is an Operation whose types the compiler knows.
type Op[Request, Answer any] struct{ *Operation }

// Limits on a request's body.
const (
	MaxJSONBody = 16 << 20
	MaxTransfer = 2 << 30
	// maxOpenBody bounds what a caller without the token can make the server hold.
	maxOpenBody = 16 << 10
)

// A caller may set its request's deadline with TimeoutHeader, in milliseconds, up to MaxTimeout.
const (
	TimeoutHeader = "Troupe-Timeout-Ms"
	MaxTimeout    = 24 * time.Hour
)

// Operations lists every operation.
var Operations []*Operation

func declare[Request, Answer any](group Group, operation Operation) Op[Request, Answer] {
	operation.Group = group
	switch {
	case operation.Merge != nil:
		operation.Scope = AllNodes
	case group.Kind != "":
		operation.Scope = cmp.Or(operation.Scope, Owner)
	default:
		operation.Scope = cmp.Or(operation.Scope, group.Scope)
	}
	operation.Request = reflect.TypeFor[Request]()
	operation.Answer = reflect.TypeFor[Answer]()
	Operations = append(Operations, &operation)
	return Op[Request, Answer]{&operation}
}

// SplitRoute returns the method and the path of a route.
func SplitRoute(route string) (method, path string) {
	method, path, _ = strings.Cut(route, " ")
	return method, path
}

// BodyLimit is the most bytes that the operation's body may have.
func (o *Operation) BodyLimit() int64 {
	switch {
	case o.MaxBody > 0:
		return o.MaxBody
	case o.Open:
		return maxOpenBody
	case o.Streams():
		return MaxTransfer
	default:
		return MaxJSONBody
	}
}

// Streams reports whether the request takes its body as it arrives.
func (o *Operation) Streams() bool { return params.Streams(o.Request) }

// Input is the parts of an HTTP request that hold parameters.
type Input = params.Input

// Bind makes the operation's request from input, and checks it.
func (o *Operation) Bind(input Input) (any, error) { return params.Bind(o.Request, input) }

// RequestSchema describes all of the operation's parameters as one object.
func (o *Operation) RequestSchema() Object { return params.RequestSchema(o.Request) }

// Failure is the body of every error.
type Failure struct {
	Error   string         `json:"error" doc:"The cause, and the next step."`
	Code    string         `json:"code"`
	Details map[string]any `json:"details"`
}
