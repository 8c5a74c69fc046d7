package test

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/png"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/troupe-project/troupe/test/harness"
)

func snapshotCases(_ *testing.T, l loop) {
	l.run("show roles, names, states and text", func(t *testing.T, l loop) {
		l.show(`<title>Shop</title><style>.new::after { content: " (new)" }</style>
			<nav aria-label="Site"><a href="/home">Home <b>page</b></a></nav>
			<h2 class="new">Tea <a href="#tea">¶</a></h2>
			<p>Loose <em>leaf</em><br>only<span hidden>never</span><span style="visibility:hidden">no</span></p>
			<div><div>Wrapped</div></div>
			<label><input type="checkbox" checked disabled> Gift</label>
			<select aria-label="Size"><option>Small<option selected>Large</select>
			<details><summary>More</summary>Folded</details>
			<table><tr><th>Item<th>Buy<tr><td>Green<td><button aria-pressed="true">Add</button></table>`)
		seen := l.snapshot()
		seen.is(`
			- navigation "Site":
			  - link "Home page"
			- heading "Tea ¶ (new)" [level=2]:
			  - link "¶"
			- paragraph: Loose leaf only
			- generic: Wrapped
			- checkbox "Gift" [checked] [disabled]
			- text: Gift
			- combobox "Size":
			  - option "Small"
			  - option "Large" [selected]
			- group:
			  - button "More"
			- table:
			  - row:
			    - columnheader "Item"
			    - columnheader "Buy"
			  - row:
			    - cell "Green"
			    - cell:
			      - button "Add" [pressed]`)
		assert.Equal(t, fmt.Sprintf(`[1,"Shop",false,%d]`, len([]rune(seen.text))), seen.Get("[tabId,title,truncated,chars]").Raw)
		assert.Contains(t, l.snapshot(JSON{"includeUrls": true}).text, `link "Home page" [url="/home"]`)
	})

	l.run("leave out nothing that can be clicked", func(t *testing.T, l loop) {
		l.show(`<div style="cursor:pointer" id="card"><h3>Card</h3><div>Nine euros</div></div>
			<span onclick="log('span')">Handler</span> <span tabindex="0">Focusable</span>
			<div aria-hidden="true">Decoration <button>Behind</button></div> <div inert><button>Inert</button></div>
			<input type="checkbox" id="c" hidden><label for="c" style="cursor:pointer">Styled</label>
			<img usemap="#m" width="40" height="40" alt="Map" src="data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'/>">
			<map name="m"><area href="#north" alt="North" coords="0,0,40,10"></map>
			<script>card.addEventListener("click", () => log("card"))</script>`)
		seen := l.snapshot(JSON{"interactive": true})
		seen.is(`
			- generic "Card Nine euros" [clickable]
			- generic "Handler" [clickable]
			- generic "Focusable" [clickable]
			- button "Behind"
			- checkbox "Styled"
			- link "North"`)
		for _, name := range []string{"Card", "Handler", "Styled", "North"} {
			l.act("click", seen.ref(name)).OK()
		}
		assert.Equal(t, "card span true #north", l.logged()+" "+l.eval(`c.checked + " " + location.hash`))
	})

	l.run("are YAML whatever the page says", func(t *testing.T, l loop) {
		texts := []string{`a: b`, `- x`, `it's "so" #1`, `true`, `12`, `{a}`, `ends:`, `\ [ref=e1]`, "bell\a\u0080", `*`, `😀 漢`}
		l.show(``)
		l.eval(fmt.Sprintf(`for (const text of %s) for (const tag of ["p", "button"]) document.body.appendChild(document.createElement(tag)).textContent = text`, asJSON(texts)))
		var lines []any
		require.NoError(t, yaml.Unmarshal([]byte(l.snapshot().text), &lines))
		require.Len(t, lines, 2*len(texts))
		for i, text := range texts {
			assert.Equal(t, JSON{fmt.Sprintf("paragraph [ref=e%d]", 2*i+1): text}, lines[2*i])
			var name string
			require.NoError(t, yaml.Unmarshal([]byte(strings.TrimSuffix(strings.TrimPrefix(lines[2*i+1].(string), "button "), fmt.Sprintf(" [ref=e%d]", 2*i+2))), &name))
			assert.Equal(t, text, name)
		}
	})

	l.run("follow the styles of shadow trees, and styles that change", func(t *testing.T, l loop) {
		// The empty elements take the walk past the point where it searches the page's sheets.
		l.show(strings.Repeat("<i></i>", 50) + `<p id="host"><template shadowrootmode="open">
			<style>:host::before { content: "host " } b::after { content: " inner " } ::slotted(u)::after { content: " slotted" }</style>
			<b>own</b><slot></slot></template><u>given</u></p><p id="late" hidden>Late</p>`)
		l.snapshot().is(`- paragraph: host own inner given slotted`)
		l.eval(`host.style.visibility = "hidden"; late.hidden = false`)
		l.snapshot().is(`- paragraph: Late`)
	})

	l.run("have a ref for the host of a closed shadow root", func(t *testing.T, l loop) {
		l.show(`<x-field></x-field><x-empty></x-empty><script>customElements.define("x-field", class extends HTMLElement {
			connectedCallback() { this.attachShadow({mode: "closed"}).innerHTML = "<input oninput='log(value)'>" } })</script>`)
		seen := l.snapshot()
		seen.is(`- generic [clickable]`)
		l.act("click", seen.ref("generic")).OK()
		l.act("type", nil, value("a")).OK()
		assert.Equal(t, "a", l.logged())
	})

	l.run("are cut past a length of text, and say so", func(t *testing.T, l loop) {
		l.show(`<p id="long" style="content-visibility:auto;margin-top:9000px"></p><button>After</button><script>long.textContent = "a".repeat(16_000_001)</script>`)
		seen := l.snapshot(JSON{"interactive": true})
		assert.Equal(t, `["",true,"only the first 16000000 characters of text are listed"]`, seen.Get("[snapshot,truncated,cut]").Raw)
	})

	l.run("are cut past a depth, and say so", func(t *testing.T, l loop) {
		l.show(`<p>Top</p><script>let e = document.body; for (let i = 0; i < 1100; i++) e = e.appendChild(document.createElement("span")); e.append("Deep")</script>`)
		seen := l.snapshot()
		seen.is(`- paragraph: Top`)
		assert.Equal(t, `[true,"elements nested more than 1000 deep are left out"]`, seen.Get("[truncated,cut]").Raw)
	})
}

