package test

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func navigationCases(_ *testing.T, l loop) {
	next := l.serve(`<h1>Next</h1>`)

	l.run("is the action's result", func(t *testing.T, l loop) {
		page := `<a href="` + l.site.OtherURL + next + `">Link</a><form action="` + next + `"><input name="token" value="s3"></form>
			<select onchange="location = '` + next + `?picked'"><option>a<option>b</select>`
		l.show(page)
		followed := l.act("click", l.snapshot().ref("Link"), JSON{"snapshot": JSON{}}).OK()
		assert.Equal(t, l.site.OtherURL+next, followed.Get("url").Str)
		assert.Equal(t, `- heading "Next" [level=1] [ref=e1]`, followed.Get("snapshot.snapshot").Str)
		l.show(page)
		submitted := l.act("press", css("input"), JSON{"key": "Enter"}).OK().Get("url").Str
		assert.Contains(t, submitted, next+"?token=")
		assert.NotContains(t, submitted, "s3")
		l.show(page)
		assert.Equal(t, l.site.URL+next+"?picked", l.act("select", css("select"), JSON{"values": []string{"b"}}).OK().Get("url").Str)
	})

	l.run("that loads nothing ends the action too", func(t *testing.T, l loop) {
		l.site.HandleFunc("/empty", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) })
		l.show(`<a href="/empty">a</a> <a href="javascript:log('ran')">b</a> <a href="#end">c</a> <a href="unheard-of:x">f</a> <a href="/held">d</a> <a href="/stopped" onclick="location = href; stop(); return false">e</a>
			<script>globalThis.navigation?.addEventListener("navigate", (e) => e.destination.url.endsWith("held") && e.preventDefault())</script>`)
		for _, name := range []string{"a", "f", "d", "b", "c", "e"} {
			l.act("click", role("link", name)).OK()
		}
		assert.Equal(t, "ran #end", l.logged()+" "+l.eval("location.hash"))
	})

	l.run("to another program, by the page itself, leaves it taking input", func(t *testing.T, l loop) {
		l.show(`<button onclick="log('click')">Stay</button><script>onload = () => location = "unheard-of:x"</script>`)
		// The browser's prompt would come some time after the navigation.
		const clicks = 30
		for range clicks {
			l.act("click", css("button")).OK()
		}
		assert.Equal(t, fmt.Sprint(clicks), l.eval(`logged.length`))
	})

	l.run("that never commits leaves the click completed", func(t *testing.T, l loop) {
		stalled, _ := l.site.Stall("/stalled")
		for budget := 300; ; budget *= 3 {
			l.show(`<a href="` + stalled + `">Slow</a>`)
			details := l.act("click", css("a"), JSON{"timeoutMs": budget}).Fails(504, "TIMEOUT").Get("details.[phase,outcome]").Raw
			if details == `["navigation","completed"]` || budget > 5000 {
				require.Equal(t, `["navigation","completed"]`, details)
				return
			}
		}
	})

	l.run("in a new tab is reported", func(t *testing.T, l loop) {
		l.show(`<a href="` + next + `" target="_blank">Link</a> <a href="` + next + `">Plain</a> <button onclick="window.open('` + next + `')">Script</button><p>Text</p>`)
		for name, more := range map[string]JSON{"Link": {}, "Script": {}, "Plain": {"button": "middle"}} {
			opened := l.act("click", JSON{"text": name}, more).OK().Get("openedTabs").Array()
			require.Len(t, opened, 1, name)
			l.Post("/wait", JSON{"tabId": opened[0].Int(), "timeoutMs": 30000, "condition": JSON{"kind": "text", "text": "Next"}}).OK()
			l.Post("/tab/close", JSON{"tabId": opened[0].Int()}).OK()
		}
		assert.False(t, l.act("click", css("p")).OK().Get("openedTabs").Exists())
	})
}

func dialogCases(t *testing.T, l loop) {
	l.show(`<button onclick="log(confirm('Delete it?'))">Confirm</button><button onclick="log(prompt('Name?'))">Prompt</button>
		<button onclick="alert('News'); log(confirm('Delete it?'))">Both</button>
		<button onclick="setTimeout(() => { log(confirm('Later?')); document.body.append('Asked') }, 200)">Timer</button>
		<button>Quiet</button><a href="` + l.serve("Gone") + `" onclick="onbeforeunload = (e) => e.preventDefault()">Leave</a>`)
	click := func(name string, policy JSON) []string {
		reply := l.act("click", JSON{"text": name}, JSON{"dialog": policy})
		return strings.Fields(fmt.Sprint(reply.Status, " ", reply.Get("code").Str, " ", reply.Get("details.dialog.type").Str, " ", reply.Get("details.outcome").Str))
	}
	accept := JSON{"action": "accept", "type": "confirm", "message": "Delete"}
	assert.Equal(t, []string{"200"}, click("Confirm", accept))
	assert.Equal(t, []string{"200"}, click("Confirm", JSON{"action": "dismiss"}))
	assert.Equal(t, []string{"200"}, click("Prompt", JSON{"action": "accept", "promptText": "Ada"}))
	assert.Equal(t, []string{"200"}, click("Quiet", accept), "a policy requires no dialog")
	assert.Equal(t, []string{"409", "UNEXPECTED_DIALOG", "confirm", "completed"}, click("Confirm", nil))
	assert.Equal(t, []string{"409", "UNEXPECTED_DIALOG", "alert", "completed"}, click("Both", accept), "the first dialog spends the policy")
	assert.Equal(t, "true false Ada false false", l.logged())

	clicked := l.act("click", JSON{"text": "Timer"})
	assert.Contains(t, clicked.Text()+l.wait(JSON{"kind": "text", "text": "Asked"}).OK().Text(), `{"type":"confirm","message":"Later?"}`)

	assert.Equal(t, []string{"409", "UNEXPECTED_DIALOG", "beforeunload", "completed"}, click("Leave", nil))
	assert.Equal(t, []string{"200"}, click("Leave", JSON{"action": "accept"}))
	l.wait(JSON{"kind": "text", "text": "Gone"}).OK()
}

