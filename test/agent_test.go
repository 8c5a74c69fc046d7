package test

import (
	"fmt"
	"maps"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe-project/troupe/test/harness"
)

func TestAgentLoop(t *testing.T) { harness.OnEachRunningEngine(t, testAgentLoop) }

// testAgentLoop holds for every engine.
func testAgentLoop(t *testing.T, browser harness.API) {
	l := loop{API: browser, site: harness.NewSite(t), pages: new(atomic.Int32)}
	l.Get("/start").OK()
	l.run("snapshots", snapshotCases)
	l.run("masking", maskingCases)
	l.run("small answers", smallAnswerCases)
	l.run("targets", targetCases)
	l.run("refs", refCases)
	l.run("pointer", pointerCases)
	l.run("entry", entryCases)
	l.run("frames", frameCases)
	l.run("hangs", hangingCases)
	l.run("waits", waitCases)
	l.run("navigation", navigationCases)
	l.run("dialogs", dialogCases)
	l.run("batches", batchCases)
	l.run("files", fileCases)
	l.run("pictures", pictureCases)
}

// loop drives one tab of a browser as an agent does.
type loop struct {
	harness.API
	site  *harness.Site
	pages *atomic.Int32
}

func (l loop) run(name string, test func(t *testing.T, l loop)) {
	l.T.(*testing.T).Run(name, func(t *testing.T) {
		l.API = with(t, l.API)
		test(t, l)
	})
}

// serve adds a page to the site, and returns its path. Its scripts can note things with log().
func (l loop) serve(html string) string {
	path := fmt.Sprint("/page", l.pages.Add(1))
	l.site.Page(path, `<script>var logged = []; var log = (entry) => void logged.push(entry)</script>`+html)
	return path
}

// show loads a page in the first tab.
func (l loop) show(html string) {
	l.T.Helper()
	l.Get("/browse", "url", l.site.URL+l.serve(html), "tabId", "1").OK()
}

// eval returns a script's value in the page's own world, as text.
func (l loop) eval(script string) string {
	l.T.Helper()
	return l.Post("/eval", JSON{"script": script, "world": "main"}).OK().Get("result").String()
}

func (l loop) logged() string { return l.eval(`logged.join(" ")`) }

func merged(base JSON, more []JSON) JSON {
	for _, fields := range more {
		maps.Copy(base, fields)
	}
	return base
}

// patient is the most time that the API allows, for a loaded machine.
func patient() JSON { return JSON{"timeoutMs": 30000} }

func (l loop) act(action string, target JSON, more ...JSON) harness.Reply {
	return l.Post("/action", merged(merged(patient(), []JSON{{"action": action, "target": target}}), more))
}

func (l loop) wait(condition JSON) harness.Reply {
	return l.Post("/wait", merged(patient(), []JSON{{"condition": condition}}))
}

// timesOut sends a request with ever more time, until it gets far enough to name the obstacle.
func (l loop) timesOut(path string, request JSON, obstacle string) harness.Reply {
	l.T.Helper()
	for request["timeoutMs"] = 150; ; request["timeoutMs"] = request["timeoutMs"].(int) * 3 {
		reply := l.Post(path, request).Fails(504, "TIMEOUT")
		if strings.Contains(reply.Get("error").Str, obstacle) || request["timeoutMs"].(int) > 3000 {
			require.Contains(l.T, reply.Get("error").Str, obstacle)
			return reply
		}
	}
}

// blocked checks that an action is not started, because of an obstacle.
func (l loop) blocked(action string, target JSON, obstacle string, more ...JSON) {
	l.T.Helper()
	reply := l.timesOut("/action", merged(JSON{"action": action, "target": target}, more), obstacle)
	assert.Equal(l.T, `["actionability","not-started"]`, reply.Get("details.[phase,outcome]").Raw)
}

// view is a snapshot.
type view struct {
	harness.Reply
	t    testing.TB
	text string
}

