package harness

import (
	"sync"
	"testing"
)

// EngineTest is a test of one browser, which holds on every engine.
type EngineTest func(t *testing.T, browser API)

// OnEachEngine runs a test on a Chromium and on a Firefox of the shared server,
// each of which the test's first request starts.
func OnEachEngine(t *testing.T, test EngineTest) {
	t.Run("chromium", func(t *testing.T) { test(t, Shared(t).Browser(t)) })
	t.Run("firefox", func(t *testing.T) { test(t, Shared(t).Firefox(t)) })
}

// OnEachRunningEngine is OnEachEngine for a test that gives no start options and
// counts on no tab id but 1. Firefox is slow to launch, so such tests share one.
func OnEachRunningEngine(t *testing.T, test EngineTest) {
	t.Run("chromium", func(t *testing.T) { test(t, Shared(t).Browser(t)) })
	t.Run("firefox", func(t *testing.T) { test(t, SharedFirefox(t)) })
}

// Firefox is Browser for an instance that is a Firefox, whichever request starts it.
func (s *Server) Firefox(t testing.TB) API {
	browser := s.Browser(t)
	browser.Firefox = true
	return browser
}

// Twin returns another browser of the shared server, on the same engine.
func (a API) Twin() API {
	twin := Shared(a.T).Browser(a.T)
	twin.Firefox = a.Firefox
	return twin
}

// PerEngine returns what a test expects of the browser's engine.
func PerEngine[T any](browser API, chromium, firefox T) T {
	if browser.Firefox {
		return firefox
	}
	return chromium
}

var (
	sharedFirefoxID   = NewID()
	sharedFirefoxTurn sync.Mutex
)

// SharedFirefox lends the test a running Firefox that has only its first tab, and no cookies, logs or downloads.
func SharedFirefox(t testing.TB) API {
	sharedFirefoxTurn.Lock()
	t.Cleanup(sharedFirefoxTurn.Unlock)
	browser := Shared(t).At(t, "browser", sharedFirefoxID, "")
	browser.Firefox = true
	for _, tab := range browser.Get("/tabs").OK().Get("#.id").Array()[1:] {
		browser.Post("/tab/close", JSON{"tabId": tab.Raw}).OK()
	}
	for _, download := range browser.Get("/downloads").OK().Get("downloads.#.id").Array() {
		browser.Delete("/downloads/" + download.Str).OK()
	}
	browser.Post("/viewport", JSON{"viewport": JSON{"width": 1920, "height": 1080}}).OK()
	browser.Delete("/cookies").OK()
	browser.Get("/console?clear").OK()
	browser.Get("/network?clear").OK()
	return browser
}
