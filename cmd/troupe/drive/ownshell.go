package drive

import (
	"context"
	"sync"
	"time"

	"github.com/troupe-project/troupe/actors/msg"
)

const (
	// orphanLife is how long a shell outlasts an owner that was killed. It is long,
	// since an owner may only be suspended.
	orphanLife    = time.Hour
	renewInterval = time.Minute
)

// ownShellOptions have a size that suits a model.
var ownShellOptions = msg.SessionOptions{Cols: 120, Rows: 40, IdleTimeout: int(orphanLife / time.Second)}

// OwnShell remembers a caller's terminal from one call to the next.
type OwnShell struct {
	mu           sync.Mutex
	id           int
	stopRenewing context.CancelFunc
}

// keep uses the terminal now and then, until it is forgotten. The caller holds mu.
func (o *OwnShell) keep(use func()) {
	ctx, stop := context.WithCancel(context.Background())
	o.stopRenewing = stop
	go func() {
		for ticks := time.Tick(renewInterval); ; {
			select {
			case <-ctx.Done():
				return
			case <-ticks:
				use()
			}
		}
	}()
}

func (o *OwnShell) forget() (id int) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.stopRenewing != nil {
		o.stopRenewing()
	}
	id, o.id = o.id, 0
	return id
}
