package test

import (
	"context"
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/troupe-project/troupe/test/harness"
)

func targetCases(_ *testing.T, l loop) {
	l.run("of every kind", func(t *testing.T, l loop) {
		l.show(`<button id="a">Sign <b>in</b></button><button hidden>Sign in</button><button id="b">Sign in later</button>
			<label>Email <input id="c"></label><input id="d" placeholder="Search"><i id="e" data-testid="logo">Logo</i>
			<form name="title"><input name="id" hidden><input name="children" hidden><input name="matches" hidden><p id="f" class="last">Terms</p></form>
			<script>addEventListener("click", (event) => log(event.target.closest("[id]").id))</script>`)
		for _, target := range []JSON{
			role("button", "Sign in"), {"role": "button", "name": "LATER", "exact": false}, {"label": "Email"}, {"placeholder": "Search"},
			{"testId": "logo"}, css("p.last"), {"text": "Sign in"}, {"text": "term", "exact": false}, {"role": "button", "nth": -1},
		} {
			l.act("click", target).OK()
		}
		assert.Equal(t, "a b c d e f a f b", l.logged())
		assert.Contains(t, l.snapshot().text, "Terms", "names in a form hide nothing that the engine uses")
	})

	l.run("are strict", func(t *testing.T, l loop) {
		l.show(`<button onclick="log(1)" id="one">Save</button><button onclick="log(2)">Save all</button>`)
		refused := l.act("click", JSON{"role": "button", "name": "save", "exact": false}).Fails(409, "AMBIGUOUS_TARGET")
		assert.Equal(t, `[2,"not-started",["Save","Save all"]]`, refused.Get("details.[count,outcome,candidates.#.name]").Raw)
		l.wait(JSON{"kind": "target", "target": css("button")}).Fails(409, "AMBIGUOUS_TARGET")
		l.act("click", css("button >> text=Save")).Invalid("not valid CSS")
		l.blocked("click", role("button", "save"), "no element matches")
		assert.Empty(t, l.logged())
	})

	l.run("in nested shadow roots", func(t *testing.T, l loop) {
		l.show(`<div id="outer"><template shadowrootmode="open"><div><template shadowrootmode="open">
				<label>Name <input oninput="log(this.value)"></label><button onclick="log('sent')"><slot></slot></button>
			</template><slot></slot></div></template>Send</div>`)
		seen := l.snapshot(JSON{"interactive": true})
		seen.is("- textbox \"Name\"\n- button \"Send\"")
		l.act("fill", seen.ref("Name"), value("Ada")).OK()
		l.act("click", seen.ref("Send")).OK()
		l.act("click", css("button")).OK()
		l.act("click", JSON{"text": "Send"}).OK()
		assert.Equal(t, "Ada sent sent sent", l.logged())
	})
}

func refCases(t *testing.T, l loop) {
	stale := func(target JSON, reason string) {
		t.Helper()
		refused := l.act("click", target).Fails(409, "STALE_SNAPSHOT")
		assert.Equal(t, fmt.Sprintf(`[%q,"not-started"]`, reason), refused.Get("details.[reason,outcome]").Raw)
	}
	const page = `<button id="go" onclick="log('go')">Go</button><button onclick="history.pushState({}, '', '?moved')">Move</button>`
	l.show(page)
	first := l.snapshot().ref("Go")
	l.eval(`document.body.prepend(Object.assign(document.createElement("button"), {textContent: "New"}))`)
	seen := l.snapshot()
	assert.Equal(t, first["ref"], seen.ref("Go")["ref"], "an element keeps its ref")
	stale(first, "superseded")
	l.Get("/elements").OK()
	l.act("click", JSON{"ref": first["ref"], "snapshotId": "latest"}).OK()
	assert.Equal(t, "go", l.logged())

	l.eval(`go.replaceWith(go.cloneNode(true))`)
	stale(seen.ref("Go"), "detached")
	l.wait(JSON{"kind": "target", "target": seen.ref("Go"), "state": "detached"}).OK()

	assert.Contains(t, l.act("click", seen.ref("Move")).OK().Get("url").Str, "?moved")
	stale(seen.ref("Move"), "navigated")

	seen = l.snapshot()
	l.show(page)
	stale(seen.ref("Go"), "navigated")

	l.eval(`go.disabled = true`)
	waiting := l.pending("click", l.snapshot().ref("Go"))
	l.Post("/eval", JSON{"script": "setTimeout(() => location.reload())"})
	assert.Equal(t, `["navigated","not-started"]`, (<-waiting).Fails(409, "STALE_SNAPSHOT").Get("details.[reason,outcome]").Raw)
}

// pending starts an action that has to wait, and returns once it holds the gate.
func (l loop) pending(action string, target JSON) <-chan harness.Reply {
	reply := harness.Async(func() harness.Reply { return l.act(action, target, JSON{"queue": true}) })
	harness.Eventually(l.T, "the action holds the gate", func() bool { return l.Get("/snapshot", "offset", "99999999").Get("code").Str == "TAB_BUSY" })
	return reply
}

