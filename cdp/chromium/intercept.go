package chromium

import (
	"strings"

	"github.com/tidwall/gjson"

	"github.com/troupe-project/troupe/cdp/wire"
	"github.com/troupe-project/troupe/internal/web"
)

// pausableTypes are the resource types that the browser can pick out itself.
var pausableTypes = map[string]string{
	"stylesheet": "Stylesheet", "image": "Image", "media": "Media", "font": "Font", "script": "Script",
}

// pausePatterns returns the requests that the browser must ask about. Each costs
// a round trip, so they are as few as the rules allow.
func pausePatterns(rules web.RequestRules) []object {
	everything := []object{{"urlPattern": "*"}}
	if len(rules.AllowDomains) > 0 {
		return everything
	}
	var patterns []object
	for _, kind := range rules.BlockResources {
		if pausableTypes[kind] == "" {
			return everything
		}
		patterns = append(patterns, object{"resourceType": pausableTypes[kind]})
	}
	onlyStars := strings.NewReplacer(`\`, `\\`, `?`, `\?`)
	for _, pattern := range rules.BlockURLs {
		patterns = append(patterns, object{"urlPattern": onlyStars.Replace(pattern)})
	}
	return patterns
}

// judge answers a paused request by the session's rules.
func (s *session) judge(from *wire.Session, paused gjson.Result) {
	kind := strings.ToLower(paused.Get("resourceType").Str)
	release(from, paused, !s.rules.Blocks(paused.Get("request.url").Str, kind))
}

// fileRequested answers a request for a local file, whichever client caused it.
func (p *Process) fileRequested(paused gjson.Result) {
	page := p.pageShowing(paused.Get("frameId").Str)
	release(p.root, paused, page != nil && page.allowFiles.Load())
}

func release(from *wire.Session, paused gjson.Result, allowed bool) {
	id := paused.Get("requestId").Str
	if allowed {
		from.Send("Fetch.continueRequest", object{"requestId": id})
	} else {
		from.Send("Fetch.failRequest", object{"requestId": id, "errorReason": "BlockedByClient"})
	}
}
