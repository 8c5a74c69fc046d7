// Package agent is the one action engine: it reads a page as an accessibility
// tree, acts on its elements as a person would, and waits for what follows. It
// needs only a driver.Page, so it is the same in every browser.
package agent

import (
	"strconv"
	"sync/atomic"

	"github.com/troupe-project/troupe/cdp/driver"
)

// Agent works one page. Wait and Query may run beside anything; the caller
// keeps its other methods from running beside each other.
type Agent struct {
	page     driver.Page
	idPrefix string
	latest   atomic.Pointer[observation]
	uploads  uploads
}

// observations are numbered across pages, so that one page's id is never good on another.
var observations atomic.Int64

// New returns the agent of a page. Its snapshot ids begin with idPrefix, and it
// keeps uploaded files under scratchDir.
func New(page driver.Page, idPrefix, scratchDir string) *Agent {
	return &Agent{page: page, idPrefix: idPrefix, uploads: uploads{parent: scratchDir}}
}

// RemoveUploads removes the files that were uploaded to the page.
func (a *Agent) RemoveUploads() { a.uploads.remove() }

func (a *Agent) newID() string {
	return a.idPrefix + ":" + strconv.FormatInt(observations.Add(1), 10)
}
