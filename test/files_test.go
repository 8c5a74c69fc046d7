package test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe-project/troupe/test/harness"
)

func TestFileURLsLoadWhenAllowed(t *testing.T) {
	server, dir := harness.Start(t, "--chromium", "chromium-headless-shell", "--allow-file-urls"), t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "page.html"), []byte("<body><script src=more.js></script>"), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "more.js"), []byte("document.write('Local')"), 0o600))
	page, browser := "file://"+dir+"/page.html", server.Browser(t)
	open(browser, page)
	assert.Equal(t, "Local", browser.Get("/text").OK().Text())
	assert.Equal(t, "Local", server.API(t).Post("/api/v1/render", JSON{"url": page, "output": "text"}).OK().Text())
	browser.Get("/browse", "url", "view-source:"+page).Invalid("url")
}

func TestDownloadsOfAContextAreItsOwnAndGoWithIt(t *testing.T) {
	server, site := harness.Shared(t), harness.NewSite(t)
	site.HandleFunc("/file", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Disposition", "attachment")
		fmt.Fprint(w, "bytes")
	})
	one, _ := createContext(t, server, JSON{})
	two, _ := createContext(t, server, JSON{})
	id := one.Get("/browse", "url", site.URL+"/file").Fails(422, "NAVIGATION_IS_DOWNLOAD").Get("details.downloadId").Str
	assert.Equal(t, "bytes", one.Get("/downloads/"+id).OK().Text())
	assert.Equal(t, "[]", two.Get("/downloads").OK().Get("downloads").Raw)

	saved, _ := filepath.Glob(filepath.Join(server.Home, "scratch", "*", "*", id))
	require.Len(t, saved, 1)
	one.Get("/stop").OK()
	assert.NoDirExists(t, filepath.Dir(saved[0]))
}