func maskingCases(t *testing.T, l loop) {
	l.show(`<input aria-label="Empty"><input aria-label="Password" type="password" id="password" value="secret1"><textarea aria-label="Notes">secret2</textarea>
		<input type="range" aria-label="Level"><div contenteditable aria-label="Editor"><p>secret3 <a href="#">secret4</a></p></div>
		<h1 contenteditable id="title">secret5</h1><div role="combobox" aria-label="City">secret6</div>
		<button aria-labelledby="title">Save</button>
		<label><input type="checkbox"> Remind in <input aria-label="Days" value="secret7"> days</label>
		<a href="#" class="twin">Go <span contenteditable>secret8</span></a><a href="#" class="twin">Stay</a>`)
	seen := l.snapshot()
	seen.is(`
		- textbox "Empty"
		- textbox "Password": <value hidden>
		- textbox "Notes": <value hidden>
		- slider "Level": <value hidden>
		- textbox "Editor": <value hidden>
		- heading [level=1] [clickable]: <value hidden>
		- combobox "City": <value hidden>
		- button "Save"
		- checkbox "Remind in days"
		- text: Remind in
		- textbox "Days": <value hidden>
		- text: days
		- link "Go":
		  - textbox: <value hidden>
		- link "Stay"`)
	for name, answer := range map[string]string{
		"candidates":   l.act("click", css("*:not(script)")).Fails(409, "AMBIGUOUS_TARGET").Text() + l.act("click", css("p, a, h1")).Text(),
		"elements":     l.Post("/elements", JSON{"target": css("*"), "attributes": []string{"value"}}).OK().Text(),
		"controls":     l.Get("/elements").OK().Text(),
		"interactive":  l.snapshot(JSON{"interactive": true}).text,
		"a subtree":    l.snapshot(JSON{"target": css("p")}).text,
		"a search":     l.snapshot(JSON{"search": "secret"}).text,
		"a wait":       l.timesOut("/wait", JSON{"condition": JSON{"kind": "text", "text": "x", "target": css("p")}}, "other text").Text(),
		"the password": l.Post("/elements", JSON{"target": css("#password"), "includeValues": true}).OK().Text(),
	} {
		assert.NotContains(t, answer, "secret", name)
	}
	revealed := l.snapshot(JSON{"includeValues": true}).text
	for i := 1; i <= 8; i++ {
		assert.Contains(t, revealed, fmt.Sprint("secret", i))
	}
	assert.NotContains(t, l.snapshot(JSON{"changes": true}).text, "secret")
	l.act("check", role("checkbox", "Remind in days")).OK()
	l.act("check", role("checkbox", "Remind in secret7 days"), JSON{"checked": false}).OK()
}

