package browser

import (
	"cmp"
	"context"
	"encoding/json"
	"strconv"

	"github.com/troupe-project/troupe/actors/kit"
	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/web"
)

// writeDocument replaces the blank page with some HTML, and waits for it to load.
const writeDocument = `html => {
	document.open(); document.write(html); document.close();
	if (document.readyState !== "complete") return new Promise(loaded => addEventListener("load", () => loaded()));
}`

// render runs one job in an instance of its own. The number is 0 unless one has been claimed for it.
func render(ctx context.Context, browsers kit.Ref, number int, job msg.Render) (any, error) {
	content, err := renderAsClient(ctx, browsers, number, job)
	// The usual advice is about an instance and tabs, which this caller never had.
	if fault.InstanceChanged.Is(err) || fault.BrowserDisconnected.Is(err) {
		return nil, fault.BrowserDisconnected.New("the browser closed while the job was running; send the job again")
	}
	return content, err
}

// renderAsClient makes the calls that a client would.
func renderAsClient(ctx context.Context, browsers kit.Ref, number int, job msg.Render) (any, error) {
	options := job.StartOptions
	options.Isolation = cmp.Or(options.Isolation, msg.ContextIsolation)
	meta, err := kit.Ask[msg.Metadata](ctx, browsers, number, msg.CreateBrowser{StartOptions: options, Life: ctx})
	if err != nil {
		return nil, err
	}
	id, tab, same := meta.Number(), msg.OnTab{TabID: meta.Tabs[0].ID}, meta.Same()

	var load any
	if job.URL != nil {
		load = msg.Browse{URL: *job.URL, Loading: msg.Loading{WaitUntil: job.WaitUntil, TimeoutMs: job.TimeoutMs}, OnTab: tab, AutoStart: same}
	} else {
		literal, _ := json.Marshal(job.HTML)
		load = msg.Eval{Script: "(" + writeDocument + ")(" + string(literal) + ")", World: web.MainWorld, TimeoutMs: job.TimeoutMs, OnTab: tab, AutoStart: same}
	}
	loaded, err := kit.Ask[any](ctx, browsers, id, load)
	if err != nil {
		return nil, err
	}
	content, err := kit.Ask[msg.Content](ctx, browsers, id, job.OutputRequest(tab, same))
	if navigation, ok := loaded.(*msg.Navigation); ok && navigation.HTTPStatus != nil {
		content.Headers = map[string]string{"X-Page-Status": strconv.Itoa(*navigation.HTTPStatus)}
	}
	return content, err
}
