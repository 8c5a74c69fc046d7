package agent

import (
	"cmp"
	"context"
	"regexp"
	"strings"

	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/internal/web"
)

// Wait returns once a condition holds, in this document or a later one.
func (a *Agent) Wait(ctx context.Context, condition web.Condition) error {
	var obstacle string
	var err error
	switch condition.Kind {
	case web.URLCondition:
		pattern := globPattern(condition.URL)
		obstacle, err = "the tab is at another address", a.awaitState(ctx, func(state driver.State) bool {
			// A bare origin is given its slash by the browser.
			return pattern.MatchString(state.URL) || (strings.Count(state.URL, "/") == 3 && pattern.MatchString(strings.TrimSuffix(state.URL, "/")))
		})
	case web.LoadCondition:
		wanted := cmp.Or(web.LoadState(condition.State), web.Loaded)
		obstacle, err = "the page is still loading", a.awaitState(ctx, func(state driver.State) bool {
			return !state.Navigating && state.Load.Reached(wanted)
		})
	default:
		obstacle, err = persist(ctx, func(known string) (string, error) {
			at, target, err := a.locate(ctx, condition.Target)
			if err != nil {
				return "", err
			}
			answer, err := ask[reply](ctx, at.frame, "waitFor", object{
				"target": target, "state": cmp.Or(condition.State, "visible"), "text": textOf(condition), "known": known,
			})
			return answer.Obstacle, err
		})
	}
	return timedOut(err, "wait", "for the condition", obstacle)
}

func textOf(condition web.Condition) string {
	if condition.Kind != web.TextCondition {
		return ""
	}
	return condition.Text
}

func (a *Agent) awaitState(ctx context.Context, holds func(driver.State) bool) error {
	for {
		state, changed := a.page.State()
		if holds(state) {
			return nil
		}
		if err := a.page.Dispatch(ctx); err != nil {
			return err
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func globPattern(glob string) *regexp.Regexp {
	wildcards := strings.NewReplacer(`\*\*`, ".*", `\*`, "[^/]*")
	return regexp.MustCompile("^" + wildcards.Replace(regexp.QuoteMeta(strings.ToValidUTF8(glob, "\uFFFD"))) + "$")
}
