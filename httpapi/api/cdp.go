package api

import "github.com/troupe-project/troupe/actors/msg"

var (
	cdpGroup       = Group{Name: "cdp", Prefixes: []string{""}, Kind: msg.CDPKind, Service: msg.Browsers}
	throwawayGroup = Group{Name: "cdp", Prefixes: []string{""}, Service: msg.Browsers}
)

// Operations for clients of the DevTools protocol.
var (
	GetDevToolsURLs = declare[msg.GetDevToolsURLs, msg.DevToolsURLs](browserGroup, Operation{
		Name: "getDevToolsUrls", Summary: "Say where CDP clients and DevTools reach the instance.",
		Routes: []string{"GET /devtools-url"},
	})
	GetCDPVersion = declare[msg.GetCDPVersion, msg.CDPVersion](cdpGroup, Operation{
		Name: "getCdpVersion", Summary: "Describe the browser, and give its WebSocket URL.",
		Routes: []string{"GET /json/version"},
	})
	GetCDPProtocol = declare[msg.GetCDPProtocol, msg.Content](cdpGroup, Operation{
		Name: "getCdpProtocol", Summary: "Describe the protocol that this browser speaks.", Produces: []string{"application/json"},
		Routes: []string{"GET /json/protocol"},
	})
	ListCDPTargets = declare[msg.ListCDPTargets, []msg.CDPTarget](cdpGroup, Operation{
		Name: "listCdpTargets", Summary: "List pages, frames and workers, each with its WebSocket URL.",
		Routes: []string{"GET /json/list", "GET /json"},
	})
	OpenCDPTarget = declare[msg.OpenCDPTarget, msg.CDPTarget](cdpGroup, Operation{
		Name: "openCdpTarget", Summary: "Open a page.",
		Routes: []string{"PUT /json/new"},
	})
	ActivateCDPTarget = declare[msg.ActivateCDPTarget, msg.Content](cdpGroup, Operation{
		Name: "activateCdpTarget", Summary: "Bring a page to the front.", Produces: []string{"text/plain"},
		Routes: []string{"GET /json/activate/{targetId}"},
	})
	CloseCDPTarget = declare[msg.CloseCDPTarget, msg.Content](cdpGroup, Operation{
		Name: "closeCdpTarget", Summary: "Close a page.", Produces: []string{"text/plain"},
		Routes: []string{"GET /json/close/{targetId}"},
	})
	ConnectBrowser = declare[msg.ConnectBrowser, msg.None](cdpGroup, Operation{
		Name: "connectBrowser", Summary: "Speak CDP to the browser. The address itself, cdp-N, is this endpoint too.", Socket: true,
		Routes: []string{"GET /devtools/browser", "GET /devtools/browser/{guid}"},
	})
	ConnectThrowaway = declare[msg.ConnectThrowaway, msg.None](throwawayGroup, Operation{
		Name: "connectThrowaway", Summary: "Speak CDP to a fresh browser, which ends with the connection.", Socket: true,
		Routes: []string{"GET /cdp"}, Scope: Roomiest,
	})
	ConnectCDPTarget = declare[msg.ConnectCDPTarget, msg.None](cdpGroup, Operation{
		Name: "connectCdpTarget", Summary: "Speak CDP to one page or worker.", Socket: true,
		Routes: []string{"GET /devtools/page/{targetId}"},
	})
	OpenDevTools = declare[msg.OpenDevTools, msg.Content](cdpGroup, Operation{
		Name: "openDevTools", Summary: "Redirect to the DevTools front end, connected to a page.", Produces: []string{"text/html"},
		Routes: []string{"GET /devtools/inspector.html"},
	})
	GetDevToolsFile = declare[msg.GetDevToolsFile, msg.Content](cdpGroup, Operation{
		Name: "getDevToolsFile", Summary: "Serve a file of the browser's own DevTools front end.", Open: true, Produces: []string{"*/*"},
		Routes: []string{"GET /frontend/{key}/{file:*}"},
	})
	UploadCDPFile = declare[msg.UploadCDPFile, msg.CDPFile](cdpGroup, Operation{
		Name: "uploadCdpFile", Summary: "Store a file that CDP clients may then give to pages by its path.",
		Routes: []string{"POST /files"},
	})
)
