package fault

import (
	"log/slog"
	"runtime/debug"
)

// Guarded turns a panic in work into its error.
func Guarded[T any](work func() (T, error)) (value T, err error) {
	defer func() {
		if reason := recover(); reason != nil {
			err = Panicked(reason)
		}
	}()
	return work()
}

// Panicked logs a panic that has just been recovered, and returns what its caller is told.
func Panicked(reason any) *Fault {
	slog.Error("panic", "reason", reason, "stack", string(debug.Stack()))
	return Internal.New("troupe failed inside (%v); try again, and please report it with the server's log", reason)
}
