package test

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fasthttp/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe-project/troupe/test/harness"
)

func TestAnyNodeTakesAnyRequest(t *testing.T) {
	c := startCluster(t, 3, "--node-lease", "60s")
	for _, test := range []struct {
		name string
		run  func(*testing.T, *testCluster)
	}{
		{"one node gets an id", testOneNodeGetsAnID}, {"terminals", testForwardedTerminals}, {"shares", testForwardedShares},
		{"browsers", testForwardedBrowsers}, {"drain", testDrainedNode}, {"misfits", testMisfitsAreRefused},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(t, &testCluster{t, c.etcd, c.flags, c.nodes}) })
	}
}

func testOneNodeGetsAnID(t *testing.T, c *testCluster) {
	owners := map[string]int{}
	for range 6 {
		id := harness.NewID()
		var replies []<-chan harness.Reply
		for _, n := range c.nodes {
			replies = append(replies, harness.Async(func() harness.Reply { return n.run(t, id, "echo $$") }))
		}
		first := (<-replies[0]).OK()
		for _, reply := range replies[1:] {
			assert.Equal(t, first.Get("stdout").Str, (<-reply).OK().Get("stdout").Str)
		}
		owners[servedBy(first)]++
	}
	assert.Len(t, owners, 3, "new work is spread")

	listed := c.nodes[0].API(t).Get("/api/v1/terminal/sessions").OK()
	for url, count := range owners {
		assert.Len(t, listed.Get(fmt.Sprintf("#(node==%q)#", url)).Array(), count)
	}
	assert.EqualValues(t, 6, c.nodes[1].API(t).Get("/api/v1/terminal/automation/metrics").OK().Get("screens").Int())
	for _, id := range listed.Get("#.terminal_id").Array() {
		c.nodes[2].API(t).Delete("/api/v1/terminal/" + id.Str).OK()
	}
	harness.Eventually(t, "the ids are released", func() bool {
		return c.nodes[0].API(t).Get("/api/v1/cluster").Get("nodes.#.ids").Raw == "[0,0,0]"
	})
}

func testForwardedTerminals(t *testing.T, c *testCluster) {
	owner, entry, third := c.nodes[0], c.nodes[1], c.nodes[2]
	id, _ := c.shellOn(owner)
	terminal := entry.terminal(t, id)
	next := followEvents(t, third.Server, fmt.Sprint("target=terminal-", id))

	started := terminal.Post("/execute", JSON{"command": "sh -c 'echo begun; exec sleep 600'", "wait": false}).OK()
	command := started.Get("command_id").Str
	assert.Equal(t, owner.URL, servedBy(started))
	assert.Equal(t, command, next("commandReceived").Get("command.command_id").Str)
	stream, err := http.Get(third.URL + "/api/v1/terminal/stream/" + command + "?token=" + harness.Token)
	require.NoError(t, err)
	defer stream.Body.Close()
	for seen, piece := "", make([]byte, 256); !strings.Contains(seen, "begun"); {
		n, err := stream.Body.Read(piece)
		require.NoError(t, err, "the output of a running command arrives")
		seen += string(piece[:n])
	}
	third.API(t).Post("/api/v1/terminal/execute/"+command+"/abort", nil).OK()
	harness.Eventually(t, "the command is cancelled", func() bool {
		return entry.API(t).Get("/api/v1/terminal/result/"+command).OK().Get("status").Str == "cancelled"
	})
	entry.API(t).Get("/api/v1/terminal/result/12345").Fails(404, "COMMAND_NOT_FOUND")
	assert.Equal(t, command, third.API(t).Get(fmt.Sprint("/api/v1/terminal/history/", id), "limit", "1").OK().Get("commands.0.command_id").Str)

	viewer := joinAsGuest(t, terminal, "", harness.Token)
	viewer.send("0echo is$((6*7))\r")
	viewer.sees("is42")
	dialTTY(t, terminal.Base, "", `{"token":"wrong"}`).closesWith(4401)

	content := make([]byte, 5<<20)
	rand.Read(content)
	begun := terminal.Post("/drop-begin", nil).OK()
	drop := url.Values{"drop": {begun.Get("drop").Str}, "token": {begun.Get("token").Str}}.Encode()
	terminal.Post("/upload?path=big.bin&offset=0&"+drop, bytes.NewReader(content)).OK()
	stored, _ := os.ReadFile(droppedPaths(t, terminal.Post("/drop-commit?"+drop, nil))[0])
	assert.True(t, bytes.Equal(content, stored))

	c.only(third, func() {
		assert.Equal(t, owner.URL, servedBy(entry.At(t, "display", id, "").Post("/start", nil).OK()), "a display is with its terminal")
		assert.EqualValues(t, id, third.API(t).Get("/api/v1/system/displays").OK().Get("0.display").Int())
		assert.Equal(t, owner.URL, servedBy(entry.API(t).Delete(fmt.Sprint("/api/v1/system/displays/", id)).OK()))

		ephemeral := entry.API(t).Post("/api/v1/terminal/execute?ephemeral=true&shell=sh", JSON{"command": "echo $$"}).OK()
		assert.Equal(t, third.URL, servedBy(ephemeral))
		assert.Equal(t, ephemeral.Get("stdout").Str, owner.run(t, int(ephemeral.Get("terminal_id").Int()), "echo $$").OK().Get("stdout").Str)
		entry.terminal(t, harness.NewID()).Post("/create", JSON{"shell": "sh", "display": id}).Fails(409, "ON_OTHER_NODE")
	})
	terminal.Delete(fmt.Sprint("/", id)).OK()
	viewer.closesWith(websocket.CloseNormalClosure)
	terminal.Delete(fmt.Sprint("/", id)).Fails(404, "TERMINAL_NOT_FOUND")
}

