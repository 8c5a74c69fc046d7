package web

import "time"

// Proxy sends a browser's traffic through another server.
type Proxy struct {
	Server   string `json:"proxyServer,omitempty" doc:"Proxy URL: http, https, socks5 or socks5h."`
	Username string `json:"proxyUsername,omitempty"`
	Password string `json:"proxyPassword,omitempty"`
	Bypass   string `json:"proxyBypass,omitempty" doc:"Comma-separated hosts that are reached directly."`
}

// RequestRules limits and decorates the requests that pages make.
type RequestRules struct {
	BlockResources []string          `json:"blockResources,omitempty" rule:"enum=stylesheet|image|media|font|script|xhr|fetch|eventsource|manifest|texttrack|ping|other" doc:"Kinds of resource that are never loaded."`
	BlockURLs      []string          `json:"blockUrls,omitempty" doc:"URL patterns that are never loaded; * matches any text."`
	AllowDomains   []string          `json:"allowDomains,omitempty" doc:"When set, only these domains and their subdomains are reached."`
	ExtraHeaders   map[string]string `json:"extraHeaders,omitempty" doc:"Headers added to every request."`
}

// Exchange is one request that a page made, with its response if it got one.
type Exchange struct {
	// RequestID names the exchange to its page's driver.
	RequestID       string
	Started         time.Time
	Duration        time.Duration
	Method          string
	URL             string
	ResourceType    string
	RequestHeaders  map[string]string
	Status          int
	StatusText      string
	Protocol        string
	MIMEType        string
	ResponseHeaders map[string]string
	// Failure is why no response came, in the browser's words.
	Failure string
}
