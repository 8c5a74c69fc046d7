package chromium_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/web"
)

var worlds = []web.World{web.MainWorld, web.IsolatedWorld}

func TestEvaluateGivesValuesAndErrors(t *testing.T) {
	const strict = `<meta http-equiv="Content-Security-Policy" content="script-src 'none'; require-trusted-types-for 'script'">`
	page := full.get(t).open(t, "data:text/html,"+strict+"<title>T</title>")
	for _, world := range worlds {
		for script, want := range map[string]string{
			"document.title":                         `"T"`,
			"undefined":                              ``,
			"null":                                   `null`,
			"let a = 1; a + 1 // comment":            `2`,
			"{a: 1, b: [new Date(0)]}":               `{"a":1,"b":["1970-01-01T00:00:00.000Z"]}`,
			"async () => 3":                          `3`,
			"function () { return 4 }":               `4`,
			"function f() { return 5 }; f() + 1":     `6`,
			"await new Promise(r => setTimeout(r));": ``,
			"await Promise.resolve(7)":               `7`,
			"const x = await 8; return x":            `8`,
			`"\0 é 😀"`:                               `"\u0000 é 😀"`,
			"Array(500).fill().reduce(a => [a], 0)":  strings.Repeat("[", 500) + "0" + strings.Repeat("]", 500),
		} {
			got, err := page.Evaluate(within(t), script, world)
			assert.NoError(t, err, script)
			assert.Equal(t, want, string(got), script)
		}
		for script, want := range map[string]string{
			`throw new RangeError("far")`: "Script error: RangeError: far",
			`Promise.reject("plain")`:     "Script error: Error: plain",
			`throw "x".repeat(5000)`:      "Script error: Error: " + strings.Repeat("x", 1000),
			`1 +`:                         "Script error: SyntaxError: Unexpected end of input",
		} {
			_, err := page.Evaluate(within(t), script, world)
			assert.True(t, fault.Eval.Is(err), script)
			assert.EqualError(t, err, want)
		}
		for _, script := range []string{"1n", "const a = {}; a.a = a"} {
			_, err := page.Evaluate(within(t), script, world)
			assert.True(t, fault.ResultNotSerializable.Is(err), script)
		}
	}
	_, err := page.Evaluate(within(t), `window.runs = (window.runs ?? 0) + 1; JSON.parse("{")`, web.MainWorld)
	assert.ErrorContains(t, err, "SyntaxError")
	assert.Equal(t, 1, eval[int](t, page, "runs"), "a script that throws a SyntaxError is not run again")
	hidden, err := page.Evaluate(within(t), "window.runs", web.IsolatedWorld)
	require.NoError(t, err)
	assert.Nil(t, hidden)
}

func TestAScriptIsStoppedWithItsContext(t *testing.T) {
	page := full.get(t).open(t, "data:text/html,<script>ticks = 0; setInterval(() => ticks++, 5)</script>")
	for _, world := range worlds {
		for _, script := range []string{"for (;;);", "new Promise(() => {})", "await 0; for (;;);"} {
			_, err := page.Evaluate(briefly(t), script, world)
			require.True(t, fault.Timeout.Is(err), err)
			assert.Equal(t, map[string]any{"phase": "evaluate", "terminated": true}, fault.From(err).Details)
			assert.True(t, eval[bool](t, page, "const was = ticks; new Promise(r => setTimeout(() => r(ticks > was), 20))"))
		}
	}
}

func TestAScriptThatThePageLeavesSaysSo(t *testing.T) {
	site := serve(t, map[string]string{"/": "page"})
	page := full.get(t).open(t, "")
	for _, world := range worlds {
		for _, name := range []string{"a", "b"} {
			visit(t, page, site.at("a", "/"))
			_, err := page.Evaluate(within(t), `location = "`+site.at(name, "/?next")+`"; new Promise(r => setTimeout(r, 1e6))`, world)
			assert.True(t, fault.PageNavigated.Is(err), err)
			host, err := page.Evaluate(within(t), "location.hostname", world)
			require.NoError(t, err)
			assert.Equal(t, `"`+name+`.localhost"`, string(host))
		}
	}
}

func TestALargeScriptAndValueArriveWhole(t *testing.T) {
	page := shell.get(t).open(t, "")
	assert.Len(t, eval[string](t, page, `"`+strings.Repeat("x", 2<<20)+`"`), 2<<20)
}

func TestAScriptGivenUpDuringANavigationNeverRuns(t *testing.T) {
	site, release := serve(t, map[string]string{"/": "page"}), make(chan struct{})
	site.HandleFunc("/slow", func(w http.ResponseWriter, _ *http.Request) { <-release; fmt.Fprint(w, "late") })
	page := full.get(t).open(t, site.at("a", "/"))
	eval[any](t, page, `location = "/slow"`)
	require.Eventually(t, func() bool { return site.asked()["a/slow"] != nil }, patience, time.Millisecond)
	_, err := page.Evaluate(briefly(t), `localStorage.ran = "yes"`, web.MainWorld)
	assert.True(t, fault.Timeout.Is(err), err)
	close(release)
	assert.Empty(t, eval[string](t, page, "localStorage.ran"))
}

func TestAScriptThatWaitsForABusyPageRunsOnceOrNever(t *testing.T) {
	site, spinning := serve(t, map[string]string{"/": "page"}), make(chan struct{}, 1)
	site.HandleFunc("/spinning", func(http.ResponseWriter, *http.Request) { spinning <- struct{}{} })
	page := shell.get(t).open(t, site.at("a", "/"))
	spin := func(ms int) {
		eval[any](t, page, fmt.Sprintf(`void setTimeout(() => { const x = new XMLHttpRequest(); x.open("GET", "/spinning", false); x.send()
			for (const end = Date.now() + %d; Date.now() < end;); }, 50)`, ms))
		<-spinning
	}
	for _, world := range worlds {
		_, err := page.Evaluate(within(t), `document.body.id = ""`, world)
		require.NoError(t, err)
		spin(1e6)
		_, err = page.Evaluate(briefly(t), `document.body.id += "given up"`, world)
		assert.True(t, fault.Timeout.Is(err), err)
		spin(300)
		id, err := page.Evaluate(within(t), `document.body.id += "wanted"`, world)
		require.NoError(t, err)
		assert.Equal(t, `"wanted"`, string(id))
	}
	eval[any](t, page, "void (Date.now = () => 9e12)")
	assert.Equal(t, 2, eval[int](t, page, "1 + 1"))
}
