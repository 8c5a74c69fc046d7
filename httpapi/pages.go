package httpapi

import (
	"bytes"
	"fmt"
	"hash/crc32"

	"github.com/valyala/fasthttp"

	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/httpapi/api"
	"github.com/troupe-project/troupe/httpapi/web"
	"github.com/troupe-project/troupe/internal/fault"
)

// pagePolicy lets pages run only our own scripts. Any site may frame them,
// since they can do nothing without being given a token.
const pagePolicy = "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; " +
	"frame-src http: https:; base-uri 'none'; form-action 'none'"

var pageServices = map[msg.Kind]msg.Service{msg.BrowserKind: msg.Browsers, msg.TerminalKind: msg.Terminals, msg.DisplayKind: msg.Displays}

func servePage(x *exchange) error {
	if !bytes.HasSuffix(x.http.URI().PathOriginal(), []byte("/")) {
		redirect(x, x.address.kind.Label(x.address.id)+"/")
		return nil
	}
	name := x.pageName()
	if service, needed := pageServices[msg.Kind(name)]; needed && !x.server.tree.Runs(service) {
		return fault.NotFound.New("this server runs no %s; see its --services flag", service)
	}
	return x.writePage(name)
}

func serveReference(x *exchange) error {
	if bytes.HasSuffix(x.http.URI().PathOriginal(), []byte("/")) {
		redirect(x, "../docs")
		return nil
	}
	return x.writePage("reference")
}

func (x *exchange) writePage(name string) error {
	page, complete, err := web.Page(name)
	if err != nil {
		return err
	}
	if !complete {
		x.http.SetStatusCode(fasthttp.StatusNotImplemented)
	}
	writePageFile(x.http, page)
	return nil
}

func (x *exchange) pageName() string {
	switch query := x.input.Query; {
	case x.address.kind != "":
		return string(x.address.kind)
	case query.Has("terminal_id"), query.Has("ephemeral"), query.Has("pid"):
		return string(msg.TerminalKind)
	case query.Has("browser_id"), query.Has("browser_port"):
		return string(msg.BrowserKind)
	default:
		return "dashboard"
	}
}

// redirect sends a request such as /terminal-3 on to where the page's relative
// links work. The location is relative, to keep a proxy's prefix.
func redirect(x *exchange, location string) {
	if query := x.http.URI().QueryString(); len(query) > 0 {
		location += "?" + string(query)
	}
	x.http.Response.Header.Set("Location", location)
	x.http.SetStatusCode(fasthttp.StatusTemporaryRedirect)
}

func servePageFile(x *exchange) error {
	name := x.request.(api.StaticFile)
	file, err := web.Static(name.Folder + "/" + name.File)
	if err == nil {
		writePageFile(x.http, file)
	}
	return err
}

func writePageFile(ctx *fasthttp.RequestCtx, file web.File) {
	header, version := &ctx.Response.Header, fmt.Sprintf(`W/"%x-%x"`, len(file.Bytes), crc32.ChecksumIEEE(file.Bytes))
	header.SetContentType(file.Type)
	header.Set("Content-Security-Policy", pagePolicy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "no-referrer")
	header.Set("Cache-Control", "no-cache")
	header.Set("Vary", "Accept-Encoding")
	header.Set("ETag", version)
	switch {
	case string(ctx.Request.Header.Peek("If-None-Match")) == version:
		ctx.SetStatusCode(fasthttp.StatusNotModified)
	case ctx.Request.Header.HasAcceptEncoding("gzip"):
		header.SetContentEncoding("gzip")
		ctx.Response.SetBodyRaw(fasthttp.AppendGzipBytes(nil, file.Bytes))
	default:
		ctx.Response.SetBodyRaw(file.Bytes)
	}
}
