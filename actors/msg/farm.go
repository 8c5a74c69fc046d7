package msg

import (
	"context"

	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/params"
	"github.com/troupe-project/troupe/internal/web"
)

// ContextIsolation is the value of StartOptions.Isolation that shares a process.
const ContextIsolation = "context"

// checkIsolation refuses options that would change a shared process for all who are in it.
func (o StartOptions) checkIsolation() error {
	if o.Isolation != ContextIsolation {
		return nil
	}
	for _, option := range []struct {
		name  string
		given bool
	}{
		{"browser", o.Browser == Firefox}, {"chromiumVersion", o.ChromiumVersion != ""}, {"executablePath", o.ExecutablePath != ""},
		{"showBrowser", Or(o.ShowBrowser, false)}, {"profile", o.Profile != ""}, {"launchArguments", len(o.LaunchArguments) > 0},
		{"enableQuic", Or(o.EnableQUIC, false)}, {"enableDnsOverHttps", !Or(o.EnableDNSOverHTTPS, true)}, {"dnsOverHttpsUrl", o.DNSOverHTTPSURL != ""},
		{"extensions", len(o.Extensions) > 0}, {"extensionsDir", o.ExtensionsDir != ""}, {"extensionsStoreIds", len(o.ExtensionsStoreIDs) > 0},
		{"useRemoteDebuggingPort", Or(o.UseRemoteDebuggingPort, false)},
	} {
		if option.given {
			return fault.Invalid(option.name, "is for a whole browser process; leave it out, or use isolation=process")
		}
	}
	return nil
}

// CreateBrowser starts an instance under a number that is free.
type CreateBrowser struct {
	StartOptions
	// Life, if set, makes the instance a throwaway: it ends with Life, or with its browser.
	Life context.Context `json:"-"`
}

// Starting is how the request starts its instance.
func (c CreateBrowser) Starting() AutoStart {
	return AutoStart{Start: new(true), StartOptions: c.StartOptions}
}

// ConnectThrowaway opens a CDP connection to a fresh browser, which ends with it.
type ConnectThrowaway struct{ StartOptions }

// Render loads one page in a fresh instance, and answers with its content.
type Render struct {
	URL       *Address      `json:"url,omitempty"`
	HTML      string        `json:"html,omitempty" doc:"A document to show, in place of url."`
	Output    string        `json:"output" rule:"required,enum=text|markdown|html|screenshot|pdf"`
	WaitUntil web.LoadState `json:"waitUntil,omitempty" rule:"enum=commit|domcontentloaded|load"`
	TimeoutMs int           `json:"timeoutMs,omitempty" rule:"min=1,max=30000" doc:"How long the page may take to load."`

	MainContent bool   `json:"mainContent,omitempty" doc:"For text and markdown: leave out navigation, sidebars and the like."`
	Format      string `json:"format,omitempty" doc:"For a screenshot, png or jpeg. For a PDF, the paper."`
	Picture
	Printing
	StartOptions
}

// Destination is the URL that the job loads, if any.
func (r Render) Destination() *Address { return r.URL }

// Starting is how the job starts its instance.
func (r Render) Starting() AutoStart { return AutoStart{StartOptions: r.StartOptions} }

// OutputRequest is the request that reads the job's output from its tab.
func (r Render) OutputRequest(tab OnTab, instance AutoStart) any {
	switch r.Output {
	case "html":
		return GetHTML{OnTab: tab, AutoStart: instance}
	case "screenshot":
		return Screenshot{Capture: Capture{OnTab: tab}, Format: r.Format, Picture: r.Picture, AutoStart: instance}
	case "pdf":
		return PDF{Capture: Capture{OnTab: tab}, Format: r.Format, Printing: r.Printing, AutoStart: instance}
	default:
		return GetText{Format: r.Output, MainContent: r.MainContent, OnTab: tab, AutoStart: instance}
	}
}

// Validate refuses a job before an instance is started for it.
func (r Render) Validate() error {
	if (r.URL == nil) == (r.HTML == "") {
		return fault.Invalid("url", "or html is needed, and only one of them")
	}
	if r.Isolation == "" {
		r.Isolation = ContextIsolation
	}
	if err := r.checkIsolation(); err != nil {
		return err
	}
	return params.Check(r.OutputRequest(OnTab{}, AutoStart{}))
}
