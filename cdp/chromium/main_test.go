package chromium_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/troupe-project/troupe/cdp/chromium"
	"github.com/troupe-project/troupe/cdp/chromium/chromiumtest"
	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/internal/web"
)

const patience = 60 * time.Second

// shared is a browser that is launched when a test first needs it.
type shared struct {
	executable string
	stealth    bool

	once sync.Once
	dir  string
	*browser
}

var (
	// full is what users get by default.
	full = &shared{executable: "chromium", stealth: true}
	// shell is the headless shell without stealth.
	shell = &shared{executable: "chromium-headless-shell"}
)

func TestMain(m *testing.M) {
	code := m.Run()
	for _, s := range []*shared{full, shell} {
		if s.browser != nil {
			s.process.Close(context.Background())
		}
		os.RemoveAll(s.dir)
	}
	if err := goleak.Find(goleak.IgnoreAnyFunction("github.com/troupe-project/troupe/internal/child.init.func1.1"),
		goleak.IgnoreAnyFunction("github.com/troupe-project/troupe/internal/child.init.func1.2")); err != nil && code == 0 {
		fmt.Println(err)
		code = 1
	}
	os.Exit(code)
}

func (s *shared) get(t testing.TB) *browser {
	s.once.Do(func() {
		var err error
		s.dir, err = os.MkdirTemp("", "troupe-test-")
		require.NoError(t, err)
		launch := chromiumtest.Launch(s.dir)
		launch.Executable, launch.Stealth = s.executable, s.stealth
		launch.Settings.Viewport = &web.Viewport{Width: 800, Height: 600}
		s.browser = attach(t, launch)
	})
	require.NotNil(t, s.browser)
	return s.browser
}

// onBoth runs a test on each of the shared browsers.
func onBoth(t *testing.T, test func(t *testing.T, b *browser)) {
	t.Run("full", func(t *testing.T) { test(t, full.get(t)) })
	t.Run("shell", func(t *testing.T) { test(t, shell.get(t)) })
}

// browser is a session, with all that its observer has heard.
type browser struct {
	process driver.Isolator
	driver.Session

	mu    sync.Mutex
	heard []heard
}

type heard struct {
	page  driver.Page
	event driver.Event
}

func (b *browser) observe(page driver.Page, event driver.Event) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.heard = append(b.heard, heard{page, event})
}

func within(t testing.TB) context.Context {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	t.Cleanup(cancel)
	return ctx
}

func briefly(t testing.TB) context.Context {
	ctx, cancel := context.WithTimeout(context.Background(), 200*time.Millisecond)
	t.Cleanup(cancel)
	return ctx
}

func attach(t testing.TB, launch driver.Launch) *browser {
	process, err := chromium.Launch(within(t), launch)
	require.NoError(t, err)
	b := &browser{process: process.(driver.Isolator)}
	b.Session, err = process.Attach(within(t), b.observe)
	require.NoError(t, err)
	return b
}

// own launches a browser for one test.
func own(t testing.TB, launch driver.Launch) *browser {
	b := attach(t, launch)
	ctx := within(t)
	t.Cleanup(func() { b.process.Close(ctx) })
	return b
}

func (b *browser) isolate(t testing.TB, settings driver.Settings) *browser {
	isolated, ctx := &browser{process: b.process}, within(t)
	var err error
	isolated.Session, err = b.process.Isolate(ctx, settings, isolated.observe)
	require.NoError(t, err)
	t.Cleanup(func() { isolated.Close(ctx) })
	return isolated
}

// first returns the page that the session began with.
func (b *browser) first() driver.Page {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.heard[0].page
}

// open returns a new page, at url unless that is empty.
func (b *browser) open(t testing.TB, url string) driver.Page {
	ctx := within(t)
	page, err := b.NewPage(ctx)
	require.NoError(t, err)
	t.Cleanup(func() { page.Close(ctx) })
	if url != "" {
		visit(t, page, url)
	}
	return page
}

// events returns those of one type that a page has had, or with nil any page.
func events[E any](b *browser, page driver.Page) (found []E, pages []driver.Page) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, h := range b.heard {
		if event, ok := h.event.(E); ok && (page == nil || h.page == page) {
			found, pages = append(found, event), append(pages, h.page)
		}
	}
	return found, pages
}

// expect waits for an event that matches.
func expect[E any](t testing.TB, b *browser, page driver.Page, matches func(E) bool) (E, driver.Page) {
	t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(2 * time.Millisecond) {
		found, pages := events[E](b, page)
		for i, event := range found {
			if matches == nil || matches(event) {
				return event, pages[i]
			}
		}
		require.True(t, time.Now().Before(deadline), "no such event among %+v", found)
	}
}

func visit(t testing.TB, page driver.Page, url string) driver.Arrival {
	t.Helper()
	arrival, err := page.Navigate(within(t), driver.Destination{URL: url}, web.Loaded)
	require.NoError(t, err)
	return arrival
}

// eval runs a script in the page's own world.
func eval[T any](t testing.TB, page driver.Page, script string) (value T) {
	t.Helper()
	raw, err := page.Evaluate(within(t), script, web.MainWorld)
	require.NoError(t, err)
	if raw != nil {
		require.NoError(t, json.Unmarshal(raw, &value))
	}
	return value
}

// site serves pages on loopback, under any *.localhost name. Each is another site to the browser.
type site struct {
	*httptest.Server
	*http.ServeMux

	mu       sync.Mutex
	requests []*http.Request
}

// serve starts a site of fixed pages, in which PORT stands for its port.
func serve(t testing.TB, pages map[string]string) *site {
	s := &site{ServeMux: http.NewServeMux()}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.requests = append(s.requests, r)
		s.mu.Unlock()
		body, fixed := pages[r.URL.Path]
		if !fixed {
			s.ServeHTTP(w, r)
			return
		}
		w.Header().Set("Access-Control-Allow-Origin", "*")
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		if strings.HasSuffix(r.URL.Path, ".js") {
			w.Header().Set("Content-Type", "text/javascript")
		}
		fmt.Fprint(w, strings.ReplaceAll(body, "PORT", s.port()))
	}))
	t.Cleanup(func() {
		s.CloseClientConnections()
		s.Close()
	})
	return s
}

func (s *site) port() string { return s.URL[strings.LastIndexByte(s.URL, ':')+1:] }

func (s *site) at(name, path string) string {
	return "http://" + name + ".localhost:" + s.port() + path
}

// asked returns the requests that have come, by host and path, as "a/page".
func (s *site) asked() map[string]*http.Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	asked := map[string]*http.Request{}
	for _, r := range s.requests {
		name, _, _ := strings.Cut(r.Host, ".localhost")
		asked[name+r.URL.Path] = r
	}
	return asked
}

func hang(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }
