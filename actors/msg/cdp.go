package msg

import (
	"context"
	"io"
)

// GetDevToolsURLs asks where CDP clients reach an instance.
type GetDevToolsURLs struct{ Instance }

// GetCDPVersion asks for CDPVersion.
type GetCDPVersion struct{ AutoStart }

// CDPVersion is what Chromium answers at /json/version.
type CDPVersion struct {
	Browser              string `json:"Browser"`
	ProtocolVersion      string `json:"Protocol-Version"`
	UserAgent            string `json:"User-Agent"`
	V8Version            string `json:"V8-Version"`
	WebKitVersion        string `json:"WebKit-Version"`
	WebSocketDebuggerURL string `json:"webSocketDebuggerUrl"`
}

// GetCDPProtocol asks for the browser's description of CDP.
type GetCDPProtocol struct{ AutoStart }

// ListCDPTargets lists pages, the active one first, and then frames and workers.
type ListCDPTargets struct{ AutoStart }

// CDPTarget is an entry of Chromium's /json/list.
type CDPTarget struct {
	ID                   string `json:"id"`
	Type                 string `json:"type"`
	Title                string `json:"title"`
	URL                  string `json:"url"`
	Description          string `json:"description"`
	WebSocketDebuggerURL string `json:"webSocketDebuggerUrl"`
	DevToolsFrontendURL  string `json:"devtoolsFrontendUrl"`
}

// OpenCDPTarget opens a page.
type OpenCDPTarget struct {
	AutoStart
	URL Address `json:"url,omitempty" doc:"about:blank by default. As with Chromium, it may also be the query's bare first item."`
}

// Destination is the URL to check before anything is started.
func (o OpenCDPTarget) Destination() *Address {
	if o.URL == "" {
		return nil
	}
	return &o.URL
}

// OnCDPTarget names a target by its id in /json/list.
type OnCDPTarget struct {
	TargetID string `json:"-" path:"targetId"`
}

// ActivateCDPTarget brings a page to the front.
type ActivateCDPTarget struct{ OnCDPTarget }

// CloseCDPTarget closes a page.
type CloseCDPTarget struct{ OnCDPTarget }

// ConnectBrowser opens a CDP connection to the whole browser.
type ConnectBrowser struct {
	AutoStart
	GUID string `json:"-" path:"guid" doc:"Ignored, so that a saved URL outlives a restart."`
}

// ConnectCDPTarget opens a CDP connection to one target.
type ConnectCDPTarget struct{ OnCDPTarget }

// JoinRelay asks for a *relay.Client, of the browser or else of TargetID. The
// instance counts as used until Stay ends, which ends the client.
type JoinRelay struct {
	AutoStart
	TargetID string
	Stay     context.Context
}

// OpenDevTools leads to the DevTools front end.
type OpenDevTools struct {
	AutoStart
	WS  string `json:"ws,omitempty" doc:"A target's WebSocket URL, without the scheme; the active tab by default."`
	WSS string `json:"wss,omitempty" doc:"The same as ws."`
}

// GetDevToolsFile reads a file of the DevTools front end.
type GetDevToolsFile struct {
	Key  string `json:"-" path:"key" doc:"Stands for the token, which a page's scripts and styles cannot carry."`
	File string `json:"-" path:"file"`
}

// UploadCDPFile stores a file for CDP clients to give to pages.
type UploadCDPFile struct {
	Name    string    `json:"-" query:"name" rule:"required,max=255" doc:"The name that pages see."`
	Content io.Reader `json:"-" body:"stream"`
}

// CDPFile is a stored file. It lasts until the instance stops or restarts.
type CDPFile struct {
	Path string `json:"path" doc:"For DOM.setFileInputFiles and the like."`
	Size int64  `json:"size"`
}
