package api

import "github.com/troupe-project/troupe/actors/msg"

var (
	metricsGroup = Group{Name: "browsers", Prefixes: browserPrefixes, Service: msg.Browsers}
	fleetGroup   = Group{Name: "browsers", Prefixes: []string{"/api/v1"}, Service: msg.Browsers}
)

// getOrPost is a route that takes its parameters in the query or in a body.
func getOrPost(path string) []string { return []string{"POST " + path, "GET " + path} }

// Operations on all instances.
var (
	ListBrowsers = declare[msg.ListBrowsers, msg.BrowserList](fleetGroup, Operation{
		Name: "listBrowsers", Summary: "List the browser instances.", Routes: []string{"GET /browsers"}, Merge: mergeBrowsers,
	})
	CreateBrowser = declare[msg.CreateBrowser, msg.Metadata](fleetGroup, Operation{
		Name: "createBrowser", Summary: "Start an instance under a free number.", Routes: []string{"POST /browsers"}, Scope: Roomiest,
	})
	Render = declare[msg.Render, msg.Content](fleetGroup, Operation{
		Name: "render", Summary: "Load one page in a fresh instance, and return its content. X-Page-Status has the page's HTTP status.",
		Routes: []string{"POST /render"}, Scope: Roomiest,
		Produces: []string{"text/plain", "text/markdown", "text/html", "image/png", "image/jpeg", "application/pdf"},
	})
	Metrics = declare[msg.GetMetrics, msg.Metrics](metricsGroup, Operation{
		Name: "metrics", Summary: "Count instances and tabs.", Routes: []string{"GET /metrics"}, Merge: mergeMetrics,
	})
)

// Operations on an instance.
var (
	Start = declare[msg.Start, msg.Metadata](browserGroup, Operation{
		Name: "start", Summary: "Start the instance, or describe it if it is running.", Routes: getOrPost("/start"),
	})
	Metadata = declare[msg.GetMetadata, msg.Metadata](browserGroup, Operation{
		Name: "metadata", Summary: "Describe the instance.", Routes: []string{"GET /metadata"},
	})
	Restart = declare[msg.Restart, msg.Changed](browserGroup, Operation{
		Name: "restart", Summary: "Replace the browser with a fresh one that has the same options, and those given.", Routes: getOrPost("/restart"),
	})
	Stop = declare[msg.Stop, msg.Changed](browserGroup, Operation{
		Name: "stop", Summary: "End the instance, and answer once it is gone.", Routes: getOrPost("/stop"),
	})
	ShutdownBrowser = declare[msg.ShutdownBrowser, msg.Notice](browserGroup, Operation{
		Name: "shutdown", Summary: "End the instance gracefully, and answer at once.", Routes: getOrPost("/shutdown"),
	})
	GetViewport = declare[msg.GetViewport, msg.ViewportPolicy](browserGroup, Operation{
		Name: "getViewport", Summary: "Read the size that tabs are given.", Routes: []string{"GET /viewport"},
	})
	SetViewport = declare[msg.SetViewport, msg.ViewportPolicy](browserGroup, Operation{
		Name: "setViewport", Summary: "Resize every tab, and later ones.", Routes: []string{"POST /viewport"},
	})
	ListTabs = declare[msg.ListTabs, []msg.Tab](browserGroup, Operation{
		Name: "tabs", Summary: "List the tabs, whoever opened them.", Routes: []string{"GET /tabs"},
	})
	CloseTab = declare[msg.CloseTab, msg.TabClosed](browserGroup, Operation{
		Name: "closeTab", Summary: "Close a tab.", Routes: []string{"POST /tab/close"},
	})
)

// Operations on what an instance has collected.
var (
	GetCookies = declare[msg.GetCookies, msg.CookieList](browserGroup, Operation{
		Name: "getCookies", Summary: "Read cookies.", Routes: []string{"GET /cookies"},
	})
	SetCookies = declare[msg.SetCookies, msg.CookiesAdded](browserGroup, Operation{
		Name: "setCookies", Summary: "Set cookies: all of them, or none.", Routes: []string{"POST /cookies"},
	})
	ClearCookies = declare[msg.ClearCookies, msg.CookiesCleared](browserGroup, Operation{
		Name: "clearCookies", Summary: "Remove every cookie.", Routes: []string{"DELETE /cookies"},
	})
	StorageState = declare[msg.GetStorageState, msg.StorageState](browserGroup, Operation{
		Name: "storageState", Summary: "Export cookies and local storage in Playwright's format.", Routes: []string{"GET /storage-state"},
	})
	Console = declare[msg.GetConsole, msg.ConsoleLog](browserGroup, Operation{
		Name: "console", Summary: "Read console lines and uncaught errors.", Routes: []string{"GET /console"},
	})
	Network = declare[msg.GetNetwork, msg.NetworkLog](browserGroup, Operation{
		Name: "network", Summary: "Read the network log.", Routes: []string{"GET /network"},
	})
	ResponseBody = declare[msg.GetResponseBody, msg.Content](browserGroup, Operation{
		Name: "responseBody", Summary: "Read the response of an entry in the network log.", Routes: []string{"GET /network/{id}/body"},
		Produces: []string{"*/*"},
	})
	HAR = declare[msg.GetHAR, msg.Content](browserGroup, Operation{
		Name: "har", Summary: "Export the network log as HAR 1.2.", Routes: []string{"GET /har"},
		Produces: []string{"application/json"},
	})
	ListDownloads = declare[msg.ListDownloads, msg.DownloadList](browserGroup, Operation{
		Name: "downloads", Summary: "List the files that pages have saved.", Routes: []string{"GET /downloads"},
	})
	GetDownload = declare[msg.GetDownload, msg.Content](browserGroup, Operation{
		Name: "getDownload", Summary: "Read a download, once it has finished.", Routes: []string{"GET /downloads/{id}"},
		Produces: []string{"application/octet-stream"},
	})
	DeleteDownload = declare[msg.DeleteDownload, msg.DownloadDeleted](browserGroup, Operation{
		Name: "deleteDownload", Summary: "Remove a download.", Routes: []string{"DELETE /downloads/{id}"},
	})
)
