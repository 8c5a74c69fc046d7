package drive

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/cmd/troupe/link"
	"github.com/troupe-project/troupe/cmd/troupe/model"
	"github.com/troupe-project/troupe/httpapi/api"
	"github.com/troupe-project/troupe/internal/fault"
)

// Session is one caller's view of a server.
type Session struct {
	Server    *link.Server
	BrowserID int
	// Tab is the named tab to work in. Without one, the caller has a tab of its own.
	Tab string
	Who string
	// Temporary says that nobody else will come back for the session's tab.
	Temporary bool
	// These say how a browser is started. Engine is as --engine takes it.
	Engine              string
	Headless, NoStealth bool
	// OpensFiles lets file URLs be loaded, which is for a person and never for a model.
	OpensFiles bool
	// Model is asked about a description that is unclear. It may be nil, or fail with NoModel.
	Model func() (*model.Model, error)
	// Note takes remarks on work in progress.
	Note func(text string)
	// Shell is the caller's own terminal, if it may have one.
	Shell *OwnShell

	// Deputy says that the server is acting for the caller, and fails with ErrCallerNeeded where it cannot.
	Deputy bool

	// activity is the function that is running.
	activity string
}

// ErrCallerNeeded says that a function has done nothing, and needs its caller's environment or files.
var ErrCallerNeeded = errors.New("only the caller's own process can do this")

// TabName is the tab that the session works in. Callers with different names
// have different tabs, so none of them ever lands on another's page.
func (s *Session) TabName() string {
	switch {
	case s.Tab != "":
		return s.Tab
	case s.Who != "":
		return "main:" + s.Who
	default:
		return "main"
	}
}

func (s *Session) onTab() msg.OnTab {
	return msg.OnTab{Tab: s.TabName(), Who: s.Who, Activity: s.activity, InTurn: true}
}

// running keeps a request from starting a browser.
func running() msg.AutoStart { return msg.AutoStart{Start: new(false)} }

// call runs an operation on the session's browser. It fails with NothingOpen if
// there is no such browser or tab.
func call[Request, Answer any](ctx context.Context, s *Session, op api.Op[Request, Answer], request Request) (Answer, error) {
	answer, err := link.Call(ctx, s.Server, op, s.BrowserID, request)
	if fault.TabNotFound.Is(err) && s.adoptPage(ctx) {
		answer, err = link.Call(ctx, s.Server, op, s.BrowserID, request)
	}
	f, ok := errors.AsType[*fault.Fault](err)
	switch {
	case !ok:
	case fault.NoServer.Is(f) || f.Details["reason"] == "no_instance":
		err = fault.NothingOpen.New("No browser is open; go_to a page first")
	case f.Details["tab"] != nil && s.Tab != "":
		err = fault.NothingOpen.New("No tab is named %q; `troupe browser tab ls` lists the tabs, and `tab open` opens one", s.Tab)
	case f.Details["tab"] != nil:
		err = fault.NothingOpen.New("No page is open in your tab, %q; go_to a page first", s.TabName())
	}
	return answer, err
}

// adoptPage makes the active page the main tab, in a browser that was opened
// through the API and that nobody has named a tab in.
func (s *Session) adoptPage(ctx context.Context) bool {
	if s.Tab != "" || s.Who != "" {
		return false
	}
	tabs, err := link.Call(ctx, s.Server, api.ListTabs, s.BrowserID, msg.ListTabs{AutoStart: running()})
	active := slices.IndexFunc(tabs, func(tab msg.Tab) bool { return tab.IsActive && tab.URL != "about:blank" })
	if err != nil || active < 0 || slices.ContainsFunc(tabs, func(tab msg.Tab) bool { return tab.Claim != nil }) {
		return false
	}
	_, err = link.Call(ctx, s.Server, api.OpenTab, s.BrowserID, msg.OpenTab{Name: s.TabName(), TabID: tabs[active].ID, AutoStart: running()})
	return err == nil
}

// Tabs lists the browser's tabs.
func (s *Session) Tabs(ctx context.Context) ([]msg.Tab, error) {
	return call(ctx, s, api.ListTabs, msg.ListTabs{AutoStart: running()})
}

// Describe returns the running browser's metadata.
func (s *Session) Describe(ctx context.Context) (msg.Metadata, error) {
	return call(ctx, s, api.Metadata, msg.GetMetadata{AutoStart: running()})
}

// Claim opens the session's tab, and first the server and the browser if need be.
func (s *Session) Claim(ctx context.Context, purpose, needs string) (msg.Tab, error) {
	request := msg.OpenTab{Name: s.TabName(), Who: s.Who, Purpose: purpose, Needs: needs, Temporary: s.Temporary, AutoStart: running()}
	if err := request.Validate(); err != nil {
		return msg.Tab{}, err
	}
	// The browser's last user may be stopping it just now.
	for again := true; ; again = false {
		if err := s.Start(ctx); err != nil {
			return msg.Tab{}, err
		}
		tab, err := call(ctx, s, api.OpenTab, request)
		if lost := fault.NothingOpen.Is(err) || fault.BrowserDisconnected.Is(err); !lost || !again {
			return tab, err
		}
	}
}

// Reach fails unless the session's tab is open, and the session may use it.
func (s *Session) Reach(ctx context.Context) error {
	_, err := s.tabID(ctx)
	return err
}

// CloseTab closes the session's tab.
func (s *Session) CloseTab(ctx context.Context) (Result, error) {
	closed, err := call(ctx, s, api.CloseTab, msg.CloseTab{OnTab: s.onTab(), AutoStart: running()})
	return Result{Text: "Closed tab " + strconv.Quote(s.TabName()), Answer: closed}, err
}

// StopBrowser ends the browser, and with it a server that has nothing else to do.
func (s *Session) StopBrowser(ctx context.Context) (msg.Changed, error) {
	stopped, err := call(ctx, s, api.Stop, msg.Stop{})
	if err != nil && !fault.NothingOpen.Is(err) {
		return stopped, err
	}
	if failure := s.Server.Release(ctx); failure != nil {
		return stopped, failure
	}
	return stopped, err
}
