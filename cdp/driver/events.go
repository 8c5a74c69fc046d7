package driver

import (
	"time"

	"github.com/troupe-project/troupe/internal/web"
)

// Observer hears a session's events one at a time, in order, and never blocks.
// A page's first event is PageOpened, and its last PageClosed.
type Observer func(page Page, event Event)

// Event is one of the types below.
type Event any

// PageOpened announces a page, whoever opened it.
type PageOpened struct {
	// Opener is nil unless another page opened this one.
	Opener Page
}

// PageClosed says that a page was closed. It is not sent when the whole browser goes.
type PageClosed struct{}

// PageCrashed says that the page's renderer has died.
type PageCrashed struct{}

// Navigated says that the top frame has a new URL, by a new document or within
// one. It is not sent for a page's first blank document.
type Navigated struct {
	URL          string
	RequestedURL string
	HTTPStatus   int
	// Failure is set, in the browser's words, when URL could not be loaded.
	Failure string
	// ByDriver is true when Page.Navigate asked for it.
	ByDriver bool
}

// Titled says that the top document has a new title.
type Titled struct{ Title string }

// Logged is a console line or an uncaught error.
type Logged struct {
	Time time.Time
	// Type is "log", "info", "warning", "error", "debug" and so on, or "pageerror".
	Type string
	Text string
}

// Exchanged says that a request was answered, redirected or has failed.
type Exchanged struct{ web.Exchange }

// DialogOpened says that the page is stopped until its dialog is answered.
type DialogOpened struct{ web.Dialog }

// DialogClosed says that someone has answered it.
type DialogClosed struct{}

// DownloadStarted announces a download. The page is nil if it is not known.
type DownloadStarted struct {
	ID       string
	URL      string
	Filename string
}

// DownloadEnded follows each DownloadStarted, with a nil page. Path is the saved
// file, or empty when the download failed.
type DownloadEnded struct {
	ID   string
	Path string
	Size int64
}
