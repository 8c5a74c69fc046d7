package test

import (
	"bufio"
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/troupe-project/troupe/test/harness"
)

// followEvents returns once the stream is ready. next skips to the next event of a type.
func followEvents(t *testing.T, server *harness.Server, query string) (next func(name string) gjson.Result) {
	ctx, cancel := context.WithTimeout(t.Context(), harness.Patience)
	t.Cleanup(cancel)
	request, _ := http.NewRequestWithContext(ctx, http.MethodGet, server.URL+"/api/v1/events?token="+harness.Token+"&"+query, nil)
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	t.Cleanup(func() { response.Body.Close() })
	lines := bufio.NewScanner(response.Body)
	next = func(name string) gjson.Result {
		for lines.Scan() {
			if lines.Text() == "event: "+name && lines.Scan() {
				return gjson.Parse(strings.TrimPrefix(lines.Text(), "data: "))
			}
		}
		require.Fail(t, "the stream ended before the event "+name, "%v", lines.Err())
		return gjson.Result{}
	}
	next("ready")
	return next
}

func TestEventsTellOfABrowsersLife(t *testing.T) {
	server, site := harness.Shared(t), harness.NewSite(t)
	browser := server.Browser(t)
	target := fmt.Sprint("browser-", browser.ID)
	next := followEvents(t, server, "target="+target)
	site.HandleFunc("/report", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Disposition", "attachment; filename=report.csv")
		fmt.Fprint(w, "a,b")
	})

	open(browser, site.Page("/", "<title>Home</title>")+"?password=hunter2")
	assert.Equal(t, target, next("started").Get("target").Str)
	visited := next("navigated").Get("url").Str
	assert.Contains(t, visited, site.URL)
	assert.NotContains(t, visited, "hunter2")
	evaluate(browser, "location = '/report'; 0")
	assert.Equal(t, `["report.csv","completed",3]`, next("downloaded").Get("download.[filename,state,size]").Raw)

	killBrowser(t, browser)
	cause := next("crashed").Get("cause").Str
	assert.Contains(t, cause, "137")
	assert.Equal(t, cause, next("restarted").Get("cause").Str)
	assert.Equal(t, cause, server.API(t).Get("/api/v1/browsers").OK().Get(fmt.Sprintf(`browsers.#(browser_id=="%d").lastCrash`, browser.ID)).Str)
	assert.Equal(t, cause, followEvents(t, server, "recent&target="+target)("crashed").Get("cause").Str)
	assert.Contains(t, server.API(t).Get("/api/v1/actors").OK().Text(), `"browsers/`+target+`/tab-`)

	browser.Get("/stop").OK()
	assert.Equal(t, "instance stopped", next("stopped").Get("cause").Str)
	harness.Eventually(t, "its actors have left the tree", func() bool { return !strings.Contains(server.API(t).Get("/api/v1/actors").OK().Text(), target) })
}

func TestEventsTellOfCommandsAndShells(t *testing.T) {
	server := harness.Shared(t)
	terminal := server.Terminal(t)
	next := followEvents(t, server, fmt.Sprint("types=started,commandFinished,stopped&target=terminal-", terminal.ID))
	terminal.Post("/execute", JSON{"shell": "sh", "command": "(exit 3)"}).OK()
	next("started")
	assert.Equal(t, `["(exit 3)",3]`, next("commandFinished").Get("command.[command,exit_code]").Raw)
	terminal.Post("/write", JSON{"input": "exit 7"}).OK()
	assert.Contains(t, next("stopped").Get("cause").Str, "status 7")

	server.API(t).Get("/api/v1/events", "types", "startd").Invalid(`"startd"`)
}

func TestUsageIsSampled(t *testing.T) {
	root := harness.Shared(t).API(t)
	harness.Eventually(t, "there is a sample", func() bool { return root.Get("/api/v1/usage").OK().Get("samples.#").Int() > 0 })
	first := root.Get("/api/v1/usage").OK().Get("samples.0")
	assert.Less(t, first.Get("memoryUsedBytes").Int(), first.Get("memoryTotalBytes").Int())
	assert.Positive(t, first.Get("memoryUsedBytes").Int())
	assert.NotContains(t, root.Get("/api/v1/usage", "since", first.Get("time").Str).OK().Text(), first.Get("time").Raw)
}
