package drive

import (
	"context"
	"fmt"
	"net/netip"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/httpapi/api"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/redact"
	"github.com/troupe-project/troupe/internal/web"
)

type destination struct {
	URL     string  `json:"url" rule:"required" doc:"An address, like example.com or http://localhost:3000/login."`
	Purpose string  `json:"purpose" rule:"max=500" doc:"What the tab is for, for others who share the browser."`
	Hours   float64 `json:"hours" cli:"flag" rule:"min=0,max=8760" doc:"How long the tab is needed."`
	Until   string  `json:"wait_until" cli:"flag" rule:"enum=commit|domcontentloaded|load" doc:"How far the page must load; load by default."`
}

func (s *Session) goTo(ctx context.Context, a destination) (Result, error) {
	typed, err := s.pathAsURL(a.URL)
	if err != nil {
		return Result{}, err
	}
	address, err := webAddress(typed, s.OpensFiles)
	if err != nil {
		return Result{}, err
	}
	browse := msg.Browse{URL: address, OnTab: s.onTab(), Loading: msg.Loading{WaitUntil: web.LoadState(a.Until)}, AutoStart: running()}
	if a.Purpose == "" && a.Hours == 0 {
		arrival, err := call(ctx, s, api.Browse, browse)
		if lacksOwnTab := fault.NothingOpen.Is(err) && s.Tab == ""; !lacksOwnTab && !fault.PageCrashed.Is(err) {
			return arrived(arrival, err)
		}
	}
	needs := ""
	if a.Hours > 0 {
		needs = seconds(a.Hours * 3600).String()
	}
	if _, err := s.Claim(ctx, a.Purpose, needs); err != nil {
		return Result{}, err
	}
	return arrived(call(ctx, s, api.Browse, browse))
}

func arrived(at msg.Navigation, err error) (Result, error) {
	text := "Navigated to " + at.URL
	if at.Title != "" {
		text += fmt.Sprintf(" (%q)", at.Title)
	}
	if status := msg.Or(at.HTTPStatus, 0); status >= 400 {
		text += fmt.Sprintf(", HTTP %d", status)
	}
	return Result{Text: text + describeDialogs(at.Dialogs), Answer: at}, err
}

// pathAsURL makes a file URL of a path like /tmp/a.html or ./a.html, and leaves other text alone.
func (s *Session) pathAsURL(typed string) (string, error) {
	first, rest, hasSlash := strings.Cut(typed, "/")
	if !hasSlash || strings.Trim(first, ".") != "" || strings.HasPrefix(rest, "/") {
		return typed, nil
	}
	if s.Deputy && !filepath.IsAbs(typed) {
		return "", ErrCallerNeeded
	}
	path, err := filepath.Abs(typed)
	return (&url.URL{Scheme: "file", Path: path}).String(), err
}

// webAddress completes what a person types in an address bar, and refuses what cannot load.
func webAddress(typed string, opensFiles bool) (msg.Address, error) {
	typed = strings.TrimSpace(typed)
	address := msg.Address(typed)
	scheme, rest, hasColon := strings.Cut(typed, ":")
	port := rest[:len(rest)-len(strings.TrimLeft(rest, "0123456789"))]
	isPort := port != "" && (port == rest || strings.ContainsRune("/?#", rune(rest[len(port)])))
	if !hasColon || isPort || strings.ContainsAny(scheme, "/?#[") {
		address = withScheme(typed)
	}
	var problem string
	switch scheme := address.Scheme(); {
	case scheme == "":
		problem = "that is not a host name or a URL"
	case scheme == "file" && !opensFiles:
		problem = "local files are not opened from here"
	case address.Check(true) != nil:
		problem = scheme + ": is not a web address this browser opens"
	default:
		return address, nil
	}
	return "", fault.Usage.New("go_to %.200q: %s\nNext: go_to https://example.com (http, https, file, data, about:blank and chrome addresses)", redact.URL(typed), problem)
}

