package pagestate

import (
	"sync"

	"github.com/troupe-project/troupe/cdp/driver"
)

// Audience makes a session's observer hear one event at a time.
type Audience struct {
	mu      sync.Mutex
	observe driver.Observer
}

// Set replaces the observer. With nil, nobody hears.
func (a *Audience) Set(observe driver.Observer) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.observe = observe
}

// Emit tells the observer of one event.
func (a *Audience) Emit(page driver.Page, event driver.Event) {
	a.Address(func(observe driver.Observer) { observe(page, event) })
}

// Address lends speak the observer, if there is one, and keeps others quiet meanwhile.
func (a *Audience) Address(speak func(driver.Observer)) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.observe != nil {
		speak(a.observe)
	}
}
