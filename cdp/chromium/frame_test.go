package chromium_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/internal/fault"
)

var probe = &driver.Library{Name: "probe", Source: `(() => {
	let calls = 0;
	return {
		count: () => ++calls,
		find: selector => document.querySelector(selector),
		host: () => location.hostname,
		go: url => { location = url; return new Promise(r => setTimeout(r, 1e6)) },
		upload: () => document.querySelector("input").files[0].text(),
		seesPage: () => "pageGlobal" in window,
	};
})()`}

func on(function string, argument any) driver.Call {
	return driver.Call{Library: probe, Function: function, Argument: argument}
}

func ask[T any](t *testing.T, frame driver.Frame, function string) (result T) {
	t.Helper()
	require.NoError(t, frame.Call(within(t), on(function, nil), &result))
	return result
}

func childOf(t *testing.T, frame driver.Frame, selector string) driver.Frame {
	t.Helper()
	found, err := frame.Child(within(t), on("find", selector))
	require.NoError(t, err)
	return found
}

func TestFramesOfEveryKind(t *testing.T) {
	site := serve(t, map[string]string{
		"/": `<script>pageGlobal = 1</script><iframe id=same src="/leaf"></iframe><iframe id=cross src="http://b.localhost:PORT/nest"></iframe>
			<iframe id=inline srcdoc="x"></iframe><iframe id=empty></iframe><iframe id=sandboxed sandbox src="/leaf"></iframe>`,
		"/nest": `<iframe id=same src="/leaf"></iframe><iframe id=back src="http://a.localhost:PORT/leaf"></iframe>`,
		"/leaf": `<input type=file>`,
	})
	upload := filepath.Join(t.TempDir(), "upload.txt")
	require.NoError(t, os.WriteFile(upload, []byte("content"), 0o600))
	onBoth(t, func(t *testing.T, b *browser) {
		page := b.open(t, site.at("a", "/"))
		top := page.MainFrame()
		assert.False(t, ask[bool](t, top, "seesPage"))
		assert.Equal(t, []int{1, 2}, []int{ask[int](t, top, "count"), ask[int](t, top, "count")})
		assert.ErrorContains(t, top.Call(within(t), on("find", "!"), nil), "SyntaxError")

		cross := childOf(t, top, "#cross")
		assert.Same(t, cross, childOf(t, top, "#cross"))
		nested := childOf(t, cross, "#back")
		for frame, host := range map[driver.Frame]string{
			childOf(t, top, "#same"): "a.localhost", childOf(t, top, "#sandboxed"): "a.localhost",
			childOf(t, top, "#inline"): "", childOf(t, top, "#empty"): "",
			cross: "b.localhost", childOf(t, cross, "#same"): "b.localhost", nested: "a.localhost",
		} {
			assert.Equal(t, host, ask[string](t, frame, "host"))
		}
		require.NoError(t, nested.SetFiles(within(t), on("find", "input"), []string{upload}))
		assert.Equal(t, "content", ask[string](t, nested, "upload"))

		// To another process, to the parent's, and out again.
		for _, name := range []string{"c", "a", "b"} {
			err := cross.Call(within(t), on("go", site.at(name, "/leaf")), nil)
			assert.True(t, fault.PageNavigated.Is(err), err)
			assert.Equal(t, name+".localhost", ask[string](t, cross, "host"))
			assert.Equal(t, 1, ask[int](t, cross, "count"))
		}
		assert.True(t, fault.NotFound.Is(nested.Call(within(t), on("host", nil), nil)))
		eval[any](t, page, `cross.remove()`)
		err := cross.Call(within(t), on("host", nil), nil)
		assert.True(t, fault.NotFound.Is(err), err)
		_, err = top.Child(within(t), on("find", "#cross"))
		assert.True(t, fault.NotFound.Is(err), err)
	})
}
