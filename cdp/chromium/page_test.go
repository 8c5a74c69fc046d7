package chromium_test

import (
	"bytes"
	"image/png"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/internal/web"
)

func TestCore(t *testing.T) {
	site := serve(t, map[string]string{"/": `<title>Home</title><input id=i style="position:fixed;left:0;top:0">`})
	onBoth(t, func(t *testing.T, b *browser) {
		page := b.open(t, "")
		assert.Equal(t, driver.Arrival{URL: site.at("a", "/"), Title: "Home", HTTPStatus: 200}, visit(t, page, site.at("a", "/")))
		require.NoError(t, page.Dispatch(within(t), driver.Mouse{Phase: driver.Down, X: 5, Y: 5, Button: "left", Clicks: 1}, driver.Mouse{Phase: driver.Up, X: 5, Y: 5, Button: "left", Clicks: 1}, driver.Text("hi")))
		assert.Equal(t, "hi", eval[string](t, page, "i.value"))
		var got string
		lib := &driver.Library{Name: "x", Source: "({f: a => a + document.title})"}
		require.NoError(t, page.MainFrame().Call(within(t), driver.Call{Library: lib, Function: "f", Argument: "x"}, &got))
		assert.Equal(t, "xHome", got)
		assert.ErrorContains(t, page.MainFrame().Call(within(t), driver.Call{Library: lib, Function: "g"}, &got), "TypeError")
		raw, err := page.Evaluate(within(t), "1+1", web.IsolatedWorld)
		require.NoError(t, err)
		assert.Equal(t, "2", string(raw))
		shot, err := page.Screenshot(within(t), driver.Shot{})
		require.NoError(t, err)
		size, _ := png.DecodeConfig(bytes.NewReader(shot))
		assert.Equal(t, 800, size.Width)
		pdf, err := page.PDF(within(t), driver.Paper{})
		require.NoError(t, err)
		assert.Equal(t, "%PDF", string(pdf[:4]))
		require.NoError(t, b.SetCookies(within(t), []web.Cookie{{Name: "a", Value: "b", URL: site.at("a", "/")}}))
		assert.Equal(t, "a=b", eval[string](t, page, "document.cookie"))
		visit(t, b.isolate(t, driver.Settings{}).first(), site.at("a", "/"))
		t.Log(b.Identity(), b.heard)
	})
}
