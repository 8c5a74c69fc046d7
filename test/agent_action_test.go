package test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/troupe-project/troupe/test/harness"
)

func asJSON(value any) string {
	written, _ := json.Marshal(value)
	return string(written)
}

func pointerCases(_ *testing.T, l loop) {
	l.run("buttons, counts, modifiers and points", func(t *testing.T, l loop) {
		l.show(`<div id="pad" style="position:absolute;left:100px;top:100px;width:200px;height:100px"></div><script>
			for (const type of ["click", "dblclick", "contextmenu", "mouseenter"]) pad.addEventListener(type, (e) => {
				e.preventDefault(); log([type, e.offsetX, e.offsetY, e.shiftKey, e.isTrusted].join()) })</script>`)
		l.act("hover", css("#pad")).OK()
		l.act("click", css("#pad"), JSON{"button": "right"}).OK()
		l.act("click", css("#pad"), JSON{"point": JSON{"x": 5, "y": 6}, "modifiers": []string{"Shift"}}).OK()
		l.act("dblclick", nil, JSON{"point": JSON{"x": 110, "y": 120}}).OK()
		assert.Equal(t, "mouseenter,100,50,false,true contextmenu,100,50,false,true click,5,6,true,true "+
			"click,10,20,false,true click,10,20,false,true dblclick,10,20,false,true", l.logged())
		l.act("click", nil, JSON{"point": JSON{"x": 9000, "y": 1}}).Invalid("outside the viewport")
	})

	l.run("what is in the way is named", func(t *testing.T, l loop) {
		l.show(`<body onclick="log('click')"><button id="under">Buy</button><div id="banner" style="position:fixed;inset:0 0 auto;height:80px"><p>We use cookies</p></div>
			<div style="margin-top:100px"><fieldset disabled><button id="off"><b>Off</b></button></fieldset><button id="gone" hidden></button></div>
			<style>@keyframes slide { to { margin-left: 900px } }</style><button id="restless" style="animation:slide 9s linear infinite">Run</button>`)
		l.blocked("click", css("#under"), `covered by <div id="banner"> "We use cookies"`)
		l.blocked("click", JSON{"text": "Off"}, "disabled")
		l.blocked("click", css("#gone"), "not visible")
		l.blocked("click", css("#restless"), "still moving")
		assert.Empty(t, l.logged())
	})

	l.run("scrolls to what is out of sight, and from under fixed bars", func(t *testing.T, l loop) {
		l.show(`<style>html { scroll-behavior: smooth }</style><body onclick="log(event.target.id)">
			<div style="position:fixed;inset:0 0 30%;z-index:1" id="bar"></div><div style="height:3000px"></div>
			<div style="height:80px;overflow:auto"><button id="deep" style="margin:500px">Deep</button></div>
			<p style="width:90px">Some words <a id="wrapped" href="#">that wrap around</a></p><div style="height:3000px"></div>`)
		l.act("click", css("#deep")).OK()
		l.act("click", css("#wrapped")).OK()
		assert.Equal(t, "deep wrapped", l.logged())
	})

	l.run("lands on what moves, or not at all", func(t *testing.T, l loop) {
		l.show(`<body style="height:100vh" onmousedown="log(event.target.id)">
			<button id="slides" style="transition:transform .3s" ontransitionend="log('rest')">A</button>
			<p><button id="shy" onpointerover="this.onpointerover = null; veil.hidden = false; setTimeout(() => veil.hidden = true, 100)">B</button></p>
			<div id="veil" hidden style="position:fixed;inset:0"></div>`)
		l.eval(`slides.offsetTop; slides.style.transform = "translate(300px)"`)
		l.act("click", css("#slides")).OK()
		l.act("click", css("#shy")).OK()
		assert.Equal(t, "rest slides shy", l.logged())

		l.show(`<input id="field" onblur="warning.hidden = false"><p id="warning" hidden style="height:99px"></p><p><button onclick="log('sent')">Send</button></p>`)
		l.act("focus", css("#field")).OK()
		assert.Equal(t, "unknown", l.act("click", css("button")).Fails(409, "ACTION_FAILED").Get("details.outcome").Str)
		assert.Empty(t, l.logged())
	})

	l.run("checks boxes behind their labels", func(t *testing.T, l loop) {
		l.show(`<label style="position:relative"><input type="checkbox" id="a" style="position:absolute;z-index:-1;opacity:0"><span>Behind</span></label>
			<label><input type="checkbox" id="b" style="display:none">I <a href="/away">accept all of the terms</a></label>
			<div role="switch" id="c" aria-checked="false" onclick="setTimeout(() => this.ariaChecked = true, 30)">Late</div>
			<input type="checkbox" id="stuck" onclick="return false"><input type="radio" id="radio" checked>`)
		for _, target := range []JSON{role("checkbox", "Behind"), {"text": "Behind"}, css("#b"), css("#c")} {
			l.act("check", target).OK()
		}
		assert.Equal(t, "true,true,true", l.eval(`[a.checked, b.checked, c.ariaChecked].join()`))
		assert.Equal(t, "completed", l.act("check", css("#stuck")).Fails(409, "ACTION_FAILED").Get("details.outcome").Str)
		l.act("check", css("#radio"), JSON{"checked": false}).Fails(422, "UNSUITABLE_TARGET")
	})

	l.run("scrolls by the wheel", func(t *testing.T, l loop) {
		l.show(`<div id="list" style="height:100px;overflow:auto"><p style="height:900px"></p></div><p style="margin:3000px 0" id="end">End</p>`)
		l.act("scroll", css("#list"), JSON{"deltaY": 200}).OK()
		l.act("scroll", nil, JSON{"deltaY": 300}).OK()
		assert.Equal(t, "200,300", l.eval(`[list.scrollTop, scrollY].join()`))
		l.act("scroll", css("#end")).OK()
		assert.Equal(t, "true", l.eval(`end.getBoundingClientRect().bottom < innerHeight + 1`))
	})

	l.run("drags", func(t *testing.T, l loop) {
		l.show(`<p id="note" draggable="true" ondragstart="event.dataTransfer.setData('text', 'note')">Note</p>
			<p id="handle" style="user-select:none" onpointerdown="log('down'); window.addEventListener('pointerup', (e) => log(e.target.id), {once: true})">Handle</p>
			<p id="bin" style="margin-top:2000px" ondragover="return false" ondrop="log(event.dataTransfer.getData('text')); return false">Bin</p>`)
		l.act("drag", css("#note"), JSON{"to": css("#bin")}).OK()
		l.act("drag", css("#handle"), JSON{"to": css("#bin")}).OK()
		l.blocked("drag", css("#handle"), "no element matches", JSON{"to": css("#nowhere")})
		l.eval(`document.body.insertAdjacentHTML("beforeend", '<div id="wall" style="position:fixed;inset:0 0 0 40%"></div>'); handle.style.width = "30%"`)
		l.blocked("drag", css("#handle"), `covered by <div id="wall">`, JSON{"to": css("#bin")})
		assert.Equal(t, "note down bin", l.logged())
	})
}

