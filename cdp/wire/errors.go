package wire

import (
	"errors"
	"fmt"
)

// Reasons why a command gets no answer from the browser.
var (
	ErrClosed   = errors.New("the browser's pipe is closed")
	ErrDetached = errors.New("the DevTools session is detached")
	ErrTooLarge = fmt.Errorf("the message is over the browser's limit of %d MiB", MaxMessage>>20)
	ErrBacklog  = errors.New("the browser is not reading its commands")
)

// Protocol error codes.
const (
	CodeServerError     = -32000
	CodeSessionNotFound = -32001
	CodeInvalidRequest  = -32600
	CodeMethodNotFound  = -32601
	CodeInvalidParams   = -32602
	CodeParseError      = -32700
)

// Error is the browser's refusal of a command.
type Error struct {
	Method  string `json:"-"`
	Code    int    `json:"code"`
	Message string `json:"message"`
	Data    string `json:"data,omitempty"`
}

func (e *Error) Error() string {
	if e.Data != "" {
		return fmt.Sprintf("%s: %s (%s)", e.Method, e.Message, e.Data)
	}
	return e.Method + ": " + e.Message
}

// Is matches ErrDetached when the command crossed its session's end.
func (e *Error) Is(target error) bool {
	return target == ErrDetached && e.Code == CodeSessionNotFound
}
