package drive

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/httpapi/api"
	"github.com/troupe-project/troupe/internal/web"
)

type cookieOptions struct {
	All bool `json:"all" doc:"Those of every site, and not only the page's."`
	Raw bool `json:"raw" doc:"Show their values."`
}

func (s *Session) cookies(ctx context.Context, a cookieOptions) (Result, error) {
	request := msg.GetCookies{AutoStart: running()}
	if !a.All {
		page, err := s.currentURL(ctx, None{})
		if err != nil {
			return Result{}, err
		}
		request.URL = new(msg.Address(page.Text))
	}
	list, err := call(ctx, s, api.GetCookies, request)
	lines := make([]string, len(list.Cookies))
	for i, cookie := range list.Cookies {
		if !a.Raw {
			cookie.Value = fmt.Sprintf("<%d bytes>", len(cookie.Value))
		}
		lines[i] = fmt.Sprintf("%s\t%s\t%s=%s", cookie.Domain, cookie.Path, cookie.Name, cookie.Value)
	}
	return Result{Text: strings.Join(lines, "\n"), Answer: list}, err
}

func (s *Session) listDownloads(ctx context.Context, _ None) (Result, error) {
	list, err := call(ctx, s, api.ListDownloads, msg.ListDownloads{})
	lines := make([]string, len(list.Downloads))
	for i, download := range list.Downloads {
		lines[i] = fmt.Sprintf("%s\t%s\t%d\t%q", download.ID, download.State, download.Size, download.Filename)
	}
	return Result{Text: strings.Join(lines, "\n"), Answer: list}, err
}

func (s *Session) console(ctx context.Context, _ None) (Result, error) {
	const newest = 200
	id, err := s.tabID(ctx)
	if err != nil {
		return Result{}, err
	}
	log, err := call(ctx, s, api.Console, msg.GetConsole{LogQuery: msg.LogQuery{TabID: id}, AutoStart: running()})
	var lines []string
	for _, line := range log.Logs[max(0, len(log.Logs)-newest):] {
		lines = append(lines, line.Type+": "+line.Text)
	}
	if older := len(log.Logs) - newest; older > 0 {
		lines = slices.Insert(lines, 0, fmt.Sprintf("(%d older lines are left out)", older))
	}
	result := Result{Text: strings.Join(lines, "\n"), Answer: log}
	if log.Reason != "" {
		result.Note = "Note: " + log.Reason + " For `troupe browser` and `troupe mcp`, that is --no-stealth."
	}
	return result, err
}

// tabID is the number of the session's tab, if the session may use it.
func (s *Session) tabID(ctx context.Context) (int, error) {
	committed := web.Condition{Kind: web.LoadCondition, State: string(web.Committed)}
	done, err := call(ctx, s, api.Wait, msg.Wait{Condition: committed, InLoop: s.inLoop()})
	return done.TabID, err
}