// withScheme gives https to a public name, and http to this machine and to bare numbers.
func withScheme(typed string) msg.Address {
	parsed, err := url.Parse("//" + typed[:strings.IndexAny(typed+"/", "/?#")])
	if err != nil || strings.Trim(parsed.Hostname(), ".") == "" {
		return ""
	}
	host := strings.ToLower(parsed.Hostname())
	if _, err := netip.ParseAddr(host); err == nil || strings.HasSuffix("."+host, ".localhost") {
		return msg.Address("http://" + typed)
	}
	return msg.Address("https://" + typed)
}

func (s *Session) openBrowser(ctx context.Context, _ None) (Result, error) {
	tab, err := s.Claim(ctx, "", "")
	return Result{Text: "The browser is open", Answer: tab}, err
}

func (s *Session) travel() msg.Travel { return msg.Travel{OnTab: s.onTab()} }

func (s *Session) goBack(ctx context.Context, _ None) (Result, error) {
	return arrived(call(ctx, s, api.Back, msg.Back{Travel: s.travel()}))
}

func (s *Session) goForward(ctx context.Context, _ None) (Result, error) {
	return arrived(call(ctx, s, api.Forward, msg.Forward{Travel: s.travel()}))
}

func (s *Session) reload(ctx context.Context, _ None) (Result, error) {
	return arrived(call(ctx, s, api.Reload, msg.Reload{Travel: s.travel()}))
}

func (s *Session) listPages(ctx context.Context, _ None) (Result, error) {
	tabs, err := s.Tabs(ctx)
	lines := make([]string, len(tabs))
	for index, tab := range tabs {
		lines[index] = fmt.Sprintf("%d: %s %q", index, tab.URL, tab.Title)
		switch {
		case tab.Crashed:
			lines[index] += " (crashed)"
		case s.isOwn(tab):
			lines[index] += " (current)"
		case tab.Claim != nil:
			lines[index] += fmt.Sprintf(" (tab %q)", tab.Claim.Name)
		}
	}
	return Result{Text: strings.Join(lines, "\n"), Answer: tabs}, err
}

type pageIndex struct {
	Index int `json:"index" rule:"required" doc:"As list_pages shows it."`
}

func (s *Session) switchPage(ctx context.Context, a pageIndex) (Result, error) {
	tabs, err := s.Tabs(ctx)
	if err != nil {
		return Result{}, err
	}
	if a.Index < 0 || a.Index >= len(tabs) {
		return Result{}, fault.Failed.New("there is no page %d; list_pages shows the %d that are open", a.Index, len(tabs))
	}
	request := msg.OpenTab{Name: s.TabName(), Who: s.Who, TabID: tabs[a.Index].ID, AutoStart: running()}
	// A caller that points at a tab without a name of its own works for the tab's owner.
	if own := slices.IndexFunc(tabs, s.isOwn); own >= 0 && s.Tab != "" && s.Who == "" {
		request.Who = tabs[own].Claim.Who
	}
	tab, err := call(ctx, s, api.OpenTab, request)
	return Result{Text: fmt.Sprintf("Switched to page %d: %s", a.Index, tab.URL), Answer: tab}, err
}

func (s *Session) isOwn(tab msg.Tab) bool { return tab.Claim != nil && tab.Claim.Name == s.TabName() }

type viewport struct {
	Width  int `json:"width" rule:"required,min=1"`
	Height int `json:"height" rule:"required,min=1"`
}

func (s *Session) setViewport(ctx context.Context, a viewport) (Result, error) {
	size := msg.Nullable[msg.Viewport]{Set: true, Value: &msg.Viewport{Width: a.Width, Height: a.Height}}
	policy, err := call(ctx, s, api.SetViewport, msg.SetViewport{Viewport: size})
	return Result{Text: fmt.Sprintf("Viewport set to %dx%d", a.Width, a.Height), Answer: policy}, err
}
