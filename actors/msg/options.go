package msg

import (
	"encoding/json"
	"reflect"
	"regexp"

	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/web"
)

// Firefox is the value of StartOptions.Browser that is not the default.
const Firefox = "firefox"

// StartOptions say how a browser is launched. A zero field was not given.
type StartOptions struct {
	Browser         string   `json:"browser,omitempty" rule:"enum=chromium|firefox"`
	ChromiumVersion ID       `json:"chromiumVersion,omitempty" doc:"A major, a full version or a channel of Chrome for Testing, which is downloaded if need be."`
	Isolation       string   `json:"isolation,omitempty" rule:"enum=process|context" doc:"context shares a browser process with other instances, and starts much faster."`
	Stealth         *bool    `json:"stealth,omitempty" doc:"Hide the signs of automation; true by default."`
	ShowBrowser     *bool    `json:"showBrowser,omitempty" doc:"Open a window, on display 500+N."`
	Profile         string   `json:"profile,omitempty" doc:"Name of a profile that is kept on disk."`
	RestoreTabs     *bool    `json:"restoreTabs,omitempty" doc:"After a crash, load the tabs' URLs again."`
	LaunchArguments []string `json:"launchArguments,omitempty" doc:"More command-line flags for the browser."`
	LocalOptions

	FingerprintID string `json:"fingerprintId,omitempty" doc:"Name of a file in the fingerprints folder, whose values are the baseline."`
	Identity
	UserProfile *Fingerprint       `json:"userProfile,omitempty" doc:"Values that beat the fingerprint's, and lose to top-level ones."`
	Viewport    Nullable[Viewport] `json:"viewport,omitzero" doc:"Size of pages; null follows the window."`
	NoViewport  *bool              `json:"noViewport,omitempty" doc:"The same as a null viewport."`

	Proxy
	RequestRules
	EnableQUIC         *bool  `json:"enableQuic,omitempty"`
	EnableDNSOverHTTPS *bool  `json:"enableDnsOverHttps,omitempty" doc:"True by default; the system resolver is the fallback."`
	DNSOverHTTPSURL    string `json:"dnsOverHttpsUrl,omitempty"`

	UseRemoteDebuggingPort *bool `json:"useRemoteDebuggingPort,omitempty" doc:"Serve the instance at cdp-N; true by default. No port is opened."`

	Extensions         []string `json:"extensions,omitempty" doc:"Folders of unpacked extensions, on the server."`
	ExtensionsDir      string   `json:"extensionsDir,omitempty" doc:"A folder of such folders."`
	ExtensionsStoreIDs []string `json:"extensionsStoreIds,omitempty" doc:"Chrome Web Store ids."`

	StorageState *StorageState `json:"storageState,omitempty" doc:"Cookies and local storage to start with, in Playwright's format."`
}

// Fingerprint is a set of values that a browser presents to pages.
type Fingerprint struct {
	Identity
	Viewport Nullable[Viewport] `json:"viewport,omitzero"`
}

// maxOptions bounds the options as JSON, storageState aside.
const maxOptions = 96 << 10

var plainName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]*$`)

// Validate refuses options that are wrong whatever the machine has.
func (o StartOptions) Validate() error {
	const maxName, nameRule = 64, "must be up to 64 letters, digits, dots, dashes or underscores"
	switch {
	case reflect.ValueOf(o).IsZero():
		return nil // Most requests give none, and need not pay for the encoding below.
	case o.Profile != "" && (len(o.Profile) > maxName || !plainName.MatchString(o.Profile)):
		return fault.Invalid("profile", nameRule)
	case o.FingerprintID != "" && (len(o.FingerprintID) > maxName || !plainName.MatchString(o.FingerprintID)):
		return fault.Invalid("fingerprintId", nameRule)
	case Or(o.NoViewport, false) && o.Viewport.Value != nil:
		return fault.Invalid("noViewport", "cannot go with a fixed viewport; give one or the other")
	case o.DNSOverHTTPSURL != "" && !web.HasScheme(o.DNSOverHTTPSURL, "https"):
		return fault.Invalid("dnsOverHttpsUrl", "must be an https URL")
	case o.Browser == Firefox && o.forChromiumAlone() != "":
		return fault.Invalid(o.forChromiumAlone(), "is for Chromium alone; leave it out with Firefox")
	}
	if err := o.checkIsolation(); err != nil {
		return err
	}
	o.StorageState = nil
	if encoded, _ := json.Marshal(o); len(encoded) > maxOptions {
		return fault.Validation.New("the instance's options are %d bytes, over the limit of %d; send fewer", len(encoded), maxOptions)
	}
	return nil
}

// forChromiumAlone names an option that is given and that Firefox does not have, if there is one.
func (o StartOptions) forChromiumAlone() string {
	switch {
	case Or(o.UseRemoteDebuggingPort, false):
		return "useRemoteDebuggingPort"
	case o.ChromiumVersion != "":
		return "chromiumVersion"
	case len(o.Extensions) > 0:
		return "extensions"
	case o.ExtensionsDir != "":
		return "extensionsDir"
	case len(o.ExtensionsStoreIDs) > 0:
		return "extensionsStoreIds"
	}
	return ""
}

// IsStealthy reports whether the options ask for stealth, which Firefox does not have.
func (o StartOptions) IsStealthy() bool { return o.Browser != Firefox && Or(o.Stealth, true) }

// With returns the options with those that newer gives in their place.
func (o StartOptions) With(newer StartOptions) StartOptions {
	if newer.Viewport.Set || newer.NoViewport != nil {
		o.Viewport, o.NoViewport = Nullable[Viewport]{}, nil
	}
	if newer.Server != "" && newer.Server != o.Server {
		// One proxy's password must not be sent to another.
		o.Username, o.Password = "", ""
	}
	return Overlay(o, newer)
}

// Overlay returns the struct base with each field that is set in over replaced.
func Overlay[T any](base, over T) T {
	to, from := reflect.ValueOf(&base).Elem(), reflect.ValueOf(over)
	for _, field := range reflect.VisibleFields(to.Type()) {
		if value := from.FieldByIndex(field.Index); !field.Anonymous && !value.IsZero() {
			to.FieldByIndex(field.Index).Set(value)
		}
	}
	return base
}

// Or returns the value of an optional parameter, or its default.
func Or[T any](given *T, fallback T) T {
	if given == nil {
		return fallback
	}
	return *given
}
