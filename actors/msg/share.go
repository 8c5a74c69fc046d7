package msg

import (
	"context"
	"errors"
	"regexp"
	"strconv"
	"time"

	"github.com/troupe-project/troupe/internal/fault"
)

// Shares is the service of share links.
const Shares Service = "shares"

// SharePrefix begins the token of every share.
const SharePrefix = "share_"

// CreateShare makes a link to the page of one running terminal, browser or display.
type CreateShare struct {
	Target     string `json:"target" rule:"required" doc:"Like terminal-3, browser-1 or display-2."`
	Readonly   *bool  `json:"readonly,omitempty" doc:"True by default. A writable terminal is a full shell, and a writable display nearly so."`
	TTLSeconds int    `json:"ttlSeconds,omitempty" rule:"min=1,max=2592000" doc:"How long the link lasts; an hour by default."`
}

var shareable = regexp.MustCompile(`^(browser|terminal|display)-(0|[1-9]\d{0,4})$`)

// ParseTarget reads an address that can be shared.
func ParseTarget(target string) (kind Kind, id int, err error) {
	match := shareable.FindStringSubmatch(target)
	if match == nil || target == TerminalKind.Label(0) {
		return "", 0, fault.Invalid("target", "must be like terminal-3, browser-1 or display-2")
	}
	id, err = strconv.Atoi(match[2])
	return Kind(match[1]), id, err
}

// Share describes a link, without its token.
type Share struct {
	ID        string    `json:"id"`
	Target    string    `json:"target"`
	Readonly  bool      `json:"readonly"`
	ExpiresAt time.Time `json:"expiresAt"`
}

// NewShare is the only time that a link's token is shown.
type NewShare struct {
	Share
	Token string `json:"token"`
	URL   string `json:"url"`
}

// ListShares asks for the ShareList.
type ListShares struct{}

// ShareList is the shares that have not ended, soonest to expire first.
type ShareList struct {
	Shares []Share `json:"shares"`
}

// DeleteShare ends a share, and closes its sockets.
type DeleteShare struct {
	ID string `json:"-" path:"id"`
}

// CheckShare asks for the *Grant of a token, which is nil if it has none.
type CheckShare struct{ Token string }

// Grant is what a share's token allows, until Lasts ends.
type Grant struct {
	Share
	Lasts context.Context
	// TargetLasts is the Life.Lasts that Lasts derives from.
	TargetLasts context.Context
}

// ErrSharePaused is the cause of Grant.Lasts ending for a share that the next server will honour.
var ErrSharePaused = errors.New("the server is stopping")

// Ended reports whether there is a share, and it is over for good.
func (g *Grant) Ended() bool {
	// A context wakes its waiters before it cancels its children, so one who
	// has seen the target end may not find that in Lasts yet.
	return g != nil && (g.TargetLasts.Err() != nil || g.Lasts.Err() != nil) && !errors.Is(context.Cause(g.Lasts), ErrSharePaused)
}

// GetLife asks a browser, terminal or display for its Life, and starts nothing.
type GetLife struct{}

// Life is one run of what an address names.
type Life struct {
	// Identity tells it from any other run at the address, across servers too.
	Identity string
	// Lasts ends before another run can take the address.
	Lasts context.Context
}
