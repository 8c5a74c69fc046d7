package httpapi

import (
	"cmp"
	"crypto/subtle"
	"net"
	"os"
	"strings"

	"github.com/valyala/fasthttp"

	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/internal/fault"
)

var errUnauthorized = fault.Unauthorized.New(
	"the token is missing or wrong; send it as \"Authorization: Bearer TOKEN\" or ?token=TOKEN (it is in the file token in the server's home folder)")

// admit checks that the caller may use the server.
func (x *exchange) admit() error {
	if conn, ok := x.http.Conn().(*net.UnixConn); ok {
		return admitPeer(conn)
	}
	if x.server.accepts(x.bearer()) || x.server.accepts(x.input.Query.Get("token")) {
		return nil
	}
	return errUnauthorized
}

func (x *exchange) bearer() string {
	scheme, token, _ := strings.Cut(string(x.http.Request.Header.Peek("Authorization")), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return token
}

func (s *Server) accepts(token string) bool {
	return token != "" && subtle.ConstantTimeCompare([]byte(token), []byte(s.config.Token)) == 1
}

func admitPeer(conn *net.UnixConn) error {
	raw, err := conn.SyscallConn()
	if err != nil {
		return err
	}
	uid := -1
	if err := raw.Control(func(fd uintptr) { uid = peerUID(int(fd)) }); err != nil {
		return err
	}
	if uid != os.Getuid() && uid != 0 {
		return fault.Unauthorized.New("this socket is for user %d alone; use the server's URL and token", os.Getuid())
	}
	return nil
}

// caller says how the request reached the server, through any proxy.
func (x *exchange) caller() msg.Caller {
	_, local := x.http.Conn().(*net.UnixConn)
	caller := msg.Caller{Local: local, Base: strings.TrimRight(x.server.config.PublicURL, "/")}
	if token := x.input.Query.Get("token"); x.server.accepts(token) {
		caller.Token = token
	}
	switch {
	case caller.Base != "":
	case x.fromNode():
		caller.Base = string(x.http.Request.Header.Peek(callerHeader))
	case local && x.server.tree.URL() != "":
		caller.Base = x.server.tree.URL()
	case x.http.IsTLS() || forwarded(x.http, "Proto") == "https" || forwarded(x.http, "Proto") == "wss":
		caller.Base = "https://" + hostPattern(hostOf(x.http))
	default:
		caller.Base = "http://" + hostPattern(hostOf(x.http))
	}
	return caller
}

// hostOf returns the host that the caller asked for.
func hostOf(ctx *fasthttp.RequestCtx) string {
	return cmp.Or(forwarded(ctx, "Host"), string(ctx.Request.Header.Host()))
}

// forwarded returns what the outermost proxy said in an X-Forwarded- header.
func forwarded(ctx *fasthttp.RequestCtx, name string) string {
	first, _, _ := strings.Cut(string(ctx.Request.Header.Peek("X-Forwarded-"+name)), ",")
	return strings.TrimSpace(first)
}

// allowCrossOrigin opens CORS, which is safe because no credential is ambient.
// It reports whether the request was a preflight, which it has then answered.
func allowCrossOrigin(ctx *fasthttp.RequestCtx) (preflight bool) {
	header := &ctx.Response.Header
	header.Set("Access-Control-Allow-Origin", "*")
	if !ctx.IsOptions() {
		header.Set("Access-Control-Expose-Headers", "*")
		return false
	}
	header.Set("Access-Control-Allow-Methods", "GET, POST, PUT, DELETE")
	header.Set("Access-Control-Allow-Headers", "Authorization, *")
	header.Set("Access-Control-Max-Age", "86400")
	ctx.SetStatusCode(fasthttp.StatusNoContent)
	return true
}
