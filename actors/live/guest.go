package live

import (
	"slices"
	"strings"

	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/internal/fault"
)

const blank = "about:blank"

// guestPages begin the URLs of the pages that a guest may see and use. The rest,
// such as files and the browser's settings, show what a share was not given.
var guestPages = []string{"http:", "https:", "data:", "blob:http", blank, "chrome-error:", "about:neterror", "about:certerror"}

// ForGuests reports whether a guest may see the page at a URL.
func ForGuests(url string) bool {
	return slices.ContainsFunc(guestPages, func(prefix string) bool { return strings.HasPrefix(url, prefix) })
}

// mayUse covers the moment before the instance hears of a page, and withholds it.
func (v *Viewer) mayUse(page driver.Page) bool {
	state, _ := page.State()
	return !v.Guest || ForGuests(state.URL)
}

// mayLoad is the rule that a guest's address bar has on top of those of /browse.
func (v *Viewer) mayLoad(address msg.Address) error {
	if scheme := address.Scheme(); v.Guest && scheme != "http" && scheme != "https" && address != blank {
		return fault.Invalid("url", "must be an http or https URL in a shared view")
	}
	return nil
}

// mayHear leaves a guest without a failure's details, which can list the tabs that are withheld.
func (v *Viewer) mayHear(outcome error) error {
	if outcome == nil || !v.Guest {
		return outcome
	}
	failure := fault.From(outcome)
	return failure.Code.New("%s", failure.Message)
}

// pastes reports whether an event may read the browser's own clipboard, which
// other instances and the desktop share. A viewer's paste comes as text.
func pastes(event driver.Input) bool {
	switch e := event.(type) {
	case driver.Mouse:
		return e.Button != "" && e.Button != "left" && e.Button != "right"
	case driver.Key:
		isV := e.KeyCode == 'V' || e.Code == "KeyV" || strings.EqualFold(e.Key, "v")
		isInsert := e.KeyCode == 45 || e.Code == "Insert" || e.Key == "Insert"
		return isInsert || e.Key == "Paste" || e.Code == "Paste" || (isV && e.Modifiers&(driver.Control|driver.Meta) != 0)
	}
	return false
}
