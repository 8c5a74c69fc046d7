package fault

// Failures of a terminal.
var (
	TerminalNotFound = Code{"TERMINAL_NOT_FOUND", 404}
	TerminalEnded    = Code{"TERMINAL_ENDED", 409}
	TerminalStart    = Code{"TERMINAL_START_FAILED", 500}
	DaemonTerminal   = Code{"DAEMON_TERMINAL", 409}
	InputBacklog     = Code{"INPUT_BACKLOG", 429}
	CommandNotFound  = Code{"COMMAND_NOT_FOUND", 404}
	NotAbortable     = Code{"COMMAND_NOT_ABORTABLE", 409}
)
