package engine

import (
	"context"

	"github.com/troupe-project/troupe/cdp/driver"
)

// Order asks for a session. It is answered with a *Lease.
type Order struct {
	Plan *Plan
	// Holder names the instance, to whoever wants its profile.
	Holder string
	// Observe is nil in a pool's order for a process alone, without a session.
	Observe driver.Observer
	// Life is how long the session is wanted. When it ends, so does the session, at once.
	Life context.Context
}

// Lease is a session, and the process that it lives in, which it may share.
type Lease struct {
	Session driver.Session
	Process driver.Process
	// KeptDir is the folder of a named profile, or empty.
	KeptDir string
	// DownloadDir is the holder's to remove, so that its files can outlast a crash.
	DownloadDir string

	// Wait returns once the session is gone and its profile is free: nil after a
	// clean end, else what went wrong.
	Wait func() error
	// End lets the session save its profile until ctx ends, and returns once it is gone.
	End func(ctx context.Context)
}
