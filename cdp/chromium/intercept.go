package chromium

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/troupe-project/troupe/cdp/rules"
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
	for _, pattern := range rules.BlockURLs {
		patterns = append(patterns, urlPattern(pattern))
	}
	return patterns
}

var onlyStars = strings.NewReplacer(`\`, `\\`, `?`, `\?`)

func urlPattern(pattern string) object { return object{"urlPattern": onlyStars.Replace(pattern)} }

// socketConditions has the network be offline for blocked WebSockets, which are never paused.
func socketConditions(given web.RequestRules) (conditions []object) {
	// Patterns that are too many were refused with the options.
	patterns, _ := rules.SocketPatterns(given.BlockURLs)
	for _, pattern := range patterns {
		conditions = append(conditions, object{"urlPattern": pattern, "offline": true, "latency": 0, "downloadThroughput": -1, "uploadThroughput": -1})
	}
	return conditions
}

// blockSockets does not look at the reply: an older browser lacks the command.
func (s *session) blockSockets(target *wire.Session) {
	if len(s.offlineSockets) > 0 {
		target.Send("Network.emulateNetworkConditionsByRule", object{"matchedNetworkConditions": s.offlineSockets})
	}
}

// judge answers a paused request by the session's rules.
func (s *session) judge(from *wire.Session, paused gjson.Result, resourceType string) {
	release(from, paused, !s.rules.Blocks(paused.Get("request.url").Str, resourceType))
}

func typeOf(paused gjson.Result) string { return strings.ToLower(paused.Get("resourceType").Str) }

// scriptedTypes all pause as "xhr". Only the Network domain, whose word may come later, tells them apart.
var scriptedTypes = []string{"xhr", "fetch", "eventsource"}

// judge answers one of the page's paused requests, once enough is known of it.
func (p *page) judge(from *wire.Session, paused gjson.Result) {
	s, id := p.session, paused.Get("networkId").Str
	matters := slices.ContainsFunc(s.settings.Rules.BlockResources, func(kind string) bool { return slices.Contains(scriptedTypes, kind) })
	switch known := p.requests[id]; {
	case typeOf(paused) != "xhr" || !matters || id == "":
		s.judge(from, paused, typeOf(paused))
	case known != nil:
		s.judge(from, paused, known.ResourceType)
	default:
		p.untyped[id] = func(resourceType string) { s.judge(from, paused, resourceType) }
	}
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