func frameCases(_ *testing.T, l loop) {
	form := l.serve(`<div style="height:400px"></div><label>Card <input id="card"></label>
		<button onclick="this.after('Paid ' + card.value + ' ' + event.isTrusted)">Pay</button>`)
	middle := l.serve(`<iframe style="margin:40px;border:7px solid;padding:9px" src="` + l.site.URL + form + `"></iframe>`)

	l.run("input lands in nested, offset, scaled, cross-site frames", func(t *testing.T, l loop) {
		l.show(`<h1>Shop</h1><iframe title="Checkout" style="margin:1500px 130px;scale:.8" width="500" height="300" src="` + l.site.OtherURL + middle + `"></iframe><p>End</p>`)
		seen := l.snapshot()
		seen.is(`
			- heading "Shop" [level=1]
			- iframe "Checkout":
			  - iframe:
			    - text: Card
			    - textbox "Card"
			    - button "Pay"
			- paragraph: End`)
		l.act("fill", seen.ref("textbox"), value("42")).OK()
		l.act("type", nil, value("43")).OK()
		assert.Equal(t, "Card", l.Post("/elements", JSON{"target": JSON{"focused": true}}).OK().Get("elements.0.name").Str)
		l.eval(`scrollTo(0, 0)`)
		l.act("click", seen.ref("Pay")).OK()
		assert.Equal(t, `["Card","Pay"]`, l.Get("/elements").OK().Get("elements.#.name").Raw)
		assert.Contains(t, l.snapshot(JSON{"target": seen.ref("Checkout")}).text, "Paid 4243 true")
	})

	l.run("a cover in the outer page is named, and a frame's new document makes its refs stale", func(t *testing.T, l loop) {
		l.show(`<iframe id="frame" src="` + l.site.OtherURL + form + `"></iframe><div id="veil" style="position:fixed;inset:0" onclick="log('veil')"></div>`)
		seen := l.snapshot()
		l.blocked("click", seen.ref("Pay"), `covered by <div id="veil">`)
		assert.Empty(t, l.logged())
		l.eval(`new Promise((loaded) => { frame.onload = () => loaded(); frame.src += "?again"; veil.remove() })`)
		l.act("click", seen.ref("Pay")).Fails(409, "STALE_SNAPSHOT")
	})
}

func hangingCases(_ *testing.T, l loop) {
	l.run("a frame that is busy is left out, and the rest is read", func(t *testing.T, l loop) {
		if l.Firefox {
			t.Skip("on Firefox a page and its frames share a process, so no frame is busy alone")
		}
		released := make(chan struct{})
		defer close(released)
		asked := make(chan struct{})
		l.site.HandleFunc("/hold", func(http.ResponseWriter, *http.Request) { close(asked); <-released })
		busy := l.serve(`<button>Inner</button><script>onmessage = () => { const r = new XMLHttpRequest(); r.open("GET", "/hold", false); r.send() }</script>`)
		l.show(`<button>Outer</button><iframe src="` + l.site.OtherURL + busy + `"></iframe>`)
		inner := l.snapshot().ref("Inner")
		l.eval(`frames[0].postMessage("", "*")`)
		<-asked
		l.blocked("click", inner, "did not answer")
		seen := l.snapshot(JSON{"timeoutMs": 3000})
		seen.is("- button \"Outer\"\n- iframe")
		assert.Contains(t, seen.Get("cut").Str, "the frame e2 did not answer")
	})

	l.run("an action whose caller has left frees the gate, and is not done", func(t *testing.T, l loop) {
		l.show(`<button id="go" disabled onclick="log('go')">Go</button><button onclick="log('other')">Other</button>`)
		ctx, hangUp := context.WithCancel(t.Context())
		leaving := l
		leaving.API = l.Until(ctx)
		abandoned := leaving.pending("click", css("#go"))
		hangUp()
		<-abandoned
		l.act("hover", css("#go"), JSON{"queue": true}).OK()
		l.eval(`go.disabled = false`)
		l.act("click", JSON{"text": "Other"}).OK()
		assert.Equal(t, "other", l.logged())
	})
}

func waitCases(_ *testing.T, l loop) {
	l.run("end when the page changes", func(t *testing.T, l loop) {
		l.show(`<p id="state">Working</p><i id="spinner">…</i><b id="late" hidden>Late</b><div id="host"><template shadowrootmode="open">Old</template></div>`)
		for change, condition := range map[string]JSON{
			`state.innerHTML = "Now <b>signed</b>\n in"`: {"kind": "text", "text": "signed in", "target": css("#state")},
			`host.shadowRoot.textContent = "Fresh"`:      {"kind": "text", "text": "Fresh"},
			`late.hidden = false`:                        {"kind": "target", "target": css("#late")},
			`spinner.remove()`:                           {"kind": "target", "target": css("#spinner"), "state": "hidden"},
			`history.pushState({}, "", "/a/b?c")`:        {"kind": "url", "url": "**/a/*"},
		} {
			reply := l.Post("/wait", JSON{"condition": condition, "timeoutMs": 50}).Fails(504, "TIMEOUT")
			assert.Equal(t, `["wait"]`, reply.Get("details.[phase,outcome]").Raw)
			waiting := harness.Async(func() harness.Reply { return l.wait(condition) })
			l.eval(change)
			assert.True(t, (<-waiting).OK().Get("ok").Bool())
		}
		l.timesOut("/wait", JSON{"condition": JSON{"kind": "text", "text": "Done", "target": css("#state")}}, `text is "Now signed in"`)
	})

	l.run("outlive a navigation, and run beside an action", func(t *testing.T, l loop) {
		l.show(`<button id="go" disabled onclick="location = '` + l.serve(`<p>Welcome</p>`) + `'">Go</button>`)
		welcomed := harness.Async(func() harness.Reply { return l.wait(JSON{"kind": "text", "text": "Welcome"}) })
		clicked := l.pending("click", css("#go"))
		assert.Equal(t, "not-started", l.act("hover", css("#go")).Fails(409, "TAB_BUSY").Get("details.outcome").Str)
		l.wait(JSON{"kind": "loadState", "state": "load"}).OK()
		l.eval(`go.disabled = false`)
		(<-clicked).OK()
		(<-welcomed).OK()
	})
}
