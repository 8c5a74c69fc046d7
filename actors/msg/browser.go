package msg

import (
	"strconv"
	"time"

	"github.com/troupe-project/troupe/internal/fault"
)

// Instance is part of every request to a browser instance.
type Instance struct {
	Generation string `json:"instanceGeneration,omitempty" doc:"Fail with INSTANCE_CHANGED unless this is still the instance's generation."`
}

// WantedGeneration is the generation that the request insists on, if any.
func (i Instance) WantedGeneration() string { return i.Generation }

// AutoStart is part of each request that starts its instance if none is running.
type AutoStart struct {
	Instance
	Start *bool `json:"start,omitempty" doc:"With no instance running: false answers 404, and true starts one even if the server has auto-start off."`
	StartOptions
}

// Starting is how the request would start its instance.
func (a AutoStart) Starting() AutoStart { return a }

// Start starts an instance, or describes the running one.
type Start struct{ AutoStart }

// GetMetadata describes an instance.
type GetMetadata struct{ AutoStart }

// Restart replaces an instance's browser. Options that it gives replace those in effect.
type Restart struct{ AutoStart }

// Stop ends an instance, and answers once it is gone.
type Stop struct{ Instance }

// ShutdownBrowser ends an instance, and answers at once.
type ShutdownBrowser struct{ Instance }

// Metadata describes an instance.
type Metadata struct {
	BrowserID          ID     `json:"browser_id"`
	InstanceGeneration string `json:"instanceGeneration" doc:"Changes whenever the browser is replaced."`
	Pid                int    `json:"pid"`
	Restarts           int    `json:"restarts" doc:"Relaunches after a crash."`
	SessionID          string `json:"sessionId" doc:"Lasts through crashes, until a stop or a restart."`
	SessionName        string `json:"sessionName" doc:"The profile's name, or else the instance's."`

	Engine                string  `json:"engine" rule:"enum=cdp|bidi"`
	Isolation             string  `json:"isolation" rule:"enum=process|context"`
	Stealth               bool    `json:"stealth"`
	Headless              bool    `json:"headless"`
	Display               *string `json:"display"`
	BrowserName           string  `json:"browserName"`
	BrowserFullVersion    string  `json:"browserFullVersion"`
	BrowserExecutablePath string  `json:"browserExecutablePath"`

	FingerprintID   string       `json:"fingerprintId"`
	UserAgentString string       `json:"userAgentString"`
	Locale          string       `json:"locale"`
	TimezoneID      string       `json:"timezoneId"`
	Geolocation     *Geolocation `json:"geolocation"`
	Viewport        *Viewport    `json:"viewport"`
	ViewportSource  string       `json:"viewportSource" rule:"enum=default|fingerprint|options|runtime"`

	DevToolsURLs
	Extensions          []string `json:"extensions"`
	QUICDisabled        bool     `json:"quicDisabled"`
	DNSOverHTTPSEnabled bool     `json:"dnsOverHttpsEnabled"`
	Tabs                []Tab    `json:"tabs"`
}

// Number is the N of browser-N.
func (m Metadata) Number() int {
	number, _ := strconv.Atoi(string(m.BrowserID))
	return number
}

// Same makes a request fail rather than reach any browser but this one.
func (m Metadata) Same() AutoStart {
	return AutoStart{Instance: Instance{Generation: m.InstanceGeneration}}
}

// DevToolsURLs are where CDP clients reach an instance; null if they cannot.
type DevToolsURLs struct {
	WebSocketDebuggerURL *string `json:"webSocketDebuggerUrl"`
	DevToolsHTTPURL      *string `json:"devtoolsHttpUrl"`
	DevToolsFrontendURL  *string `json:"devtoolsFrontendUrl"`
}

// Changed answers a stop or a restart.
type Changed struct {
	Message string    `json:"message"`
	Meta    *Metadata `json:"meta" doc:"Null when the instance was stopped before it had started."`
}

// GetViewport reads the viewport policy.
type GetViewport struct{ Instance }

// SetViewport resizes every tab, and later ones.
type SetViewport struct {
	Instance
	Viewport Nullable[Viewport] `json:"viewport,omitzero" rule:"required" doc:"Null follows the window, on an instance that was started so."`
}

// ViewportPolicy is the size that an instance gives its tabs.
type ViewportPolicy struct {
	Viewport  *Viewport `json:"viewport"`
	Source    string    `json:"source" rule:"enum=default|fingerprint|options|runtime"`
	Tabs      int       `json:"tabs" doc:"How many tabs the policy applies to."`
	Converged bool      `json:"converged" doc:"Whether all of them have taken it."`
}

// ListBrowsers lists the instances.
type ListBrowsers struct{}

// BrowserList is the instances, by number.
type BrowserList struct {
	Browsers []BrowserSummary `json:"browsers"`
}

// BrowserSummary is one line about an instance.
type BrowserSummary struct {
	BrowserID  ID        `json:"browser_id"`
	State      string    `json:"state" rule:"enum=starting|running|stopping"`
	StartedAt  time.Time `json:"startedAt"`
	LastUsedAt time.Time `json:"lastUsedAt"`
	LastCrash  string    `json:"lastCrash,omitempty" doc:"The cause of its latest crash."`
	Viewers    int       `json:"viewers" doc:"Those who have its live view open."`
	Node       string    `json:"node,omitempty" doc:"In a cluster, the node that runs it."`
	Meta       *Metadata `json:"meta" doc:"Null unless it is running."`
}

// GetMetrics asks for Metrics.
type GetMetrics struct{}

// Metrics counts what the server runs.
type Metrics struct {
	Instances          InstanceCounts `json:"instances"`
	Tabs               int            `json:"tabs"`
	MaxTabsPerInstance int            `json:"maxTabsPerInstance"`
	System             SystemMetrics  `json:"system"`
	Configuration      map[string]any `json:"configuration"`
	Timestamp          time.Time      `json:"timestamp"`
}

// InstanceCounts counts instances.
type InstanceCounts struct {
	Total    int            `json:"total"`
	Active   int            `json:"active" doc:"Those that are neither starting nor stopping."`
	Queued   int            `json:"queued" doc:"Requests that wait for room."`
	Refused  int            `json:"refused" doc:"Requests that found the queue full or gave up in it, since the server started."`
	Restarts int            `json:"restarts" doc:"Relaunches after a crash, since the server started."`
	ByAge    map[string]int `json:"byAge"`
}

// SystemMetrics describes the server's process.
type SystemMetrics struct {
	Platform       string  `json:"platform"`
	CPUs           int     `json:"cpus"`
	UptimeSeconds  float64 `json:"uptimeSeconds"`
	Goroutines     int     `json:"goroutines"`
	HeapBytes      uint64  `json:"heapBytes"`
	AvailableBytes int64   `json:"availableBytes" doc:"Memory left on the machine, or in the server's control group."`
}

// NoInstance answers a request that does not start its instance.
func NoInstance(id int) error {
	return fault.NotFound.New("%s is not running; start it with /start", BrowserKind.Label(id)).With("reason", "no_instance")
}
