package msg

import (
	"time"

	"github.com/troupe-project/troupe/internal/fault"
)

// ClaimSilence is how long a claim without an estimate outlasts its owner's last request.
const ClaimSilence = 2 * time.Minute

// OpenTab claims a named tab, and opens it if there is none of that name.
type OpenTab struct {
	Name    string `json:"name" rule:"required,min=1,max=200"`
	Who     string `json:"who,omitempty" rule:"max=128" doc:"The owner. While the claim lasts, callers with another who get TAB_CLAIMED."`
	Purpose string `json:"purpose,omitempty" rule:"max=500"`
	Needs   string `json:"needs,omitempty" doc:"How long the claim lasts, like 30s, 10m or 2h. Without it, until two minutes of silence."`
	TabID   int    `json:"tabId,omitempty" rule:"min=1" doc:"Give the name to this open tab, such as a popup."`
	// Temporary is for an owner that may be killed before it can close its tab.
	Temporary bool `json:"temporary,omitempty" doc:"Close the tab and its popups once it has gone unused for --instance-max-age."`
	AutoStart
}

// Estimate is how long the tab is needed, or zero.
func (o OpenTab) Estimate() time.Duration {
	estimate, _ := time.ParseDuration(o.Needs)
	return estimate
}

// Validate refuses an estimate that is no length of time.
func (o OpenTab) Validate() error {
	if o.Needs != "" && o.Estimate() <= 0 {
		return fault.Invalid("needs", "must be a length of time, like 30s, 10m or 2h")
	}
	return nil
}

// Claim says who uses a named tab.
type Claim struct {
	Name         string    `json:"name"`
	Who          string    `json:"who"`
	Purpose      string    `json:"purpose"`
	OpenedAt     time.Time `json:"openedAt"`
	NeededUntil  time.Time `json:"neededUntil,omitzero" doc:"The end of the owner's estimate, if it gave one."`
	LastUsedAt   time.Time `json:"lastUsedAt"`
	LastActivity string    `json:"lastActivity,omitempty"`
	Held         bool      `json:"held" doc:"False once the claim has run out, and anyone may take or close the tab."`
}
