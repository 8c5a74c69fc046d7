package msg

import "time"

// ListPrograms asks for the Programs.
type ListPrograms struct{}

// Programs are the [[program]] entries of config.toml.
type Programs struct {
	Programs []Program `json:"programs"`
}

// The states of a program.
const (
	ProgramRunning    = "running"
	ProgramRestarting = "restarting"
	ProgramExited     = "exited"
	ProgramFailed     = "failed"
	ProgramStopped    = "stopped"
)

// Program is a supervised program and its state.
type Program struct {
	ID         ID        `json:"id"`
	Name       string    `json:"name"`
	Command    string    `json:"command"`
	TerminalID ID        `json:"terminal_id"`
	State      string    `json:"state" rule:"enum=running|restarting|exited|failed|stopped"`
	Restart    string    `json:"restart"`
	Restarts   int       `json:"restarts"`
	Pid        int       `json:"pid,omitempty"`
	StartedAt  time.Time `json:"started_at,omitzero"`
	ExitCode   *int      `json:"exit_code,omitempty"`
	Error      string    `json:"error,omitempty"`
}
