package api

import "github.com/troupe-project/troupe/actors/msg"

var (
	displayGroup  = Group{Name: "display", Prefixes: []string{""}, Kind: msg.DisplayKind, Service: msg.Displays}
	displaysGroup = Group{Name: "display", Prefixes: systemPrefixes, Service: msg.Displays}
)

// Operations on X displays.
var (
	ListDisplays = declare[msg.ListDisplays, []msg.Display](displaysGroup, Operation{
		Name: "listDisplays", Summary: "List this server's X displays.",
		Routes: []string{"GET /displays"}, Merge: mergeDisplays,
	})
	StopDisplay = declare[msg.StopDisplay, msg.Notice](displaysGroup, Operation{
		Name: "stopDisplay", Summary: "End a display, and the programs that draw on it.",
		Routes: []string{"DELETE /displays/{display}"}, Scope: Owner,
	})
	StartDisplay = declare[msg.ViewDisplay, msg.DisplayView](displayGroup, Operation{
		Name: "startDisplay", Summary: "Start a display, unless it is running.",
		Routes: []string{"POST /start"},
	})
	DisplaySocket = declare[msg.WatchDisplay, msg.None](displayGroup, Operation{
		Name: "displaySocket", Summary: "Watch and control a display: VNC's protocol in binary frames.", Socket: true,
		Routes: []string{"GET /websockify"},
	})
)
