package msg

import (
	"time"

	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/web"
)

// InLoop is part of every request of the agent loop. None of them starts an instance.
type InLoop struct {
	OnTab
	TimeoutMs int `json:"timeoutMs,omitempty" rule:"min=1,max=30000" doc:"Bounds the whole operation. Default 10000."`
	Instance
}

// TakeSnapshot reads a tab as an accessibility tree.
type TakeSnapshot struct {
	web.SnapshotOptions
	InLoop
	Gated
}

// Snapshot answers TakeSnapshot.
type Snapshot struct {
	web.Snapshot
	TabID int `json:"tabId"`
	Dialogs
}

// Control is part of the requests that act on a page.
type Control struct {
	Snapshot *web.SnapshotOptions `json:"snapshot,omitempty" doc:"Answer with a new snapshot too, taken with these options; {} for the defaults."`
	InLoop
	Gated
}

// Act does one action.
type Act struct {
	web.Action
	Dialog *web.DialogPolicy `json:"dialog,omitempty" doc:"How to answer the first dialog, if it matches. Any other is dismissed, and fails the action."`
	Control
}

// Wait waits for a condition.
type Wait struct {
	Condition web.Condition `json:"condition" rule:"required"`
	InLoop
}

// Batch does actions and waits in order, under one hold of the gate, until one fails.
type Batch struct {
	Steps []Step `json:"steps" rule:"required,min=1,max=200"`
	Control
}

// StepAction is an action that a step may leave empty.
type StepAction web.Action

// Step is an action, or a condition to wait for.
type Step struct {
	StepAction
	Dialog    *web.DialogPolicy `json:"dialog,omitempty"`
	Condition *web.Condition    `json:"condition,omitempty"`
}

// Validate checks that the step is one or the other.
func (s Step) Validate() error {
	switch {
	case s.Condition == nil:
		return web.Action(s.StepAction).Validate()
	case s.Kind != "":
		return fault.Invalid("condition", "cannot share a step with an action; make them two steps")
	}
	return nil
}

// Done answers Act, Wait and Batch.
type Done struct {
	OK         bool          `json:"ok"`
	TabID      int           `json:"tabId"`
	URL        string        `json:"url" doc:"The tab's address afterwards."`
	ElapsedMs  int64         `json:"elapsedMs"`
	Steps      int           `json:"steps,omitempty" doc:"How many steps of a batch ran."`
	OpenedTabs []int         `json:"openedTabs,omitempty" doc:"The ids of tabs that the action opened."`
	Downloads  []Download    `json:"downloads,omitempty" doc:"Downloads that the action started."`
	Snapshot   *web.Snapshot `json:"snapshot,omitempty"`
	Dialogs

	// Began and Effects tell the instance what to look for, to fill in OpenedTabs and Downloads.
	Began   time.Time   `json:"-"`
	Effects web.Effects `json:"-"`
}

// FindElements describes the elements that match a target, or a page's controls.
type FindElements struct {
	web.Query
	InLoop
}
