package httpapi

import (
	"context"
	"io"
	"log/slog"
	"net/url"
	"time"

	"github.com/valyala/fasthttp"

	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/httpapi/api"
	"github.com/troupe-project/troupe/internal/fault"
)

// exchange is one request on its way through the edge. Nothing in http may be
// kept once the handler has returned.
type exchange struct {
	server  *Server
	http    *fasthttp.RequestCtx
	body    *body
	address address
	op      *api.Operation
	input   api.Input
	// id and request are what the actor is sent.
	id      int
	request any
	// grant is nil unless the caller came by a share.
	grant *msg.Grant
	// tenure, in a cluster, ends when this node may no longer serve.
	tenure context.Context
}

// ownHandlers serve the operations that are more than one message and its
// answer. The request is admitted and checked by then.
var ownHandlers = map[*api.Operation]func(*exchange) error{
	api.Health.Operation:      serveHealth,
	api.MCP.Operation:         serveMCP,
	api.RunCommand.Operation:  serveCommand,
	api.Ready.Operation:       serveReady,
	api.Prometheus.Operation:  servePrometheus,
	api.OpenAPIJSON.Operation: serveOpenAPIJSON,
	api.OpenAPIYAML.Operation: serveOpenAPIYAML,
	api.Page.Operation:        servePage,
	api.Reference.Operation:   serveReference,
	api.PageFile.Operation:    servePageFile,

	api.GetCluster.Operation: serveCluster,
	api.DrainNode.Operation:  serveCluster,
	api.Vouch.Operation:      serveCluster,

	api.TerminalSocket.Operation: serveTerminalSocket,
	api.LiveSocket.Operation:     serveLiveSocket,
	api.DisplaySocket.Operation:  serveDisplaySocket,

	api.ConnectThrowaway.Operation: serveThrowawaySocket,
	api.ConnectBrowser.Operation:   serveBrowserSocket,
	api.ConnectCDPTarget.Operation: serveTargetSocket,
	api.OpenCDPTarget.Operation:    serveNewTarget,
	api.OpenDevTools.Operation:     serveDevTools,
	api.GetDevToolsFile.Operation:  serveDevToolsFile,
}

func (s *Server) handle(ctx *fasthttp.RequestCtx) {
	x := &exchange{server: s, http: ctx, body: newBody(ctx)}
	err := x.serve()
	if err != nil {
		writeFault(ctx, fault.From(err))
	}
	x.log(err)
	x.measure()
	limitSending(ctx)
	if !x.body.detach() && !ctx.Hijacked() {
		closeAfterAnswer(ctx)
	}
}

func (x *exchange) serve() (err error) {
	defer func() {
		if reason := recover(); reason != nil {
			err = fault.Panicked(reason)
		}
	}()
	if allowCrossOrigin(x.http) {
		return nil
	}
	// Without the token, a caller learns nothing of the routes.
	err = x.route()
	if forwarded, err := x.routeStranger(); forwarded || err != nil {
		return err
	}
	if err != nil || !x.op.Open {
		if refusal := x.admitOwnerOrGuest(); refusal != nil {
			return refusal
		}
	}
	if err != nil {
		return err
	}
	if err := x.bind(); err != nil {
		return err
	}
	if err := x.confine(); err != nil {
		return err
	}
	return x.serveInCluster()
}

func (x *exchange) serveHere() error {
	if handler := ownHandlers[x.op]; handler != nil {
		return handler(x)
	}
	answer, err := x.ask(x.request)
	if err != nil {
		return err
	}
	return x.respond(answer)
}

func (x *exchange) route() (err error) {
	x.input.Query = url.Values{}
	for key, value := range x.http.QueryArgs().All() {
		x.input.Query.Add(string(key), string(value))
	}
	if x.address, err = parseAddress(hostOf(x.http), string(x.http.URI().PathOriginal())); err != nil {
		return err
	}
	if err := x.resolveCDPPath(); err != nil {
		return err
	}
	x.op, x.input.Path, err = x.server.routes.find(x.http, x.address)
	return err
}

func (x *exchange) bind() (err error) {
	x.body.limit = x.op.BodyLimit()
	switch {
	case x.body.length > x.body.limit:
		return x.body.tooLarge()
	case x.op.Streams():
		x.input.Stream = x.body
	case !x.body.finished:
		if x.input.Body, err = io.ReadAll(x.body); err != nil {
			return err
		}
	}
	x.pairByAddress()
	if x.request, err = x.op.Bind(x.input); err != nil {
		return err
	}
	x.id, err = x.address.selected(x.op, x.input)
	return err
}

// ask sends a request to the operation's service. It is cancelled when the
// caller hangs up.
func (x *exchange) ask(request any) (any, error) {
	leave, err := x.server.drain.enter(x.op.Group.Service)
	if err != nil {
		return nil, err
	}
	defer leave()
	ctx, cancel := whileTenured(msg.WithCaller(x.server.life, x.caller()), x.tenure)
	defer cancel()
	defer cancelWithShare(x.grant, cancel)()
	if !x.op.Streams() {
		defer watchHangUp(x.http.Conn(), cancel)()
	}
	if !x.op.Untimed && !x.op.Streams() {
		timeout, err := x.timeout()
		if err != nil {
			return nil, err
		}
		ctx, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	id, release, err := x.server.occupy(ctx, x.op, x.id, x.request)
	if err != nil {
		return nil, err
	}
	defer release()
	answer, err := x.server.tree.Ask(ctx, x.op.Group.Service, id, request)
	if err != nil && x.fenced() {
		return nil, errFencedMeanwhile
	}
	if err != nil && x.server.life.Err() != nil && fault.Cancelled.Is(fault.From(err)) {
		return nil, fault.ErrShuttingDown
	}
	return answer, err
}

// log names the operation rather than the URL, which can hold secrets.
func (x *exchange) log(err error) {
	level, status := slog.LevelDebug, x.http.Response.StatusCode()
	if status >= fasthttp.StatusInternalServerError {
		level = slog.LevelWarn
	}
	if x.op == nil || !slog.Default().Enabled(x.server.life, level) {
		return
	}
	attributes := []any{"op", x.op.Name, "id", x.id, "status", status, "took", time.Since(x.http.Time())}
	if err != nil {
		attributes = append(attributes, "code", fault.From(err).Code.Name)
	}
	if status == fasthttp.StatusInternalServerError {
		attributes = append(attributes, "error", err)
	}
	slog.Log(x.server.life, level, "request", attributes...)
}