func testForwardedShares(t *testing.T, c *testCluster) {
	owner, entry, third := c.nodes[0], c.nodes[1], c.nodes[2]
	id, _ := c.shellOn(owner)
	owner.run(t, id, "echo shared text").OK()
	made := share(t, entry.Server, "terminal", id, JSON{})
	token := made.Get("token").Str
	assert.True(t, strings.HasPrefix(made.Get("url").Str, entry.URL+"/terminal-"), made.Text())
	assert.Equal(t, made.Get("id").Str, third.API(t).Get("/api/v1/shares").OK().Get("shares.0.id").Str)

	inURL, inMessage := joinAsGuest(t, third.terminal(t, id), "token="+token, ""), joinAsGuest(t, third.terminal(t, id), "", token)
	inURL.sees("shared text")
	inMessage.sees("shared text")
	third.terminal(t, id).Do("POST", "/execute", JSON{"command": "true"}, "Authorization", "Bearer "+token).Fails(403, "FORBIDDEN")
	third.terminal(t, id).Do("POST", "/execute", JSON{"command": "true"}, "Authorization", "Bearer share_unknown").Fails(401, "UNAUTHORIZED")

	third.API(t).Delete("/api/v1/shares/" + made.Get("id").Str).OK()
	inURL.closesWith(websocket.CloseNormalClosure)
	entry.API(t).Delete("/api/v1/shares/"+made.Get("id").Str).Fails(404, "NOT_FOUND")
}

