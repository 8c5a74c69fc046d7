// Package record holds what history keeps: page visits and terminal commands.
package record

import (
	"sync/atomic"
	"time"
)

// ID names a record. It is the microsecond at which the record was made, so ids
// sort by age, differ across restarts and fit a JavaScript number.
type ID int64

// Series is how many servers can give out ids that differ from each other's.
const Series = 256

var (
	lastID atomic.Int64
	// ownSeries is this server's, plus one, or 0 if it is on its own.
	ownSeries atomic.Int64
)

// UseSeries rounds later ids up to a series, which no other server may be using.
func UseSeries(series int) { ownSeries.Store(int64(series) + 1) }

// Series returns the series that an id is of.
func (id ID) Series() int { return int(id % Series) }

// NewID returns an id for a record made now.
func NewID() ID {
	for {
		last, next := lastID.Load(), time.Now().UnixMicro()
		if series := ownSeries.Load() - 1; series >= 0 {
			next = max(next, last+1)
			next += (series - next%Series + Series) % Series
		} else if next <= last && last-next < time.Second.Microseconds() {
			// Further back than a second the clock was set, and ids follow it.
			next = last + 1
		}
		if lastID.CompareAndSwap(last, next) {
			return ID(next)
		}
	}
}

// At returns the lowest id of a record made at t or later.
func At(t time.Time) ID { return ID(max(t.UnixMicro(), 0)) }

// Time is when the record was made.
func (id ID) Time() time.Time { return time.UnixMicro(int64(id)).UTC() }

// Visit is one navigation of one tab. Its URLs are already redacted. Domain and
// Timestamp follow from URL and ID, and are filled in when it is stored.
type Visit struct {
	ID           ID        `json:"id"`
	URL          string    `json:"url"`
	RequestedURL string    `json:"requestedUrl"`
	Title        string    `json:"title"`
	Domain       string    `json:"domain"`
	TabID        int       `json:"tabId"`
	BrowserID    int       `json:"browserId,string"`
	HTTPStatus   *int      `json:"httpStatus"`
	Error        *string   `json:"error"`
	Source       string    `json:"source"`
	Timestamp    time.Time `json:"timestamp"`
}

// Who began a visit.
const (
	SourceAPI  = "api"
	SourcePage = "page"
)

// Command is one command of one terminal: never its environment, input or output.
type Command struct {
	ID         ID        `json:"id"`
	TerminalID int       `json:"terminalId"`
	Command    string    `json:"command"`
	Status     string    `json:"status"`
	ExitCode   *int      `json:"exitCode,omitempty"`
	TimedOut   bool      `json:"timedOut,omitempty"`
	Started    time.Time `json:"started,omitzero"`
	Ended      time.Time `json:"ended,omitzero"`
}
