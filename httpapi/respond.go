package httpapi

import (
	"bufio"
	"encoding/json"
	"fmt"
	"mime"
	"net"
	"slices"
	"time"

	"github.com/valyala/fasthttp"

	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/httpapi/api"
	"github.com/troupe-project/troupe/internal/fault"
)

func (x *exchange) respond(answer any) error {
	x.http.Response.Header.Set("Cache-Control", "no-store")
	switch answer := answer.(type) {
	case msg.Content:
		writeContent(x.http, answer)
		return nil
	case msg.Events:
		x.writeEvents(answer)
		return nil
	case *msg.Evaluation:
		return writeEvaluation(x.http, *answer)
	default:
		return writeJSON(x.http, answer)
	}
}

// slowestReader is the least that a caller must take of an answer, in bytes a second.
const slowestReader = 16 << 10

func sendingTime(size int) time.Duration {
	return stallTimeout + time.Duration(size/slowestReader)*time.Second
}

// limitSending keeps a caller that never reads from holding its answer for ever.
// A stream of unknown length limits each of its own writes.
func limitSending(ctx *fasthttp.RequestCtx) {
	size := ctx.Response.Header.ContentLength()
	if !ctx.Response.IsBodyStream() {
		size = len(ctx.Response.Body())
	}
	if size >= 0 {
		_ = ctx.Conn().SetWriteDeadline(time.Now().Add(sendingTime(size)))
	}
}

func liftSendingLimit(conn net.Conn, state fasthttp.ConnState) {
	if state == fasthttp.StateIdle {
		_ = conn.SetWriteDeadline(time.Time{})
	}
}

func writeJSON(ctx *fasthttp.RequestCtx, value any) error {
	ctx.SetContentType("application/json")
	encoder := json.NewEncoder(ctx)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// writeEvaluation spares a result, which is checked already and can be huge, encoding/json's pass over each byte.
func writeEvaluation(ctx *fasthttp.RequestCtx, evaluation msg.Evaluation) error {
	result := evaluation.Result
	if len(result) == 0 {
		return writeJSON(ctx, evaluation)
	}
	const before, standIn = `{"result":`, "0"
	evaluation.Result = json.RawMessage(standIn)
	err := writeJSON(ctx, evaluation)
	if err == nil {
		ctx.Response.SetBodyRaw(slices.Concat([]byte(before), result, ctx.Response.Body()[len(before+standIn):]))
	}
	return err
}

func failureOf(f *fault.Fault) api.Failure {
	if f.Details == nil {
		return api.Failure{Error: f.Message, Code: f.Code.Name, Details: map[string]any{}}
	}
	return api.Failure{Error: f.Message, Code: f.Code.Name, Details: f.Details}
}

func writeFault(ctx *fasthttp.RequestCtx, f *fault.Fault) {
	ctx.ResetBody()
	ctx.SetStatusCode(f.Code.Status)
	if seconds, ok := f.Details[fault.RetryAfter]; ok {
		ctx.Response.Header.Set("Retry-After", fmt.Sprint(seconds))
	}
	if f.Code == fault.Unauthorized {
		ctx.Response.Header.Set("WWW-Authenticate", "Bearer")
	}
	_ = writeJSON(ctx, failureOf(f))
}

// writeContent sends bytes that a page or a program made. Opened in a browser,
// they run no script and load nothing.
func writeContent(ctx *fasthttp.RequestCtx, content msg.Content) {
	header := &ctx.Response.Header
	header.SetContentType(content.Type)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "no-referrer")
	header.Set("Content-Security-Policy", "sandbox; default-src 'none'; style-src 'unsafe-inline'")
	for name, value := range content.Headers {
		header.Set(name, value)
	}
	if content.Filename != "" {
		header.Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": content.Filename}))
	}
	if content.Reader != nil {
		ctx.SetBodyStream(content.Reader, int(content.Size))
	} else {
		ctx.Response.SetBodyRaw(content.Bytes)
	}
}

// writeEvents streams server-sent events. A failure is the last event, named "error".
func (x *exchange) writeEvents(events msg.Events) {
	x.http.SetContentType("text/event-stream")
	x.http.Response.Header.Set("X-Accel-Buffering", "no")
	x.http.Response.ImmediateHeaderFlush = true
	// The watch for a hang-up outlasts the response, so the connection is not used again.
	x.http.SetConnectionClose()
	conn := x.http.Conn()
	ctx, cancel := whileTenured(x.server.life, x.tenure)
	watchHangUp(conn, cancel)
	x.http.SetBodyStreamWriter(func(w *bufio.Writer) {
		defer cancel()
		emit := func(name string, data any) error {
			encoded, err := json.Marshal(data)
			if err != nil {
				return err
			}
			_ = conn.SetWriteDeadline(time.Now().Add(stallTimeout))
			_, _ = fmt.Fprintf(w, "event: %s\ndata: %s\n\n", name, encoded)
			return w.Flush()
		}
		if err := events(ctx, emit); err != nil && ctx.Err() == nil {
			_ = emit("error", failureOf(fault.From(err)))
		}
		_ = conn.SetWriteDeadline(time.Now().Add(stallTimeout))
	})
}
