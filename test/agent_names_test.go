package test

import (
	"context"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/troupe-project/troupe/test/harness"
)

// TestRolesAndNames compares troupe with Chromium's accessibility tree and with
// Playwright's snapshot: on a page of the naming rules, and on Python's manual.
func TestRolesAndNames(t *testing.T) {
	server, site := harness.Shared(t), harness.NewSite(t)
	browser := server.Browser(t)
	site.Handle("/rules/", http.StripPrefix("/rules", http.FileServer(http.Dir("testdata/agent"))))
	site.Handle("/", http.FileServer(http.Dir("/usr/share/doc/python3/html")))
	pages := []string{"/rules/names.html", "/index.html", "/library/getpass.html"}

	ctx, cancel := context.WithTimeout(t.Context(), 2*harness.Patience)
	defer cancel()
	node := exec.CommandContext(ctx, "node", "testdata/agent/compare.mjs")
	for _, page := range pages {
		node.Args = append(node.Args, site.URL+page)
	}
	node.Env = append(os.Environ(), "CDP="+cdpOf(server, browser).Base, "API="+browser.Base, "TOKEN="+harness.Token)
	node.Stderr = os.Stderr
	output, err := node.Output()
	require.NoError(t, err)

	reports := strings.Split(strings.TrimSpace(string(output)), "\n")
	require.Len(t, reports, len(pages))
	for i, line := range reports {
		report, page := gjson.Parse(line), pages[i]
		assert.Greater(t, report.Get("controls").Int(), int64(20), page)
		assert.Greater(t, report.Get("compared").Int(), int64(60), page)
		assert.Equal(t, `[[],[]]`, report.Get("[missingControls,missingText]").Raw, page)
		assert.LessOrEqual(t, report.Get("chars").Int(), report.Get("playwrightChars").Int(), page)
		for _, difference := range report.Get("differences").Array() {
			// These are among the kinds that docs/agent-loop.md explains.
			assert.Regexp(t, `^<form> generic "" is form|^<div> generic .* is table|^<dt> term "" is term`, difference.Str, page)
		}
	}
}