func (l loop) snapshot(options ...JSON) view {
	l.T.Helper()
	reply := l.Post("/snapshot", merged(patient(), options)).OK()
	return view{reply, l.T, reply.Get("snapshot").Str}
}

var refMark = regexp.MustCompile(` \[ref=(\w+)\]`)

// ref targets the first line that holds some text.
func (v view) ref(text string) JSON {
	v.t.Helper()
	for line := range strings.Lines(v.text) {
		if ref := refMark.FindStringSubmatch(line); ref != nil && strings.Contains(line, text) {
			return JSON{"ref": ref[1], "snapshotId": v.Get("snapshotId").Str}
		}
	}
	require.Failf(v.t, "no such line", "%q in\n%.3000s", text, v.text)
	return nil
}

// is compares the snapshot, without its refs, to lines that may be indented with tabs.
func (v view) is(lines string) {
	v.t.Helper()
	assert.Equal(v.t, strings.TrimSpace(strings.ReplaceAll(lines, "\t", "")), refMark.ReplaceAllString(v.text, ""))
}

func css(selector string) JSON { return JSON{"selector": selector} }

func role(role, name string) JSON { return JSON{"role": role, "name": name} }

func value(text string) JSON { return JSON{"value": text} }

func TestAgentLoopRefusals(t *testing.T) {
	browser := harness.Shared(t).Browser(t)
	click, loaded := JSON{"action": "click", "target": css("a")}, JSON{"condition": JSON{"kind": "loadState"}}
	for path, request := range map[string]JSON{"/snapshot": {}, "/elements": {}, "/action": click, "/wait": loaded, "/batch": {"steps": []JSON{click}}} {
		browser.Post(path, request).Fails(404, "NOT_FOUND")
		browser.Post(path+"?instanceGeneration=gen_0", request).Fails(409, "INSTANCE_CHANGED")
	}
	for _, bad := range [][3]string{
		{"/action", `{}`, "Missing required parameter: action"},
		{"/action", `{"action":"poke"}`, "action must be one of click"},
		{"/action", `{"action":"click"}`, "Missing required parameter: target"},
		{"/action", `{"action":"click","target":{}}`, "exactly one of"},
		{"/action", `{"action":"click","target":{"text":"a","selector":"b"}}`, "exactly one of"},
		{"/action", `{"action":"click","target":{"name":"a"}}`, "target.name needs a role"},
		{"/action", `{"action":"click","target":{"ref":"e5"}}`, "target.snapshotId"},
		{"/action", `{"action":"click","target":{"ref":"five","snapshotId":"x"}}`, "target.ref must be"},
		{"/action", `{"action":"click","target":{"text":"a"},"timeoutMs":30001}`, "timeoutMs must be 1 to 30000"},
		{"/action", `{"action":"click","target":{"text":"a"},"dialog":{"action":"ok"}}`, "dialog.action"},
		{"/action", `{"action":"fill","target":{"text":"a"}}`, "Missing required parameter: value"},
		{"/action", `{"action":"select","target":{"text":"a"}}`, "Missing required parameter: values"},
		{"/action", `{"action":"press","key":"Entre"}`, "key must be one key"},
		{"/action", `{"action":"upload","target":{"text":"a"},"files":[{"name":"../x","data":""}]}`, "files[0].name"},
		{"/wait", `{"condition":{"kind":"text"}}`, "condition.text"},
		{"/wait", `{"condition":{"kind":"loadState","state":"networkidle"}}`, "condition.state must be one of"},
		{"/batch", `{"steps":[{"action":"press","key":"a"},{"action":"fill","target":{"text":"a"}}]}`, "steps[1].value"},
		{"/snapshot", `{"maxChars":200001}`, "maxChars must be 1 to 200000"},
	} {
		browser.Post(bad[0], bad[1]).Invalid(bad[2])
	}
}
