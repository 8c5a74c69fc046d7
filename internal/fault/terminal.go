package fault

// Failures of a terminal.
var (
	TerminalNotFound = Code{"TERMINAL_NOT_FOUND", 404}
	TerminalEnded    = Code{"TERMINAL_ENDED", 409}
	TerminalStart    = Code{"TERMINAL_START_FAILED", 500}
	DaemonTerminal   = Code{"DAEMON_TERMINAL", 409}
	ProgramStopped   = Code{"PROGRAM_NOT_RUNNING", 409}
	InputBacklog     = Code{"INPUT_BACKLOG", 429}
	CommandNotFound  = Code{"COMMAND_NOT_FOUND", 404}
	NotAbortable     = Code{"COMMAND_NOT_ABORTABLE", 409}
)

// Failures of an SSH connection.
var (
	SSHUnreachable    = Code{"SSH_UNREACHABLE", 502}
	SSHProxy          = Code{"SSH_PROXY_FAILED", 502}
	SSHAuth           = Code{"SSH_AUTH_FAILED", 502}
	SSHHostKeyChanged = Code{"SSH_HOST_KEY_CHANGED", 502}
	SSHLost           = Code{"SSH_CONNECTION_LOST", 502}
)
