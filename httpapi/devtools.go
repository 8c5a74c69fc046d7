package httpapi

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"net/url"
	"slices"
	"strings"

	"github.com/valyala/fasthttp"

	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/internal/fault"
)

// frontEndKey admits its bearer to the DevTools front end's files and nothing
// else. It goes in their path, since relative URLs drop a query.
func (s *Server) frontEndKey() string {
	mac := hmac.New(sha256.New, []byte(s.config.Token))
	mac.Write([]byte("devtools front end"))
	return hex.EncodeToString(mac.Sum(nil)[:16])
}

// serveDevTools redirects to the front end. It takes only the target's id from
// the link, so that the token is never sent to a host that the link names.
func serveDevTools(x *exchange) error {
	request := x.request.(msg.OpenDevTools)
	answer, err := x.ask(msg.ListCDPTargets{AutoStart: request.AutoStart})
	if err != nil {
		return err
	}
	wanted, _, _ := strings.Cut(cmp.Or(request.WS, request.WSS), "?")
	targets := answer.([]msg.CDPTarget)
	at := slices.IndexFunc(targets, func(t msg.CDPTarget) bool { return wanted == "" || strings.HasSuffix(wanted, "/"+t.ID) })
	if at < 0 {
		return fault.NotFound.New("that page is not open; /json/list has a link for each that is")
	}
	link, err := url.Parse(targets[at].DevToolsFrontendURL)
	if err != nil {
		return err
	}
	query := link.Query()
	query.Del("token")
	link.Path = strings.TrimSuffix(link.Path, "devtools/inspector.html") + "frontend/" + x.server.frontEndKey() + "/inspector.html"
	link.RawQuery = query.Encode()
	x.http.Response.Header.Set("Location", link.String())
	x.http.Response.Header.Set("Cache-Control", "no-store")
	x.http.SetStatusCode(fasthttp.StatusFound)
	return nil
}

func serveDevToolsFile(x *exchange) error {
	request := x.request.(msg.GetDevToolsFile)
	if !hmac.Equal([]byte(request.Key), []byte(x.server.frontEndKey())) {
		return errUnauthorized
	}
	answer, err := x.ask(request)
	if err != nil {
		return err
	}
	file, header := answer.(msg.Content), &x.http.Response.Header
	header.SetContentType(cmp.Or(file.Type, "application/octet-stream"))
	header.Set("Referrer-Policy", "no-referrer")
	x.http.Response.SetBodyRaw(file.Bytes)
	return nil
}
