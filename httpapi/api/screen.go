package api

import "github.com/troupe-project/troupe/actors/msg"

// ttydGroup also answers where ttyd's own clients look for the socket.
var ttydGroup = Group{Name: "terminal", Prefixes: []string{"/api/v1/terminal", ""}, Kind: msg.TerminalKind, Service: msg.Terminals}

// Operations on a terminal's screen.
var (
	ReadScreen = declare[msg.ReadScreen, msg.Screen](terminalGroup, Operation{
		Name: "readScreen", Summary: "Get what a terminal shows, as lines of text.",
		Routes: []string{"GET /snapshot"},
	})
	FindOnScreen = declare[msg.FindOnScreen, msg.ScreenHits](terminalGroup, Operation{
		Name: "findOnScreen", Summary: "Search a terminal's screen or scrollback.",
		Routes: []string{"GET /find"},
	})
	AwaitScreen = declare[msg.AwaitScreen, msg.ScreenAwaited](terminalGroup, Operation{
		Name: "awaitScreen", Summary: "Wait until a terminal shows a pattern, or comes to rest.", Untimed: true,
		Routes: []string{"POST /wait"},
	})
	DrawScreen = declare[msg.DrawScreen, msg.Content](terminalGroup, Operation{
		Name: "drawScreen", Summary: "Get a picture of a terminal.", Produces: []string{"image/png", "image/jpeg", "image/gif"},
		Routes: []string{"GET /screenshot"},
	})
	PressKeys = declare[msg.PressKeys, msg.InputSent](terminalGroup, Operation{
		Name: "pressKeys", Summary: "Press keys in a terminal.",
		Routes: []string{"POST /press"},
	})
	ListKeys = declare[msg.ListKeys, msg.KeyNames](terminalGroup, Operation{
		Name: "listKeys", Summary: "List the names of the keys.",
		Routes: []string{"GET /keys"}, Scope: ThisNode,
	})
	PasteText = declare[msg.PasteText, msg.InputSent](terminalGroup, Operation{
		Name: "pasteText", Summary: "Paste text into a terminal.",
		Routes: []string{"POST /paste"},
	})
	UseMouse = declare[msg.UseMouse, msg.InputSent](terminalGroup, Operation{
		Name: "useMouse", Summary: "Click, drag or scroll in a terminal.",
		Routes: []string{"POST /mouse"},
	})
	ResizeTerminal = declare[msg.TerminalSize, msg.TerminalResized](terminalGroup, Operation{
		Name: "resizeTerminal", Summary: "Change a terminal's size.",
		Routes: []string{"POST /resize"},
	})
	GetAutomation = declare[msg.GetAutomation, msg.Automation](terminalGroup, Operation{
		Name: "getAutomation", Summary: "Describe a terminal's screen: its size, modes, viewers and waiters.",
		Routes: []string{"GET /{terminal_id}/automation"},
	})
	AutomationMetrics = declare[msg.GetAutomationMetrics, msg.AutomationMetrics](terminalGroup, Operation{
		Name: "automationMetrics", Summary: "Count the screens, their viewers, waiters and memory.",
		Routes: []string{"GET /automation/metrics"}, Merge: mergeAutomation,
	})
	// The token may come in the socket's first message, so the handler checks it.
	TerminalSocket = declare[msg.WatchTerminal, msg.None](ttydGroup, Operation{
		Name: "terminalSocket", Summary: "Watch and type into a terminal, in ttyd's protocol. The token may come in the first message.",
		Socket: true, Open: true, Routes: []string{"GET /ws"},
	})
)

// Operations that send files to a terminal.
var (
	DropFiles = declare[msg.DropFiles, msg.Dropped](terminalGroup, Operation{
		Name: "dropFiles", Summary: "Store small files, and paste their paths at the prompt.",
		Routes: []string{"POST /drop"},
	})
	BeginDrop = declare[msg.BeginDrop, msg.OpenDrop](terminalGroup, Operation{
		Name: "beginDrop", Summary: "Start a drop whose files follow in slices.",
		Routes: []string{"POST /drop-begin"},
	})
	UploadSlice = declare[msg.UploadSlice, msg.Uploaded](terminalGroup, Operation{
		Name: "uploadSlice", Summary: "Add the body's bytes to a file of a drop.",
		Routes: []string{"POST /upload"},
	})
	CommitDrop = declare[msg.CommitDrop, msg.Dropped](terminalGroup, Operation{
		Name: "commitDrop", Summary: "Finish a drop, and paste its paths at the prompt.", Untimed: true,
		Routes: []string{"POST /drop-commit"},
	})
)
