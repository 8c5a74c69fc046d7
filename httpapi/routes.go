package httpapi

import (
	"net/url"
	"slices"
	"strings"

	"github.com/fasthttp/router"
	"github.com/valyala/fasthttp"

	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/httpapi/api"
	"github.com/troupe-project/troupe/internal/fault"
)

// routes has a router for each kind of address, and one for requests without.
type routes map[msg.Kind]*router.Router

type operationKey struct{}

// operations are those whose service is running.
func (s *Server) operations() []*api.Operation {
	return slices.DeleteFunc(slices.Clone(api.Operations), func(op *api.Operation) bool {
		return !s.tree.Runs(op.Group.Service)
	})
}

func newRoutes(operations []*api.Operation) routes {
	all := routes{}
	for _, kind := range append([]msg.Kind{""}, kinds...) {
		all[kind] = router.New()
		for _, op := range operations {
			if answersAt(op, kind) {
				addRoutes(all[kind], op)
			}
		}
	}
	return all
}

// answersAt reports whether an operation is served at a kind of address. Without
// an address, parameters choose a browser or terminal.
func answersAt(op *api.Operation, kind msg.Kind) bool {
	own := op.Group.Kind
	return own == "" || own == kind || (kind == "" && (own == msg.BrowserKind || own == msg.TerminalKind))
}

func addRoutes(r *router.Router, op *api.Operation) {
	name := func(ctx *fasthttp.RequestCtx) { ctx.SetUserValue(operationKey{}, op) }
	for _, route := range op.Routes {
		method, path := api.SplitRoute(route)
		for _, prefix := range op.Group.Prefixes {
			r.Handle(method, prefix+path, name)
		}
	}
}

// find returns the operation for a request, and the parameters in its path.
func (r routes) find(ctx *fasthttp.RequestCtx, at address) (*api.Operation, map[string]string, error) {
	method, path := string(ctx.Method()), at.path
	if path != "/" {
		path = strings.TrimSuffix(path, "/")
	}
	name, _ := r[at.kind].Lookup(method, path, ctx)
	if name == nil {
		return nil, nil, r.explainMiss(ctx, at, path)
	}
	parameters := map[string]string{}
	ctx.VisitUserValues(func(key []byte, value any) {
		parameters[string(key)], _ = url.PathUnescape(value.(string))
	})
	name(ctx)
	return ctx.UserValue(operationKey{}).(*api.Operation), parameters, nil
}

func (r routes) explainMiss(ctx *fasthttp.RequestCtx, at address, path string) error {
	var allowed []string
	for _, method := range []string{"GET", "POST", "PUT", "DELETE"} {
		if handler, _ := r[at.kind].Lookup(method, path, ctx); handler != nil {
			allowed = append(allowed, method)
		}
	}
	if allowed != nil {
		ctx.Response.Header.Set("Allow", strings.Join(allowed, ", "))
		return fault.MethodNotAllowed.New("%s does not take %s; use %s", path, ctx.Method(), strings.Join(allowed, " or "))
	}
	if at.kind != "" {
		return fault.NotFound.New("%s has no route %s; /openapi.json lists the routes of each kind", at.kind.Label(at.id), path)
	}
	return fault.NotFound.New("there is no route %s; /openapi.json lists the routes", path)
}
