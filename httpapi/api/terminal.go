package api

import "github.com/troupe-project/troupe/actors/msg"

// Operations on terminals and their commands.
var (
	CreateTerminal = declare[msg.CreateTerminal, msg.TerminalCreated](terminalGroup, Operation{
		Name: "createTerminal", Summary: "Start a terminal's shell, and wait for its prompt.",
		Routes: []string{"POST /create"},
	})
	ListTerminals = declare[msg.ListTerminals, []msg.TerminalSession](terminalGroup, Operation{
		Name: "listTerminals", Summary: "List the terminals.",
		Routes: []string{"GET /sessions"}, Merge: mergeTerminals,
	})
	DeleteTerminal = declare[msg.DeleteTerminal, msg.TerminalDone](terminalGroup, Operation{
		Name: "deleteTerminal", Summary: "End a terminal's shell, and forget its commands.",
		Routes: []string{"DELETE /{terminal_id}"}, Merge: mergeDeletedTerminal,
	})
	Execute = declare[msg.Execute, msg.CommandResult](terminalGroup, Operation{
		Name: "execute", Summary: "Run a command in a terminal's shell.", Untimed: true,
		Routes: []string{"POST /execute"},
	})
	GetResult = declare[msg.GetResult, msg.CommandResult](terminalGroup, Operation{
		Name: "getResult", Summary: "Get a command's status, and its output so far.",
		Routes: []string{"GET /result/{command_id}"}, Scope: Finder,
	})
	StreamCommand = declare[msg.StreamCommand, msg.Events](terminalGroup, Operation{
		Name: "streamCommand", Summary: "Follow a command: output events from its start, then one result event.",
		Routes: []string{"GET /stream/{command_id}"}, Scope: Finder,
	})
	AbortCommand = declare[msg.AbortCommand, msg.CommandResult](terminalGroup, Operation{
		Name: "abortCommand", Summary: "Interrupt a command, or kill it with its shell.",
		Routes: []string{"POST /execute/{command_id}/abort"}, Scope: Finder,
	})
	GetCommandHistory = declare[msg.GetCommandHistory, msg.CommandHistory](terminalGroup, Operation{
		Name: "getCommandHistory", Summary: "List a terminal's latest commands.",
		Routes: []string{"GET /history/{terminal_id}"}, Merge: mergeCommands,
	})
	WriteTerminal = declare[msg.WriteTerminal, msg.TerminalDone](terminalGroup, Operation{
		Name: "writeTerminal", Summary: "Type into a terminal.",
		Routes: []string{"POST /write"},
	})
	ExportTerminal = declare[msg.ExportTerminal, msg.Content](terminalGroup, Operation{
		Name: "exportTerminal", Summary: "Get a terminal's latest output.",
		Produces: []string{"application/octet-stream", "text/plain", "text/html"},
		Routes:   []string{"GET /raw"},
	})
	ListPrograms = declare[msg.ListPrograms, msg.Programs](Group{Name: "system", Prefixes: systemPrefixes, Service: msg.Terminals}, Operation{
		Name: "listPrograms", Summary: "List the supervised programs of config.toml.",
		Routes: []string{"GET /daemon"}, Merge: mergePrograms,
	})
	ReportClientState = declare[msg.ReportClientState, msg.TerminalDone](terminalGroup, Operation{
		Name: "reportClientState", Summary: "Put a web terminal's account of itself in the server's log.", MaxBody: 4096,
		Routes: []string{"POST /state"}, Scope: ThisNode,
	})
)
