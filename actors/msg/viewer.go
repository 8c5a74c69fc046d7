package msg

import (
	"encoding/base64"
	"strings"

	"github.com/troupe-project/troupe/internal/fault"
)

// WatchTerminal joins a terminal as a viewer, and starts its shell if need be.
type WatchTerminal struct {
	SessionOptions
	Readonly bool   `json:"readonly,omitempty" doc:"Drop this viewer's input."`
	Cmd      string `json:"cmd,omitempty" doc:"A command to run, in base64."`
	Pid      int    `json:"pid,omitempty" rule:"min=1" doc:"Join the session on whose terminal this process runs."`
}

// Command returns Cmd decoded. Either alphabet will do, and a + that a query has made a space.
func (w WatchTerminal) Command() (string, error) {
	command, err := base64.RawStdEncoding.DecodeString(strings.NewReplacer("-", "+", " ", "+", "_", "/", "=", "").Replace(w.Cmd))
	if err != nil || strings.ContainsRune(string(command), 0) {
		return "", fault.Invalid("cmd", "must be the base64 of a command, like bHM= for ls")
	}
	return string(command), nil
}
