package httpapi

import (
	"cmp"
	"context"
	"strings"

	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/httpapi/api"
	"github.com/troupe-project/troupe/internal/fault"
)

const shareEnded = "the share has ended"

// guestRule is how a share may use an operation, on its own target alone.
type guestRule struct {
	// writes keeps the operation from a read-only share.
	writes bool
	// confine returns what is left of a request. Without it, the request goes as it is.
	confine func(request any, readonly bool) any
}

// guestRules has all that a share may do: what the page of its target needs.
var guestRules = map[*api.Operation]guestRule{
	api.LiveSocket.Operation: {confine: func(request any, readonly bool) any {
		return msg.WatchBrowser{Readonly: readonly || request.(msg.WatchBrowser).Readonly}
	}},

	api.TerminalSocket.Operation: {confine: func(request any, readonly bool) any {
		return msg.WatchTerminal{Readonly: readonly || request.(msg.WatchTerminal).Readonly}
	}},
	api.BeginDrop.Operation:   {writes: true},
	api.UploadSlice.Operation: {writes: true},
	api.CommitDrop.Operation:  {writes: true},

	api.StartDisplay.Operation: {confine: func(any, bool) any { return msg.ViewDisplay{Start: new(false)} }},
	api.DisplaySocket.Operation: {confine: func(request any, readonly bool) any {
		return msg.WatchDisplay{ViewDisplay: msg.ViewDisplay{Start: new(false)}, Readonly: readonly || request.(msg.WatchDisplay).Readonly}
	}},
}

// admitOwnerOrGuest is admit, but also lets in a share that may use the
// operation. The request of such a guest must then be confined.
func (x *exchange) admitOwnerOrGuest() (err error) {
	refusal := x.admit()
	if token := cmp.Or(x.bearer(), x.input.Query.Get("token")); refusal != nil && strings.HasPrefix(token, msg.SharePrefix) {
		x.grant, err = x.server.grantFor(token, x.op)
		return err
	}
	return refusal
}

// confine limits a guest's request to what its share allows.
func (x *exchange) confine() (err error) {
	if x.grant != nil {
		x.request, err = confine(x.grant, x.op, x.id, x.request)
	}
	return err
}

// admitTerminalGuest does both steps, for a token that came in a socket's first message.
func (s *Server) admitTerminalGuest(token string, id int, request msg.WatchTerminal) (*msg.Grant, msg.WatchTerminal, error) {
	grant, err := s.grantFor(token, api.TerminalSocket.Operation)
	if err != nil {
		return nil, request, err
	}
	confined, err := confine(grant, api.TerminalSocket.Operation, id, request)
	request, _ = confined.(msg.WatchTerminal)
	return grant, request, err
}

// grantFor returns a token's share, if that may use the operation. op is nil for an unknown route.
func (s *Server) grantFor(token string, op *api.Operation) (*msg.Grant, error) {
	ctx, cancel := context.WithTimeout(s.life, s.config.RequestTimeout)
	defer cancel()
	answer, err := s.tree.Ask(ctx, msg.Shares, 0, msg.CheckShare{Token: token})
	grant, _ := answer.(*msg.Grant)
	if grant == nil {
		return nil, cmp.Or[error](err, errUnauthorized)
	}
	if rule, listed := guestRules[op]; !listed || (rule.writes && grant.Readonly) {
		return nil, beyond(grant)
	}
	return grant, nil
}

func confine(grant *msg.Grant, op *api.Operation, id int, request any) (any, error) {
	if op.Group.Kind.Label(id) != grant.Target {
		return nil, beyond(grant)
	}
	if rule := guestRules[op]; rule.confine != nil {
		request = rule.confine(request, grant.Readonly)
	}
	return request, nil
}

func beyond(grant *msg.Grant) error {
	return fault.Forbidden.New("this token is a share, which opens the page of %s and nothing else; use the server's token", grant.Target)
}

// cancelWithShare calls cancel when the share ends, if there is one.
func cancelWithShare(grant *msg.Grant, cancel func()) (stop func() bool) {
	if grant == nil {
		return func() bool { return false }
	}
	if grant.Lasts.Err() != nil {
		cancel()
	}
	return context.AfterFunc(grant.Lasts, cancel)
}
