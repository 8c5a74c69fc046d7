package relay

import (
	"errors"

	"github.com/troupe-project/troupe/cdp/wire"
	"github.com/troupe-project/troupe/internal/fault"
)

// Ending is why a client's connection ended, as its close frame tells it.
type Ending struct {
	Code   int
	Reason string
}

// WebSocket close codes.
const (
	CodeNormal    = 1000
	CodeGoingAway = 1001
	CodeTooLarge  = 1009
	CodeFailure   = 1011
)

// The endings that are not the instance's doing.
var (
	Normal   = Ending{Code: CodeNormal}
	TooLarge = Ending{CodeTooLarge, wire.ErrTooLarge.Error()}

	browserExited = Ending{CodeFailure, "browser exited"}
	browserBehind = Ending{CodeFailure, "chrome backpressure"}
	clientBehind  = Ending{CodeFailure, "client backpressure"}
)

func explain(err error) error {
	if errors.Is(err, wire.ErrClosed) || errors.Is(err, wire.ErrDetached) || errors.Is(err, wire.ErrBacklog) {
		return fault.BrowserDisconnected.New("the browser went away (%w); try again", err)
	}
	return err
}

func explainTarget(err error, targetID string) error {
	if refusal, ok := errors.AsType[*wire.Error](err); ok && refusal.Code == wire.CodeInvalidParams {
		return fault.NotFound.New("there is no target %q; /json/list has the open ones", targetID)
	}
	return explain(err)
}
