package test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe-project/troupe/test/harness"
)

// rareNumber is for displays, whose numbers are the whole machine's.
func rareNumber() int { return 30_000 + rand.IntN(9_000) }

func displayState(system harness.API, number int) string {
	return system.Get("/displays").OK().Get(fmt.Sprintf("#(display==%d).state", number)).Str
}

func TestHeadfulBrowserLoadsAnExtensionOnItsOwnDisplay(t *testing.T) {
	s, site, extension := harness.Shared(t), harness.NewSite(t), t.TempDir()
	for name, content := range map[string]string{
		"manifest.json": `{"manifest_version": 3, "name": "Mark", "version": "1", "content_scripts": [{"matches": ["<all_urls>"], "js": ["mark.js"]}]}`,
		"mark.js":       `document.title = "Marked"`,
	} {
		require.NoError(t, os.WriteFile(filepath.Join(extension, name), []byte(content), 0o600))
	}
	browser, system := s.At(t, "browser", rareNumber(), ""), systemAPI(t, s)
	number := 500 + browser.ID

	meta := browser.Get("/start", "showBrowser", "true", "extensions", extension).OK()
	assert.Equal(t, `[false,":`+strconv.Itoa(number)+`"]`, meta.Get("[headless,display]").Raw)
	assert.Equal(t, "running", displayState(system, number))
	open(browser, site.Page("/", "<title>Plain</title><h1>Hello</h1>"))
	harness.Eventually(t, "the extension has run", func() bool { return evaluate(browser, "document.title") == `"Marked"` })

	browser.Get("/stop").OK()
	harness.Eventually(t, "the display has gone with its browser", func() bool { return displayState(system, number) == "" })
}

func TestDisplaysNameTheirMissingPackage(t *testing.T) {
	s := harness.New(t)
	s.Env = []string{"PATH=" + t.TempDir()}
	s.Serve(t, "--chromium", "/bin/sh")
	refusal := s.At(t, "browser", 1, "").Get("/start", "showBrowser", "true").Fails(503, "DISPLAY_UNAVAILABLE")
	assert.Contains(t, refusal.Text(), "tigervnc-standalone-server")
	assert.NotEmpty(t, refusal.Header.Get("Retry-After"))
	s.At(t, "display", 1, "").Post("/start", nil).Fails(503, "DISPLAY_UNAVAILABLE")
}
