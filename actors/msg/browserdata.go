package msg

import (
	"time"

	"github.com/troupe-project/troupe/internal/fault"
)

// GetCookies reads an instance's cookies.
type GetCookies struct {
	URL *Address `json:"url,omitempty" doc:"Only those that would be sent to this URL."`
	AutoStart
}

// Validate refuses a URL that is not absolute.
func (g GetCookies) Validate() error {
	if g.URL != nil && g.URL.Scheme() == "" {
		return fault.Invalid("url", "must be an absolute URL, like https://example.com/")
	}
	return nil
}

// CookieList answers GetCookies.
type CookieList struct {
	Cookies []Cookie `json:"cookies"`
}

// SetCookies sets all of its cookies, or none.
type SetCookies struct {
	Cookies []Cookie `json:"cookies" rule:"required,max=10000"`
	AutoStart
}

// CookiesAdded answers SetCookies.
type CookiesAdded struct {
	Added int `json:"added"`
}

// ClearCookies removes every cookie.
type ClearCookies struct{ AutoStart }

// CookiesCleared answers ClearCookies.
type CookiesCleared struct {
	Cleared bool `json:"cleared"`
}

// GetStorageState exports cookies and local storage.
type GetStorageState struct{ AutoStart }

// LogQuery is part of the requests that read a log.
type LogQuery struct {
	TabID int       `json:"tabId,omitempty" rule:"min=1" doc:"Only this open tab's entries."`
	Since time.Time `json:"since,omitzero"`
	Clear bool      `json:"clear,omitempty" doc:"Remove the entries that are returned."`
}

// GetConsole reads console lines and uncaught errors.
type GetConsole struct {
	LogQuery
	Type string `json:"type,omitempty" doc:"Only lines of this type, such as log, warning, error or pageerror."`
	AutoStart
}

// ConsoleLine is one entry of the console log.
type ConsoleLine struct {
	Timestamp time.Time `json:"timestamp"`
	Type      string    `json:"type"`
	Text      string    `json:"text"`
	TabID     int       `json:"tabId"`
}

// ConsoleLog answers GetConsole.
type ConsoleLog struct {
	Logs    []ConsoleLine `json:"logs"`
	Count   int           `json:"count"`
	Dropped int           `json:"dropped" doc:"Older entries that the log had no room for."`
	Capture string        `json:"capture" rule:"enum=available|partial"`
	Reason  string        `json:"reason,omitempty" doc:"What a partial capture lacks."`
}

// GetNetwork reads the network log.
type GetNetwork struct {
	LogQuery
	AutoStart
}

// NetworkEntry is one request in the network log.
type NetworkEntry struct {
	ID           int       `json:"id"`
	Timestamp    time.Time `json:"timestamp"`
	Method       string    `json:"method"`
	URL          string    `json:"url"`
	Status       *int      `json:"status" doc:"Null when no response came."`
	ResourceType string    `json:"resourceType"`
	TabID        int       `json:"tabId"`
	Failure      string    `json:"failure,omitempty"`
}

// NetworkLog answers GetNetwork.
type NetworkLog struct {
	Logs    []NetworkEntry `json:"logs"`
	Count   int            `json:"count"`
	Dropped int            `json:"dropped" doc:"Older entries that the log had no room for."`
}

// GetResponseBody reads the body of an entry of the network log.
type GetResponseBody struct {
	ID int `json:"-" path:"id"`
	Instance
}

// GetHAR exports the network log.
type GetHAR struct {
	LogQuery
	Bodies bool `json:"bodies,omitempty" doc:"Include the response bodies that the browser still has."`
	Instance
}

// Download is a file that a page has saved.
type Download struct {
	ID        string    `json:"id"`
	URL       string    `json:"url"`
	Filename  string    `json:"filename"`
	State     string    `json:"state" rule:"enum=running|completed|failed"`
	Size      int64     `json:"size"`
	TabID     int       `json:"tabId,omitempty"`
	Timestamp time.Time `json:"timestamp"`
}

// The states of a download.
const (
	DownloadRunning   = "running"
	DownloadCompleted = "completed"
	DownloadFailed    = "failed"
)

// ListDownloads lists an instance's downloads.
type ListDownloads struct{ Instance }

// DownloadList answers ListDownloads.
type DownloadList struct {
	Downloads []Download `json:"downloads"`
}

// GetDownload reads a download, once it has finished.
type GetDownload struct {
	ID string `json:"-" path:"id"`
	Instance
}

// DeleteDownload removes a download.
type DeleteDownload struct {
	ID string `json:"-" path:"id"`
	Instance
}

// DownloadDeleted answers DeleteDownload.
type DownloadDeleted struct {
	Deleted string `json:"deleted"`
}
