package msg

import (
	"time"

	"github.com/troupe-project/troupe/internal/record"
)

// RecordVisit tells History of a visit.
type RecordVisit struct{ record.Visit }

// RetitleVisit tells History of a title that came after its visit.
type RetitleVisit struct {
	ID    record.ID
	Title string
}

// RecordCommand tells History of a command, or of a later state of one.
type RecordCommand struct{ record.Command }

// ForgetCommands tells History to delete a terminal's commands.
type ForgetCommands struct{ TerminalID int }

// ListCommands asks for a terminal's newest commands: a []record.Command, oldest first.
type ListCommands struct{ TerminalID, Limit int }

// GetCommand asks for a *record.Command, which is nil if there is none.
type GetCommand struct{ ID record.ID }

// VisitFilter selects visits.
type VisitFilter struct {
	Since     time.Time `json:"since,omitzero" doc:"Only visits at this time or later."`
	Before    time.Time `json:"before,omitzero" doc:"Only visits earlier than this time."`
	Domain    string    `json:"domain,omitempty" rule:"min=1,max=255" doc:"Only visits to this host name, in any letter case."`
	BrowserID *int      `json:"browser_id,omitempty" rule:"min=0,max=65535" doc:"Only visits of this browser. The address does not filter."`
}

// The sizes of a page of Visits.
const DefaultVisits, MaxVisits = 50, 500

// ListVisits asks for a page of Visits.
type ListVisits struct {
	VisitFilter
	Limit  int `json:"limit,omitempty" rule:"min=1,max=500" doc:"Default: 50."`
	Offset int `json:"offset,omitempty" rule:"min=0"`
}

// Visits is a page of browsing history, newest first.
type Visits struct {
	Entries []record.Visit `json:"entries"`
	Total   int            `json:"total"`
	HasMore bool           `json:"has_more"`
	Limit   int            `json:"limit"`
	Offset  int            `json:"offset"`
	Dropped int            `json:"dropped,omitempty" doc:"Records lost since the server started, because the disk did not take them."`
}

// DeleteVisits deletes the selected visits.
type DeleteVisits struct{ VisitFilter }

// VisitsDeleted answers DeleteVisits.
type VisitsDeleted struct {
	Deleted int `json:"deleted"`
}
