package test

import (
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe-project/troupe/test/harness"
)

// runPageTests runs a file of test/pages, which drives the server's pages in Chromium.
func runPageTests(t *testing.T, server *harness.Server, file string) {
	node := exec.Command("node", "--test-reporter=spec", "pages/"+file)
	node.Env = append(os.Environ(), "TROUPE_URL="+server.URL, "TROUPE_TOKEN="+harness.Token,
		"OFFLINE_FLAGS="+strings.Join(harness.OfflineFlags, "\n"))
	output, err := node.CombinedOutput()
	require.NoError(t, err, "%s", output)
	t.Logf("%s", output)
}

func TestWebTerminal(t *testing.T) {
	server := harness.New(t)
	server.Env = []string{"TMPDIR=" + t.TempDir(), "HOME=" + t.TempDir()}
	server.Serve(t)
	require.Equal(t, http.StatusOK, server.At(t, "terminal", 1, "").Get("/").Status, "run `make pages` first")
	runPageTests(t, server, "terminal.mjs")
}

func TestPageFilesAreOpenAndRevalidated(t *testing.T) {
	root := harness.Shared(t).API(t)
	file := root.Do("GET", "/static/shared/access.js", nil, "Authorization", "").OK()
	assert.Contains(t, file.Text(), "sessionStorage")
	assert.Equal(t, http.StatusNotModified, root.Do("GET", "/static/shared/access.js", nil, "If-None-Match", file.Header.Get("ETag")).Status)
	root.Get("/static/shared/..%2f..%2fweb.go").Fails(404, "NOT_FOUND")
}

func TestPageOfAServiceThatIsOff(t *testing.T) {
	reply := harness.Start(t, "--services", "browser").At(t, "terminal", 1, "").Get("/").Fails(404, "NOT_FOUND")
	assert.Contains(t, reply.Text(), "--services")
}
