package httpapi

import (
	"strconv"
	"time"

	"github.com/troupe-project/troupe/httpapi/api"
	"github.com/troupe-project/troupe/internal/fault"
)

// timeout is how long the request may take: what its caller asks for, or the server's default.
func (x *exchange) timeout() (time.Duration, error) {
	asked := x.http.Request.Header.Peek(api.TimeoutHeader)
	if len(asked) == 0 {
		return x.server.config.RequestTimeout, nil
	}
	ms, err := strconv.ParseInt(string(asked), 10, 64)
	if err != nil || ms < 1 || ms > api.MaxTimeout.Milliseconds() {
		return 0, fault.Invalid(api.TimeoutHeader, "must be 1 to %d milliseconds", api.MaxTimeout.Milliseconds())
	}
	return time.Duration(ms) * time.Millisecond, nil
}
