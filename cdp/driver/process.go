// Package driver is what every browser engine offers: a Process holds Sessions,
// and a Session holds Pages. Everything is safe for concurrent use, and every
// method that takes a context returns promptly when it ends, even if the browser
// is frozen. Failures that callers tell apart are faults: BrowserDisconnected
// once the page or browser has closed, PageCrashed, and those named per method.
package driver

import (
	"context"

	"github.com/troupe-project/troupe/internal/web"
)

// Launch describes a browser process. Whoever launches it owns the folders.
type Launch struct {
	Executable string
	ProfileDir string
	Headless   bool
	Stealth    bool
	// Env is added to the environment, for a display.
	Env       []string
	Arguments []string
	// Preferences are Firefox's, as name=value, and beat the driver's own.
	Preferences []string
	// Extensions are folders of unpacked extensions.
	Extensions []string
	QUIC       bool
	// DNSOverHTTPS is the resolver's URL, or empty for the system resolver alone.
	DNSOverHTTPS  string
	AllowFileURLs bool
	// HostsRouted says that the process is for isolated sessions that are Routed.
	// Only a whole process can keep WebRTC from going around a route.
	HostsRouted bool
	// Settings are those of the profile's own session.
	Settings Settings
}

// Settings describe a session. They hold in every page, frame and worker of it
// from before the first script runs.
type Settings struct {
	Identity web.Identity
	// Viewport is nil for pages that follow their window.
	Viewport    *web.Viewport
	Proxy       web.Proxy
	Rules       web.RequestRules
	DownloadDir string
}

// Routed reports whether the session's connections are bound to a proxy or to some domains.
func (s Settings) Routed() bool { return s.Proxy != (web.Proxy{}) || len(s.Rules.AllowDomains) > 0 }

// Launcher starts a browser, and leaves nothing running if it fails or ctx ends
// first. Its failures are BrowserLaunch, with the browser's last words.
type Launcher func(ctx context.Context, launch Launch) (Process, error)

// Process is one running browser.
type Process interface {
	Info() Info
	// Attach returns the session of the process's own profile. It is called at
	// most once. Pages that CDP clients open belong to this session.
	Attach(ctx context.Context, observe Observer) (Session, error)
	// Ping returns once the browser has shown that it is not hung.
	Ping(ctx context.Context) error
	// Wait returns once the process and its helpers are gone: nil after a clean
	// exit, else what went wrong.
	Wait() error
	// Close asks the browser to save its profile and exit, kills it when ctx
	// ends, and returns once it is gone.
	Close(ctx context.Context)
}

// Isolator is a Process that can hold many sessions.
type Isolator interface {
	Process
	// Isolate returns a new session that shares nothing with any other.
	Isolate(ctx context.Context, settings Settings, observe Observer) (Session, error)
}

// Info is what is known of a process at launch.
type Info struct {
	Pid int
	// Engine is the protocol: "cdp" or "bidi".
	Engine  string
	Name    string
	Version string
}

// Session is a set of pages that share cookies, storage and identity. It has
// one page when it is returned, and has told its observer so.
type Session interface {
	// Identity is the one in effect, with the browser's own values filled in.
	Identity() web.Identity
	// NewPage opens a blank page. The observer has its PageOpened on return.
	NewPage(ctx context.Context) (Page, error)
	// SetViewport sets the size of later pages; Page.Resize applies it to open ones.
	SetViewport(viewport *web.Viewport)
	Storage
	// Close disposes of an isolated session. The profile's own ends with its process.
	Close(ctx context.Context) error
}

// Storage is what a session remembers for sites.
type Storage interface {
	Cookies(ctx context.Context) ([]web.Cookie, error)
	// SetCookies sets all of the cookies or none.
	SetCookies(ctx context.Context, cookies []web.Cookie) error
	ClearCookies(ctx context.Context) error
	// LocalStorage reads that of every origin that the session has visited.
	LocalStorage(ctx context.Context) ([]web.OriginStorage, error)
	// SetLocalStorage writes it without a request reaching any site.
	SetLocalStorage(ctx context.Context, origins []web.OriginStorage) error
}
