package chromium

import (
	_ "embed"
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/troupe-project/troupe/cdp/wire"
)

// workerIdleTime is the least that a service worker outlives its pages.
var workerIdleTime = 30 * time.Second

// adoptSharedWorker takes in a service or shared worker, which belongs to no one page.
func (s *session) adoptSharedWorker(target attachment) {
	target.wire.Listen(func(method string, params []byte) {
		switch method {
		case "Fetch.requestPaused":
			// Such workers have little use for XMLHttpRequest.
			paused := gjson.ParseBytes(params)
			url, kind := paused.Get("request.url").Str, strings.Replace(typeOf(paused), "xhr", "fetch", 1)
			if url == target.url && s.correctsScriptRequest(target) && !s.rules.Blocks(url, kind) {
				s.continueAsSession(target.wire, paused)
			} else {
				s.judge(target.wire, paused, kind)
			}
		case "Inspector.targetCrashed":
			// It has stopped. Once let go, it comes as a new target if it starts again.
			s.process.root.Send("Target.detachFromTarget", object{"sessionId": target.wire.ID()})
		case "Inspector.targetReloadedAfterCrash":
			target.resume()
		}
	})
	s.configure(target)
	s.disguiseWorker(target.wire)
	target.resume()
	if target.kind == "service_worker" && isHTTP(target.url) {
		go s.retire(target)
	}
}

// correctsScriptRequest reports whether the request for a worker's script would
// carry the process's identity: the browser makes it itself, past every override.
func (s *session) correctsScriptRequest(worker attachment) bool {
	return worker.kind == "service_worker" && s.contextID != "" && s.agent != nil
}

func (s *session) continueAsSession(from *wire.Session, paused gjson.Result) {
	values := http.Header{}
	for name, value := range paused.Get("request.headers").Map() {
		values.Set(name, value.Str)
	}
	values.Set("User-Agent", s.agent.UserAgent)
	if s.agent.AcceptLanguage != "" {
		// An override is given this weight by the browser.
		values.Set("Accept-Language", s.agent.AcceptLanguage+strings.Repeat(";q=0.9", strings.Count(s.agent.AcceptLanguage, ",")))
	}
	var headers []object
	for _, name := range slices.Sorted(maps.Keys(values)) {
		headers = append(headers, object{"name": name, "value": values.Get(name)})
	}
	from.Send("Fetch.continueRequest", object{"requestId": paused.Get("requestId").Str, "headers": headers})
}

// retire stops a service worker once no frame of its origin is left. The browser
// would, but never does while the worker is attached, and each holds a renderer.
func (s *session) retire(worker attachment) {
	serves := func(p *page) bool { return p.frames.showsOriginOf(worker.url) }
	for idleChecks := 0; idleChecks < 2; idleChecks++ {
		select {
		case <-worker.wire.Done():
			return
		case <-time.After(workerIdleTime):
		}
		if slices.ContainsFunc(s.process.pagesOf(s), serves) {
			idleChecks = -1
		}
	}
	s.process.root.Send("Target.closeTarget", object{"targetId": worker.id})
}

//go:embed disguise.js
var disguiseFunction string

// disguiseWorker corrects the navigator of a held shared or service worker, which no override does.
func (s *session) disguiseWorker(worker *wire.Session) {
	if s.agent == nil || s.agent.UserAgent == s.process.nativeIdentity().UserAgent && s.settings.Identity.UserAgent == "" {
		return
	}
	values, _ := json.Marshal(map[string]string{
		"userAgent": s.agent.UserAgent, "appVersion": strings.TrimPrefix(s.agent.UserAgent, "Mozilla/"), "platform": s.agent.Platform,
	})
	worker.Send("Runtime.evaluate", object{"expression": "(" + disguiseFunction + ")(" + string(values) + ")", "silent": true})
}
