package chromium

import (
	"context"

	"github.com/tidwall/gjson"

	"github.com/troupe-project/troupe/cdp/wire"
	"github.com/troupe-project/troupe/internal/fault"
)

// chooser is a file chooser that a page has asked for.
type chooser struct {
	wire     *wire.Session
	node     int64
	multiple bool
}

func (p *page) ChooseFiles(ctx context.Context, paths []string, open func() error) error {
	opened := make(chan chooser, 1)
	var intercepting []*wire.Pending
	for _, session := range p.sessions() {
		defer session.Listen(func(method string, params []byte) {
			if method == "Page.fileChooserOpened" && len(opened) == 0 {
				event := gjson.ParseBytes(params)
				opened <- chooser{session, event.Get("backendNodeId").Int(), event.Get("mode").Str == "selectMultiple"}
			}
		})()
		intercepting = append(intercepting, session.Send("Page.setInterceptFileChooserDialog", object{"enabled": true}))
		defer session.Send("Page.setInterceptFileChooserDialog", object{"enabled": false})
	}
	// Workers refuse, and a frame that hangs must not hold up the rest: only the page's own answer is awaited.
	if err := p.state.Reply(ctx, intercepting[0], nil); err != nil {
		return err
	}
	if err := open(); err != nil {
		return err
	}
	select {
	case asked := <-opened:
		switch {
		case asked.node == 0:
			return fault.NotSupported.New("the page asks for files through showOpenFilePicker, which cannot be answered; look for a file input")
		case len(paths) > 1 && !asked.multiple:
			return fault.Invalid("files", "must hold one file for a chooser that takes one")
		}
		return p.callOn(ctx, asked.wire, "DOM.setFileInputFiles", object{"files": paths, "backendNodeId": asked.node}, nil)
	case <-p.state.Ended():
		return p.state.Err()
	case <-ctx.Done():
		return ctx.Err()
	}
}