func testForwardedBrowsers(t *testing.T, c *testCluster) {
	owner, entry, third := c.nodes[0], c.nodes[1], c.nodes[2]
	site := harness.NewSite(t)
	var id int
	c.only(owner, func() { id = int(entry.API(t).Post("/api/v1/browsers", nil).OK().Get("browser_id").Int()) })
	browser := third.At(t, "browser", id, "")
	open(browser, site.Page("/first", "<title>First</title>"))

	byHost := entry.API(t).Do("GET", "/metadata", nil, "Host", fmt.Sprintf("browser-%d.farm.example", id)).OK()
	assert.Equal(t, owner.URL, servedBy(byHost))
	assert.Equal(t, fmt.Sprintf("ws://cdp-%d.farm.example", id), strings.TrimSuffix(byHost.Get("webSocketDebuggerUrl").Str, "/"))
	endpoint := third.API(t).Get("/api/v1/browsers").OK().Get("browsers.0.meta.webSocketDebuggerUrl").Str
	assert.Contains(t, endpoint, strings.TrimPrefix(third.URL, "http://"))
	assert.Contains(t, dialCDP(t, endpoint).call("Target.getTargets", nil).Raw, "First")
	assert.Len(t, evaluate(browser, `"x".repeat(3e6)`), 3e6+2)
	assert.Contains(t, entry.CLI(t).Browser("--browser-id", fmt.Sprint(id), "get_title").OK(), "First")

	arrived, left := make(chan struct{}, 2), make(chan struct{}, 2)
	site.HandleFunc("/hangs", func(_ http.ResponseWriter, r *http.Request) {
		arrived <- struct{}{}
		<-r.Context().Done()
		left <- struct{}{}
	})
	ctx, hangUp := context.WithCancel(t.Context())
	go browser.Until(ctx).Get("/browse", "url", site.URL+"/hangs")
	<-arrived
	hangUp()
	<-left
	late := browser.Do("POST", "/eval", JSON{"script": "new Promise(() => {})"}, "Troupe-Timeout-Ms", "300").Fails(504, "TIMEOUT")
	assert.NotEqual(t, "forward", late.Get("details.phase").Str, "the owner keeps the deadline")

	c.only(third, func() {
		page := site.Page("/second", "Second")
		for range 3 {
			job := entry.API(t).Post("/api/v1/render", JSON{"url": page, "output": "text"}).OK()
			assert.Equal(t, []string{"Second", third.URL}, []string{job.Text(), servedBy(job)})
		}
		rendered := entry.API(t).Get("/history", "limit", "3").OK().Get("entries.#.browserId").Array()
		assert.Greater(t, rendered[0].Int(), int64(65535), "a job takes no id")

		throwaway := dialCDP(t, entry.URL+"/cdp")
		defer throwaway.Close()
		assert.NotEmpty(t, throwaway.call("Browser.getVersion", nil).Get("result.product").Str)
		number := owner.API(t).Get("/api/v1/browsers").OK().Get(fmt.Sprintf("browsers.#(node==%q).browser_id", third.URL)).Int()
		assert.Equal(t, third.URL, servedBy(owner.At(t, "browser", int(number), "").Get("/tabs", "start", "false").OK()))
	})
	visits := entry.API(t).Get("/history").OK().Get("entries.#.url").Raw
	assert.Regexp(t, "second.*first", visits)
	assert.GreaterOrEqual(t, entry.API(t).Get("/metrics").OK().Get("instances.active").Int(), int64(1))
	assert.GreaterOrEqual(t, entry.API(t).Delete("/history").OK().Get("deleted").Int(), int64(4))
	browser.Get("/stop").OK()
	browser.Get("/metadata", "start", "false").Fails(404, "NOT_FOUND")
}

func testDrainedNode(t *testing.T, c *testCluster) {
	drained, other := c.nodes[0], c.nodes[1]
	id, pid := c.shellOn(drained)
	c.only(other, func() {
		drained.API(t).Get("/ready").Fails(503, "UNAVAILABLE")
		assert.Equal(t, other.URL, servedBy(drained.run(t, harness.NewID(), "true").OK()))
		assert.Equal(t, pid, printedPid(t, other.run(t, id, "echo $$")))
		opened := harness.NewID()
		viewer := joinAsGuest(t, drained.terminal(t, opened), "shell=sh", harness.Token)
		viewer.until(func() bool { return viewer.received > 0 })
		assert.Equal(t, other.URL, servedBy(drained.run(t, opened, "true").OK()))
	})
	drained.API(t).Get("/ready").OK()
}

func testMisfitsAreRefused(t *testing.T, c *testCluster) {
	for words, flags := range map[string][]string{
		"has another token":      {"--token", "another-token-0123456789"},
		"has --services":         {"--services", "terminal"},
		"add --advertise":        {"--listen", ":0"},
		"--etcd must be like":    {"--etcd", "127.0.0.1:2379"},
		"its own --advertise":    {"--advertise", c.nodes[0].URL, "--node-lease", "2s"},
		"--cluster-ca takes a P": {"--cluster-ca", filepath.Join(t.TempDir(), "absent.pem")},
	} {
		assert.Contains(t, refusedStart(t, harness.New(t), append(flags, "--etcd", c.etcd.URL)...), words)
	}
	harness.Shared(t).API(t).Get("/api/v1/cluster").Fails(404, "NOT_FOUND")
}
