package msg

// The numbers of addresses.
const (
	LastID = 65535
	// FirstBrowserDisplay is the display of browser-0.
	FirstBrowserDisplay = 500
	// The browser numbers that are given out.
	FirstGivenBrowser, LastGivenBrowser = 10000, 35535
	// FirstEphemeralTerminal begins the terminal numbers that are given out.
	FirstEphemeralTerminal = 40000
)