func entryCases(_ *testing.T, l loop) {
	l.run("type leaves exactly the text", func(t *testing.T, l loop) {
		l.show(`<textarea id="notes">Old.</textarea><input type="email" id="mail" value="a@"><input id="keys" onkeydown="log([event.key, event.code, event.keyCode, event.shiftKey, event.isTrusted].join())">`)
		text := "`~!@#$%^&*()-_=+[{]}\\|;:'\",<.>/? é 👩‍👩‍👧 漢字\n\t" + strings.Repeat("The quick brown fox. ", 96)
		l.act("type", css("#notes"), value(text)).OK()
		l.act("type", css("#mail"), value("b.c")).OK()
		l.act("type", css("#keys"), value("a?")).OK()
		assert.Equal(t, "Old."+text+"a@b.c", l.eval(`notes.value + mail.value`))
		// On Firefox, Shift is held by pressing it.
		assert.Equal(t, "a,KeyA,65,false,true "+harness.PerEngine(l.API, "", "Shift,ShiftLeft,16,true,true ")+"?,Slash,191,true,true", l.logged())
	})

	l.run("fill replaces, and press edits", func(t *testing.T, l loop) {
		l.show(`<form onsubmit="log('sent ' + a.value); return false"><input id="a" value="old" oninput="log(event.isTrusted)"><input id="b" hidden></form><input id="c">`)
		l.act("fill", css("#a"), value("")).OK()
		l.act("fill", css("#a"), value("new")).OK()
		l.eval(`b.remove()`)
		for _, key := range []string{"ControlOrMeta+A", "Shift+x", "enter", "Tab"} {
			l.act("press", nil, JSON{"key": key}).OK()
		}
		assert.Equal(t, "true true true sent X c", l.logged()+" "+l.eval(`document.activeElement.id`))
	})

	l.run("rich text, and fields that a framework controls", func(t *testing.T, l loop) {
		// As React does, the page ignores an input event after a value was set through the element's own property.
		l.show(`<div id="editor" contenteditable><p>First</p><p id="second">Second</p></div><input id="text"><input id="day" type="date"><script>
			const native = Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value");
			for (const field of [text, day]) {
				let tracked = "";
				Object.defineProperty(field, "value", { get: native.get, set(to) { native.set.call(this, tracked = to) } });
				field.oninput = () => field.value !== tracked && log(field.value);
			}</script>`)
		l.act("fill", css("#second"), value("Two")).OK()
		assert.Equal(t, "First\n\nTwo", l.eval(`editor.innerText`))
		l.act("fill", css("#editor"), value("漢字")).OK()
		l.act("fill", css("#text"), value("typed")).OK()
		l.act("type", css("#editor"), value(" ok")).OK()
		l.act("fill", css("#day"), value("2030-02-28")).OK()
		assert.Equal(t, "漢字 ok typed 2030-02-28", l.eval(`editor.textContent`)+" "+l.logged())
	})

	l.run("a frame that is one editor", func(t *testing.T, l loop) {
		l.show(`<iframe srcdoc="<body><script>document.designMode = 'on'</script>"></iframe>`)
		l.act("type", l.snapshot().ref("textbox"), value("Dear")).OK()
		l.act("type", nil, value(" 王")).OK()
		assert.Equal(t, "Dear 王", l.eval(`frames[0].document.body.innerText.replace(/\s/, " ").trim()`))
		l.show(`<p>No field</p>`)
		l.act("type", nil, value("王")).Fails(409, "ACTION_FAILED")
	})

	l.run("pickers and selects", func(t *testing.T, l loop) {
		l.show(`<body onchange="log(event.target.multiple ? [...many.selectedOptions].map((o) => o.value) : event.target.value)">
			<input type="range" id="range" step="5"><input type="color" id="colour"><input type="date" id="day">
			<label>Size <select id="one"><option value="s">Small<option value="l">Large<option disabled>Huge</select></label>
			<select id="many" multiple><option selected>a<option>b<option>c</select>`)
		l.act("fill", css("#range"), value("35")).OK()
		l.act("fill", css("#colour"), value("#FF0000")).OK()
		l.act("select", JSON{"label": "Size"}, JSON{"values": []string{"Large"}}).OK()
		l.act("select", css("#many"), JSON{"values": []string{"b", "c"}}).OK()
		l.act("fill", css("#range"), value("33")).Invalid("the nearest is 35")
		l.act("fill", css("#day"), value("02/28/2030")).Invalid("like 2030-12-31")
		l.blocked("select", css("#one"), `no option "Tiny"; it has "Small", "Large"`, JSON{"values": []string{"Tiny"}})
		l.blocked("select", css("#one"), "disabled", JSON{"values": []string{"Huge"}})
		assert.Equal(t, "35 #ff0000 l b,c", l.logged())
	})

	l.run("text that would be lost or go elsewhere is refused", func(t *testing.T, l loop) {
		l.show(`<body oninput="log(event.target.id)"><input id="short" maxlength="3"><input id="number" type="number"><input id="fixed" readonly>
			<input id="slippery" onfocus="short.focus()"><input id="robbed" onfocus="Promise.resolve().then(() => short.focus())"><button>Go</button>`)
		l.act("fill", css("#short"), value("four")).Invalid("takes 3 characters")
		l.act("fill", css("#short"), value("a\nb")).Invalid("line break")
		l.eval(`short.onbeforeinput = () => false`)
		l.act("fill", css("#short"), value("no")).Fails(409, "ACTION_FAILED")
		l.eval(`short.onbeforeinput = null`)
		l.act("fill", css("#number"), value("ten")).Invalid("must be a number")
		l.act("fill", css("button"), value("x")).Fails(422, "UNSUITABLE_TARGET")
		l.blocked("fill", css("#fixed"), "read-only", value("x"))
		l.blocked("fill", css("#slippery"), "does not take the focus", value("x"))
		l.eval(`robbed.onfocus = () => { robbed.onfocus = null; Promise.resolve().then(() => short.focus()) }`)
		l.act("fill", css("#robbed"), value("x")).OK()
		assert.Equal(t, "robbed", l.logged())
	})
}
