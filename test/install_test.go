package test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe-project/troupe/cdp/install"
	"github.com/troupe-project/troupe/cdp/install/installtest"
	"github.com/troupe-project/troupe/test/harness"
)

func TestDownloadedBuildRunsAStoreExtension(t *testing.T) {
	chromium, err := install.Find("")
	require.NoError(t, err)
	mirror := installtest.NewServer("#!/bin/sh\nexec '" + chromium + "' \"$@\"\n")
	defer mirror.Close()
	id, crx := installtest.CRX(
		installtest.File{Name: "manifest.json", Content: `{"manifest_version": 3, "name": "Marker", "version": "1",
			"content_scripts": [{"matches": ["<all_urls>"], "js": ["mark.js"]}]}`},
		installtest.File{Name: "mark.js", Content: "document.title = chrome.runtime.id"})
	mirror.Publish(id, crx)
	server := harness.Start(t, "--chrome-for-testing-url", mirror.URL, "--web-store-url", mirror.StoreURL)
	browser := server.Browser(t)

	browser.Get("/start", "chromiumVersion", "99").Invalid("chromiumVersion")
	browser.Get("/start", "showBrowser", "true", "extensionsStoreIds", strings.Repeat("a", 32)).Invalid("extensionsStoreIds")
	meta := browser.Get("/start", "chromiumVersion", "136", "showBrowser", "true", "extensionsStoreIds", id).OK()
	assert.Contains(t, meta.Get("browserExecutablePath").Str, installtest.Version)
	assert.Contains(t, server.Log(), "downloading")
	page := harness.NewSite(t).Page("/", "")
	harness.Eventually(t, "the extension has run, under its store id", func() bool {
		browser.Get("/browse", "url", page, "tabId", "1").OK()
		return evaluate(browser, "document.title") == `"`+id+`"`
	})
}
