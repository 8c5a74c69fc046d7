package agent

import (
	"context"
	"embed"

	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/cdp/pagescript"
	"github.com/troupe-project/troupe/internal/fault"
)

//go:embed page/*.js
var scripts embed.FS

var library = pagescript.Library("agent", scripts, "page/*.js")

func callOf(function string, argument any) driver.Call {
	return driver.Call{Library: library(), Function: function, Argument: argument}
}

// object is a call's argument.
type object = map[string]any

// reply is what any answer from the page may hold.
type reply struct {
	// Obstacle is why the page is not ready yet.
	Obstacle string
	// Refusal is a failure that waiting will not cure.
	Refusal *struct {
		Kind, Message string
		Details       map[string]any
	}
}

func (r reply) err() error {
	if r.Refusal == nil {
		return nil
	}
	switch message := r.Refusal.Message; r.Refusal.Kind {
	case "stale":
		return stale(message)
	case "ambiguous":
		failure := fault.AmbiguousTarget.New("%s; make it narrower, pick a candidate with nth, or use a ref", message)
		failure.Details = r.Refusal.Details
		return failure
	case "unsuitable":
		return fault.UnsuitableTarget.New("%s", message)
	default:
		return fault.Validation.New("%s", message)
	}
}

// ask calls a function of the library whose answer embeds reply.
func ask[T interface{ err() error }](ctx context.Context, frame driver.Frame, function string, argument any) (T, error) {
	var answer T
	if err := frame.Call(ctx, callOf(function, argument), &answer); err != nil {
		return answer, err
	}
	return answer, answer.err()
}

// documentLost reports whether a call failed because its document or frame went away.
func documentLost(err error) bool { return fault.PageNavigated.Is(err) || fault.NotFound.Is(err) }
