package msg

import (
	"time"

	"github.com/troupe-project/troupe/internal/fault"
)

// Execute runs a command in a terminal's shell, which it starts if need be.
type Execute struct {
	Command  string            `json:"command" rule:"required,min=1"`
	Label    ID                `json:"id,omitempty" rule:"max=256" doc:"The caller's own name for the command, given back with its result."`
	Timeout  float64           `json:"timeout,omitempty" rule:"min=0,max=31536000" doc:"Seconds, time in the queue included. It ends the command only in raw mode or an ephemeral terminal."`
	Wait     *bool             `json:"wait,omitempty" doc:"Answer with the result. The default is true."`
	Cwd      string            `json:"cwd,omitempty" body:"only" doc:"The directory to run in. The shell stays there."`
	StartDir string            `json:"-" query:"cwd" doc:"The directory in which a new shell starts."`
	Env      map[string]string `json:"env,omitempty" doc:"Variables for this command alone."`
	Mode     string            `json:"mode,omitempty" rule:"enum=pty|raw" doc:"raw runs the command outside the shell, without a terminal, and gives its exact bytes."`
	ANSI     bool              `json:"ansi,omitempty" doc:"Keep escape sequences in stdout."`
	Deferral
	SessionOptions
}

// Deferral holds a command back until a process has exited.
type Deferral struct {
	DeferPid        int    `json:"defer_pid,omitempty" rule:"min=1,max=2147483647" doc:"Run only once this local process has exited. The request does not wait."`
	DeferStartTicks uint64 `json:"defer_start_time_ticks,omitempty" doc:"The process's start time in /proc/PID/stat, which tells it from a later one with its pid."`
	DeferTimeoutMs  int64  `json:"defer_timeout_ms,omitempty" rule:"min=0,max=31536000000" doc:"Give the command up after this long. The default is never."`
}

// Session returns the options of a shell that is started for the command.
func (e Execute) Session() SessionOptions {
	options := e.SessionOptions
	options.Cwd = e.StartDir
	return options
}

// Waits reports whether the answer is the command's result.
func (e Execute) Waits() bool { return (e.Wait == nil || *e.Wait) && e.DeferPid == 0 }

// Raw reports whether the command runs outside the shell.
func (e Execute) Raw() bool { return e.Mode == "raw" }

// Validate refuses a command that no shell could run.
func (e Execute) Validate() error {
	if e.Raw() && !e.Waits() {
		return fault.Invalid("mode", "raw needs wait: true and no defer_pid")
	}
	return checkShellText(e.Env, map[string]string{"command": e.Command, "cwd": e.Cwd + e.StartDir})
}

// The statuses of a command. The last three are final.
const (
	CommandQueued    = "queued"
	CommandRunning   = "running"
	CommandCompleted = "completed"
	CommandTimedOut  = "timed_out"
	CommandCancelled = "cancelled"
)

// The ways in which the wait for a command ends.
const (
	CompletionMarker    = "marker"
	CompletionTimeout   = "timeout"
	CompletionCancelled = "cancelled"
	CompletionEnded     = "ended"
	CompletionQuiet     = "output_quiet"
)

// CommandResult is a command as far as it has got. A request that does not wait
// gets Message in place of the outcome.
type CommandResult struct {
	TerminalID ID     `json:"terminal_id"`
	CommandID  ID     `json:"command_id"`
	Label      ID     `json:"id,omitempty"`
	Status     string `json:"status" rule:"enum=queued|running|completed|timed_out|cancelled"`
	Started    bool   `json:"started"`
	Message    string `json:"message,omitempty"`
	*CommandOutcome
}

// CommandOutcome is what a command has printed, and how it ended.
type CommandOutcome struct {
	Command         string  `json:"command"`
	Stdout          string  `json:"stdout" doc:"Both of the command's streams, as text."`
	Stderr          string  `json:"stderr" doc:"Troupe's own account of what went wrong."`
	StdoutB64       *[]byte `json:"stdout_b64,omitempty" doc:"In raw mode."`
	StderrB64       *[]byte `json:"stderr_b64,omitempty" doc:"In raw mode."`
	StdoutTruncated bool    `json:"stdout_truncated"`
	StderrTruncated bool    `json:"stderr_truncated"`
	ExitCode        *int    `json:"exit_code"`
	Completion      string  `json:"completion,omitempty" rule:"enum=marker|timeout|cancelled|ended|output_quiet"`
	TimedOut        bool    `json:"timed_out"`
	Cancelled       bool    `json:"cancelled"`
}

// CommandRef names a command, whichever terminal it is in.
type CommandRef struct {
	CommandID int64 `json:"-" path:"command_id"`
}

// Ref returns the command's name.
func (r CommandRef) Ref() CommandRef { return r }

// GetResult asks for a CommandResult.
type GetResult struct{ CommandRef }

// StreamCommand asks for a command's output as it comes: "output" events that
// hold a CommandOutput, and then one "result" without the output.
type StreamCommand struct{ CommandRef }

// CommandOutput is the next piece of a command's output.
type CommandOutput struct {
	Text    string `json:"text"`
	Skipped int64  `json:"skipped,omitempty" doc:"Bytes before this piece that are no longer kept."`
}

// AbortCommand stops a command, and answers with its CommandResult.
type AbortCommand struct {
	CommandRef
	Force bool `json:"force,omitempty" doc:"Kill the command and its shell, in place of Ctrl+C."`
}

// DefaultCommands is the length of a CommandHistory without a limit.
const DefaultCommands = 100

// GetCommandHistory asks for a terminal's CommandHistory.
type GetCommandHistory struct {
	TerminalID int `json:"-" path:"terminal_id"`
	Limit      int `json:"limit,omitempty" rule:"min=1,max=10000" doc:"The default is 100."`
}

// CommandHistory is a terminal's latest commands, oldest first.
type CommandHistory struct {
	TerminalID ID             `json:"terminal_id"`
	Commands   []CommandEntry `json:"commands"`
}

// CommandEntry is a command without its output.
type CommandEntry struct {
	CommandID ID        `json:"command_id"`
	Command   string    `json:"command"`
	Status    string    `json:"status"`
	StartTime time.Time `json:"start_time"`
	EndTime   time.Time `json:"end_time,omitzero"`
	ExitCode  *int      `json:"exit_code"`
	TimedOut  bool      `json:"timed_out"`
}