func smallAnswerCases(_ *testing.T, l loop) {
	l.run("the last of 5,000 rows is reached by search, scope and offset", func(t *testing.T, l loop) {
		var rows strings.Builder
		for i := 1; i <= 5000; i++ {
			fmt.Fprintf(&rows, `<tr><td>Order %d.<td><button onclick="log(%d)">Ship</button>`, i, i)
		}
		l.show(`<table>` + rows.String() + `</table>`)
		first := l.snapshot()
		assert.True(t, first.Get("truncated").Bool())
		assert.InDelta(t, 29950, len(first.text), 50)

		whole, part := first.text, first
		for part.Get("truncated").Bool() {
			part = l.snapshot(JSON{"offset": part.Get("nextOffset").Int(), "maxChars": 200000})
			whole += "\n" + part.text
		}
		assert.Equal(t, first.Get("snapshotId").Str, part.Get("snapshotId").Str)
		assert.Equal(t, 1+4*5000, len(refMark.FindAllString(whole, -1)))
		l.Get("/snapshot", "offset", "99999999").Invalid("offset")

		row := `
			- row:
			  - cell "Order 5000."
			  - cell:
			    - button "Ship"`
		l.snapshot(JSON{"target": css("tr:last-child")}).is(row)
		found := l.snapshot(JSON{"search": "order 5000"})
		found.is("- table:" + strings.ReplaceAll(row, "\n", "\n  "))
		l.act("click", found.ref("Ship")).OK()
		assert.Equal(t, "5000", l.logged())
	})

	l.run("changes", func(t *testing.T, l loop) {
		l.show(`<ul id="list"><li>One<li>Two<li>Three<li>Four</ul><input type="checkbox" id="box" title="All">`)
		assert.False(t, l.snapshot(JSON{"changes": true}).Get("changesOnly").Bool(), "there is nothing to compare a first snapshot with")
		l.snapshot(JSON{"changes": true}).is(``)
		l.eval(`list.firstChild.remove(); list.prepend(list.lastChild); box.checked = true; list.insertAdjacentHTML("beforeend", "<li>Five")`)
		l.snapshot(JSON{"changes": true}).is(`
			- added:
			  - listitem: Five
			- changed:
			  - checkbox "All" [checked]
			- moved:
			  - listitem: Four
			- removed:
			  - listitem: One`)
	})

	l.run("elements", func(t *testing.T, l loop) {
		l.show(`<ul><li data-n="1"><b>One</b><p>more</p><li>Two<li hidden>Three</ul><input id="pin" type="password" value="1234" title="PIN">`)
		items := l.Post("/elements", JSON{"target": css("li"), "attributes": []string{"data-n"}, "limit": 2}).OK()
		assert.Equal(t, `[3,["One\nmore","Two"],[{"data-n":"1"},{"data-n":null}]]`, items.Get("[count,elements.#.text,elements.#.attributes]").Raw)
		assert.Equal(t, `[0,[]]`, l.Post("/elements", JSON{"target": css("video")}).OK().Get("[count,elements]").Raw)

		controls := l.Get("/elements").OK()
		l.act("focus", JSON{"ref": controls.Get("elements.0.ref").Str, "snapshotId": controls.Get("snapshotId").Str}).OK()
		focused := l.Post("/elements", JSON{"target": JSON{"focused": true}, "includeValues": true}).OK()
		assert.JSONEq(t, `["textbox","PIN","<value hidden>",true]`, focused.Get("elements.0.[role,name,value,editable]").Raw)
	})
}

func pictureCases(_ *testing.T, l loop) {
	decode := func(t *testing.T, data []byte) image.Image {
		picture, err := png.Decode(bytes.NewReader(data))
		require.NoError(t, err)
		return picture
	}
	colour := func(picture image.Image, x, y int) string {
		r, g, b, _ := picture.At(x, y).RGBA()
		return fmt.Sprintf("%02x%02x%02x", r>>8, g>>8, b>>8)
	}

	l.run("of an element in a frame below the fold", func(t *testing.T, l loop) {
		inner := l.serve(`<div style="margin:30px;width:80px;height:40px;background:#00f" role="img" aria-label="Blue"></div>`)
		l.show(`<iframe style="margin:2000px 50px" src="` + l.site.OtherURL + inner + `"></iframe>`)
		picture := decode(t, l.Post("/screenshot", JSON{"target": l.snapshot().ref("Blue")}).OK().Body)
		assert.Equal(t, image.Pt(80, 40), picture.Bounds().Size())
		assert.Equal(t, "0000ff 0000ff", colour(picture, 0, 0)+" "+colour(picture, 79, 39))
	})

	l.run("with the refs of the controls that are on top", func(t *testing.T, l loop) {
		l.show(`<style>body * { position:absolute; top:100px; width:100px; height:50px; border:0; background:#fff }</style>
			<button style="left:100px"></button><button style="left:300px"></button><div style="left:300px"></div>`)
		data, err := base64.StdEncoding.DecodeString(l.snapshot(JSON{"screenshot": true}).Get("screenshot").Str)
		require.NoError(t, err)
		picture := decode(t, data)
		assert.Equal(t, "c8005a ffffff", colour(picture, 99, 125)+" "+colour(picture, 299, 125))
	})
}

// Only elements count towards the limit, and not the text in them.
func TestSnapshotsAreCutPastACountOfElements(t *testing.T) {
	l := loop{API: harness.Shared(t).Browser(t), site: harness.NewSite(t), pages: new(atomic.Int32)}
	l.Get("/start").OK()
	l.show(`<style>i { display: contents }</style><div id="many"></div><button>Last</button><button>Over</button>
		<script>many.innerHTML = "<p>a</p>".repeat(1000) + "<i></i>".repeat(248_997)</script>`)
	seen := l.snapshot(JSON{"interactive": true})
	seen.is(`- button "Last"`)
	assert.Equal(t, `[true,"only the first 250000 elements are listed"]`, seen.Get("[truncated,cut]").Raw)
}
