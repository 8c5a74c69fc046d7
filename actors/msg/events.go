package msg

import (
	"slices"
	"strings"
	"time"

	"github.com/troupe-project/troupe/internal/fault"
)

// The services that watch the others.
const (
	EventFeed Service = "events"
	Monitor   Service = "monitor"
)

// EventType is what has happened. It is also the name of the server-sent event.
type EventType string

// The types of event.
const (
	EventStarted         EventType = "started"
	EventStopped         EventType = "stopped"
	EventCrashed         EventType = "crashed"
	EventRestarted       EventType = "restarted"
	EventTabOpened       EventType = "tabOpened"
	EventTabClosed       EventType = "tabClosed"
	EventTabCrashed      EventType = "tabCrashed"
	EventNavigated       EventType = "navigated"
	EventTitled          EventType = "titled"
	EventDownloaded      EventType = "downloaded"
	EventCommandReceived EventType = "commandReceived"
	EventCommandFinished EventType = "commandFinished"
	EventActorRestarted  EventType = "actorRestarted"
	EventActorFailed     EventType = "actorFailed"
	EventShared          EventType = "shared"
	EventUnshared        EventType = "unshared"
)

var eventTypes = []EventType{
	EventStarted, EventStopped, EventCrashed, EventRestarted, EventTabOpened, EventTabClosed, EventTabCrashed,
	EventNavigated, EventTitled, EventDownloaded, EventCommandReceived, EventCommandFinished,
	EventActorRestarted, EventActorFailed, EventShared, EventUnshared,
}

// Event is told to the event feed, which gives it its time.
type Event struct {
	Type EventType `json:"type"`
	// Target is an address such as browser-2, or the path of an actor.
	Target string    `json:"target"`
	Time   time.Time `json:"time"`
	Cause  string    `json:"cause,omitempty"`

	TabID    int           `json:"tabId,omitempty"`
	URL      string        `json:"url,omitempty"`
	Title    string        `json:"title,omitempty"`
	Download *Download     `json:"download,omitempty"`
	Command  *CommandEntry `json:"command,omitempty"`
}

// FollowEvents asks for the events from now on.
type FollowEvents struct {
	Types  string `json:"types,omitempty" doc:"Only these types, with commas between them."`
	Target string `json:"target,omitempty" doc:"Only the events of one address, such as browser-2."`
	Recent bool   `json:"recent,omitempty" doc:"Begin with the last 100 crashes and failures."`
}

// WantedTypes returns the types that are asked for.
func (f FollowEvents) WantedTypes() []EventType {
	if f.Types == "" {
		return eventTypes
	}
	var types []EventType
	for name := range strings.SplitSeq(f.Types, ",") {
		types = append(types, EventType(strings.TrimSpace(name)))
	}
	return types
}

// Validate refuses a filter that nothing could pass.
func (f FollowEvents) Validate() error {
	for _, wanted := range f.WantedTypes() {
		if !slices.Contains(eventTypes, wanted) {
			return fault.Invalid("types", "has %q; choose from %v", wanted, eventTypes)
		}
	}
	return nil
}

// ListActors asks for the ActorList.
type ListActors struct{}

// ActorList is the supervision tree, parents first.
type ActorList struct {
	Actors []Actor `json:"actors"`
}

// Actor is one actor of the tree.
type Actor struct {
	Path        string `json:"path" doc:"Like browsers/browser-2/tab-1."`
	Calls       int    `json:"calls,omitempty" doc:"Requests that it has yet to answer."`
	Restarts    int    `json:"restarts,omitempty" doc:"How often it was made anew after a failure of its own."`
	LastFailure string `json:"lastFailure,omitempty"`
}

// GetUsage asks for Usage.
type GetUsage struct {
	Since time.Time `json:"since,omitzero" doc:"Only samples later than this time."`
}

// Usage is the last half hour of the machine's load, oldest first.
type Usage struct {
	Samples []UsageSample `json:"samples"`
}

// UsageSample is taken every two seconds.
type UsageSample struct {
	Time             time.Time `json:"time"`
	CPUPercent       float64   `json:"cpuPercent" doc:"Of all cores together, since the sample before."`
	MemoryUsedBytes  uint64    `json:"memoryUsedBytes"`
	MemoryTotalBytes uint64    `json:"memoryTotalBytes"`
	Calls            int       `json:"calls" doc:"Requests that actors have yet to answer."`
	Queued           int       `json:"queued" doc:"Requests that wait for room for a browser."`
}

// CountQueued asks how many requests wait for room for a browser, an int.
type CountQueued struct{}
