package httpapi

import (
	"errors"
	"io"
	"net"
	"os"
	"sync"
	"time"

	"github.com/valyala/fasthttp"

	"github.com/troupe-project/troupe/internal/fault"
)

// body is a request's body, with a limit on its size and on each pause in it.
// An actor may still hold it after the request has ended, when reads fail.
type body struct {
	conn net.Conn
	// length is what the caller announced, or negative.
	length, limit int64

	mu       sync.Mutex
	stream   io.Reader
	read     int64
	finished bool
}

func newBody(ctx *fasthttp.RequestCtx) *body {
	stream, length := ctx.RequestBodyStream(), ctx.Request.Header.ContentLength()
	const chunked = -1
	return &body{conn: ctx.Conn(), length: int64(length), stream: stream, finished: stream == nil || (length <= 0 && length != chunked)}
}

func (b *body) Read(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case b.finished:
		return 0, io.EOF
	case b.stream == nil:
		return 0, fault.Cancelled.New("the request ended before its body was read")
	}
	_ = b.conn.SetReadDeadline(time.Now().Add(stallTimeout))
	n, err := b.stream.Read(p)
	if b.read += int64(n); errors.Is(err, io.EOF) && b.read < b.length {
		err = io.ErrUnexpectedEOF // fasthttp ends a body that is cut short as if it were whole.
	}
	switch {
	case b.read > b.limit:
		return 0, b.tooLarge()
	case errors.Is(err, os.ErrDeadlineExceeded):
		return n, errStalled
	case errors.Is(err, io.EOF):
		b.finished = true
		return n, io.EOF
	case err != nil:
		return n, fault.Validation.New("the body could not be read (%w); send it again", err)
	}
	return n, nil
}

func (b *body) tooLarge() error {
	return fault.TooLarge.New("the body is over the limit of %d bytes; send less at once", b.limit).With("limit", b.limit)
}

// detach takes the body back from whoever holds it, and reports whether all of it was read.
func (b *body) detach() (finished bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.stream = nil
	return b.finished
}

// lingerTimeout bounds how long a refused body is read and thrown away.
const lingerTimeout = 2 * time.Second

// closeAfterAnswer ends a connection whose request was not read to its end.
// Closing at once would reset it, and the caller would never see the answer.
func closeAfterAnswer(ctx *fasthttp.RequestCtx) {
	ctx.SetConnectionClose()
	ctx.HijackSetNoResponse(true)
	answer := ctx.Response.String()
	ctx.Hijack(func(conn net.Conn) {
		defer conn.Close()
		_ = conn.SetDeadline(time.Now().Add(lingerTimeout))
		_, _ = io.WriteString(conn, answer)
		_, _ = io.Copy(io.Discard, conn)
	})
}
