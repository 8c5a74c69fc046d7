package msg

import (
	"encoding/base64"
	"encoding/json"
	"strings"
	"unicode/utf8"

	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/web"
)

// OnTab is part of every request to one tab.
type OnTab struct {
	TabID    int    `json:"tabId,omitempty" rule:"min=1" doc:"An open tab; by default the active one."`
	Tab      string `json:"tab,omitempty" doc:"A tab's name, from /tab/open, in place of tabId."`
	Who      string `json:"who,omitempty" rule:"max=128" doc:"The caller. A tab that another has claimed answers TAB_CLAIMED."`
	Activity string `json:"activity,omitempty" rule:"max=64" doc:"What the request is part of, for others to read in the tab's claim."`
	InTurn   bool   `json:"inTurn,omitempty" doc:"Queue for the tab's gate, even to read."`
}

// Points reports whether the request says which tab it wants.
func (o OnTab) Points() bool { return o.TabID != 0 || o.Tab != "" }

// ChosenTab is the tab that the request is for.
func (o OnTab) ChosenTab() OnTab { return o }

// Gated is part of each request that takes control of its tab.
type Gated struct {
	Queue bool `json:"queue,omitempty" doc:"Wait for a busy tab, in place of TAB_BUSY."`
}

// Dialogs is part of each answer that reports dialogs.
type Dialogs struct {
	Dialogs []Dialog `json:"dialogs,omitempty" doc:"Dialogs that troupe has answered on this tab since it last reported any."`
}

// Report sets the dialogs.
func (d *Dialogs) Report(dialogs []Dialog) { d.Dialogs = dialogs }

// Tab is one line about a tab.
type Tab struct {
	ID       int    `json:"id"`
	URL      string `json:"url"`
	Title    string `json:"title"`
	IsActive bool   `json:"isActive"`
	Crashed  bool   `json:"crashed,omitempty"`
	Claim    *Claim `json:"claim,omitempty" doc:"Present on a named tab."`
}

// ListTabs lists an instance's tabs.
type ListTabs struct{ AutoStart }

// CloseTab closes a tab, unless it is the last.
type CloseTab struct {
	OnTab
	AutoStart
}

// TabClosed answers CloseTab.
type TabClosed struct {
	Closed    int `json:"closed"`
	Remaining int `json:"remaining"`
}

// Loading is part of each request that navigates.
type Loading struct {
	WaitUntil web.LoadState `json:"waitUntil,omitempty" rule:"enum=commit|domcontentloaded|load" doc:"How far the page must load; load by default."`
	TimeoutMs int           `json:"timeoutMs,omitempty" rule:"min=1,max=30000"`
	Gated
}

// Browse loads a URL, in a new tab unless it names one.
type Browse struct {
	URL Address `json:"url" rule:"required"`
	OnTab
	Loading
	Active              *bool `json:"active,omitempty" doc:"Make the tab the active one; true by default."`
	OnlyIfNotExists     bool  `json:"onlyIfNotExists,omitempty" doc:"Use a tab that is on this URL already, without loading it again."`
	IgnoreGetParameters bool  `json:"ignoreGetParameters,omitempty" doc:"With onlyIfNotExists, compare URLs without their queries."`
	AutoStart
}

// Destination is the URL that the request loads.
func (b Browse) Destination() *Address { return &b.URL }

// Travel is part of the requests that move through a tab's history.
type Travel struct {
	OnTab
	Loading
	Instance
}

// Back, Forward and Reload do what a browser's buttons do.
type (
	Back    struct{ Travel }
	Forward struct{ Travel }
	Reload  struct{ Travel }
)

// Navigation is where a tab has arrived.
type Navigation struct {
	TabID        int    `json:"tabId"`
	URL          string `json:"url"`
	RequestedURL string `json:"requestedUrl"`
	Title        string `json:"title"`
	HTTPStatus   *int   `json:"httpStatus" doc:"Null when no HTTP response was loaded."`
	Created      bool   `json:"created" doc:"The tab is new."`
	Reused       bool   `json:"reused" doc:"The tab was open already."`
	ElapsedMs    int64  `json:"elapsedMs"`
	Dialogs
}

// Eval runs a script in a tab.
type Eval struct {
	Script       string    `json:"script,omitempty" body:"text" doc:"An expression, statements, or a function to call. A promise is awaited."`
	ScriptBase64 string    `json:"scriptBase64,omitempty" doc:"The script in base64; or true, to say that script is."`
	World        web.World `json:"world,omitempty" rule:"enum=main|isolated" doc:"By default isolated under stealth, else main."`
	TimeoutMs    int       `json:"timeoutMs,omitempty" rule:"min=1,max=30000"`
	OnTab
	AutoStart
}

// Source returns the script, however it was given.
func (e Eval) Source() (string, error) {
	encoded := e.ScriptBase64
	if encoded == "true" {
		encoded = e.Script
	} else if encoded == "" || encoded == "false" {
		return e.Script, nil
	}
	// A plus that was not escaped in a query reads as a space.
	standard := strings.NewReplacer("-", "+", "_", "/", " ", "+", "=", "").Replace(encoded)
	source, err := base64.RawStdEncoding.DecodeString(standard)
	if err != nil || !utf8.Valid(source) {
		return "", fault.Invalid("scriptBase64", "must be the base64 of UTF-8 text")
	}
	return string(source), nil
}

// Validate refuses a request without a script.
func (e Eval) Validate() error {
	source, err := e.Source()
	if err == nil && source == "" {
		return fault.Missing("script")
	}
	return err
}

// Evaluation is a script's value.
type Evaluation struct {
	Result json.RawMessage `json:"result,omitempty" doc:"Absent when the value is undefined."`
	Dialogs
}

// GetHTML reads a tab's document.
type GetHTML struct {
	OnTab
	AutoStart
}

// GetText reads a tab's text.
type GetText struct {
	Format      string `json:"format,omitempty" rule:"enum=text|markdown"`
	MainContent bool   `json:"mainContent,omitempty" doc:"Leave out navigation, sidebars and the like."`
	OnTab
	AutoStart
}
