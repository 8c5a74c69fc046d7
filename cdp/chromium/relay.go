package chromium

import (
	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/cdp/relay"
)

// Relay shares the browser with CDP clients.
func (p *Process) Relay() *relay.Relay { return p.relay }

// TargetID is the name that CDP clients know a page by, or "" if it is not Chromium's.
func TargetID(of driver.Page) string {
	if page, ok := of.(*page); ok {
		return page.id
	}
	return ""
}

func (p *Process) relayConfig() relay.Config {
	return relay.Config{
		AllowFiles:     p.launch.AllowFileURLs,
		FilesDir:       p.launch.Settings.DownloadDir,
		RestoreContext: func() { p.own.configureContext() },
		RestorePage:    p.restorePage,
	}
}

func (p *Process) restorePage(targetID string) {
	page := p.page(targetID)
	if page == nil {
		return
	}
	page.session.setPosition(page.wire)
	// Chromium ignores a value that this session has set already.
	page.emulateFocus(false)
	page.emulateFocus(true)
	if viewport := page.viewport.Load(); viewport != nil {
		page.wire.Send("Emulation.clearDeviceMetricsOverride", nil)
		page.emulateViewport(viewport)
	}
}