func batchCases(t *testing.T, l loop) {
	l.show(`<input id="name"><button onclick="confirm('Sure?') && setTimeout(() => this.after('Hello ' + this.previousSibling.value), 20)">Go</button>`)
	fill := JSON{"action": "fill", "target": l.snapshot().ref("textbox"), "value": "Ada"}
	click := JSON{"action": "click", "target": css("button"), "dialog": JSON{"action": "accept"}}
	ambiguous := JSON{"action": "click", "target": css("input, button")}
	failure := func(steps ...JSON) string {
		return l.Post("/batch", JSON{"steps": steps, "timeoutMs": 30000}).Fails(409, "AMBIGUOUS_TARGET").Get("details.[step,stepOutcome,outcome]").Raw
	}
	assert.Equal(t, `[0,"not-started","not-started"]`, failure(ambiguous, click))
	assert.Equal(t, `[1,"not-started","unknown"]`, failure(fill, ambiguous, click))
	assert.Equal(t, `[1,"completed"]`, failure(fill, JSON{"condition": JSON{"kind": "target", "target": ambiguous["target"]}}))

	done := l.Post("/batch", JSON{
		"steps":    []JSON{fill, click, {"condition": JSON{"kind": "text", "text": "Hello Ada"}}},
		"snapshot": JSON{"search": "hello"}, "timeoutMs": 30000,
	}).OK()
	assert.Equal(t, `[true,3,"- text: Hello Ada"]`, done.Get("[ok,steps,snapshot.snapshot]").Raw)
}

func fileCases(_ *testing.T, l loop) {
	data := []byte(strings.Repeat("\x00\xff binary \r\n", 50000))

	l.run("are uploaded to an input, and to a chooser made on the fly", func(t *testing.T, l loop) {
		l.show(`<script>async function read({target, isTrusted}) {
				for (const file of target.files) {
					const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", await file.arrayBuffer()));
					document.body.append([file.name, file.type, isTrusted, [...digest].map((b) => b.toString(16).padStart(2, 0)).join("")] + " ");
				} }</script>
			<input type="file" id="pick" multiple hidden onchange="read(event)"><label for="pick">Attach</label><p>Nothing</p>
			<button onclick="Object.assign(document.createElement('input'), {type: 'file', onchange: read}).click()">Browse</button>`)
		file := func(name string) JSON { return JSON{"name": name, "data": data} }
		l.act("upload", role("button", "Attach"), JSON{"files": []JSON{file("a.png"), file("b é.txt")}}).OK()
		l.act("upload", role("button", "Browse"), JSON{"files": []JSON{file("c.pdf")}}).OK()
		for _, name := range []string{"a.png,image/png", "b é.txt,text/plain", "c.pdf,application/pdf"} {
			l.wait(JSON{"kind": "text", "text": fmt.Sprintf("%s,true,%x", name, sha256.Sum256(data))}).OK()
		}
		l.act("upload", css("#pick"), JSON{"files": []JSON{}}).OK()
		assert.Equal(t, "0", l.eval(`pick.files.length`))
		l.timesOut("/action", JSON{"action": "upload", "target": css("p"), "files": []JSON{file("d")}}, "opened none")
	})

	l.run("that a click downloads are reported", func(t *testing.T, l loop) {
		l.site.HandleFunc("/report", func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Disposition", "attachment; filename=report.bin")
			w.Write(data)
		})
		l.show(`<a href="/report">report.bin</a>
			<button onclick="Object.assign(document.createElement('a'), {download: 'blob.txt', href: window.URL.createObjectURL(new Blob(['made here']))}).click()">blob.txt</button>`)
		for name, content := range map[string]string{"report.bin": string(data), "blob.txt": "made here"} {
			started := l.act("click", JSON{"text": name}).OK().Get("downloads")
			require.Equal(t, asJSON([]string{name}), started.Get("#.filename").Raw)
			assert.True(t, content == l.Get("/downloads/"+started.Get("0.id").Str).OK().Text(), name)
		}
	})
}
