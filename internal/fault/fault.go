// Package fault holds the one error type that reaches callers. Every kind of
// failure is a Code, declared once beside its HTTP status.
package fault

import (
	"context"
	"errors"
	"fmt"
	"maps"
)

// Code is a kind of failure.
type Code struct {
	Name   string
	Status int
}

// Fault is a failure as a caller sees it. Message names the cause and the next
// step, and never holds a secret.
type Fault struct {
	Code    Code
	Message string
	Details map[string]any
	cause   error
}

// New returns a fault of this kind. An error given for %w stays its cause.
func (c Code) New(format string, args ...any) *Fault {
	formatted := fmt.Errorf(format, args...)
	return &Fault{Code: c, Message: formatted.Error(), cause: errors.Unwrap(formatted)}
}

// Is reports whether err is a fault of this kind.
func (c Code) Is(err error) bool {
	f, ok := errors.AsType[*Fault](err)
	return ok && f.Code.Name == c.Name
}

// Invalid reports a bad value of the named parameter. The message goes on from
// the name: Invalid("quality", "must be 0 to 100").
func Invalid(parameter, format string, args ...any) *Fault {
	return Validation.New("%s %s", parameter, fmt.Sprintf(format, args...)).With("parameter", parameter)
}

// Missing reports that a required parameter was not given.
func Missing(parameter string) *Fault {
	return Validation.New("Missing required parameter: %s", parameter).With("parameter", parameter)
}

// From returns err as a fault. An error of no known kind is Internal.
func From(err error) *Fault {
	if f, ok := errors.AsType[*Fault](err); ok {
		return f
	}
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return Timeout.New("the request ran out of time; try again, or allow it more").because(err)
	case errors.Is(err, context.Canceled):
		return Cancelled.New("the request was cancelled before it finished").because(err)
	default:
		return Internal.New("%w", err)
	}
}

// With returns a copy that has one more detail.
func (f *Fault) With(key string, value any) *Fault {
	detailed := *f
	detailed.Details = map[string]any{}
	maps.Copy(detailed.Details, f.Details)
	detailed.Details[key] = value
	return &detailed
}

func (f *Fault) because(cause error) *Fault {
	f.cause = cause
	return f
}

func (f *Fault) Error() string { return f.Message }

func (f *Fault) Unwrap() error { return f.cause }
