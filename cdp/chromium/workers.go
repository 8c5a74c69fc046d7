package chromium

import (
	_ "embed"
	"encoding/json"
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
			s.judge(target.wire, paused, strings.Replace(typeOf(paused), "xhr", "fetch", 1))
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
