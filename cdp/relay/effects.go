package relay

// effect is a way in which a client's session bears on troupe's own.
type effect uint8

const (
	hearsDialogs effect = 1 << iota
	changesContext
	changesPage
)

var effectOf = map[string]effect{
	"Page.enable": hearsDialogs,

	"Browser.setDownloadBehavior": changesContext,
	"Page.setDownloadBehavior":    changesContext,
	"Browser.setPermission":       changesContext,
	"Browser.grantPermissions":    changesContext,
	"Browser.resetPermissions":    changesContext,

	"Emulation.setDeviceMetricsOverride":   changesPage,
	"Emulation.clearDeviceMetricsOverride": changesPage,
	"Emulation.setFocusEmulationEnabled":   changesPage,
	"Emulation.setGeolocationOverride":     changesPage,
	"Emulation.clearGeolocationOverride":   changesPage,
}

func (c *Client) note(l *link, method string) {
	if effect := effectOf[method]; effect != 0 {
		c.mu.Lock()
		defer c.mu.Unlock()
		l.effects |= effect
	}
}

// restore follows the end of a client's session.
func (c *Client) restore(l *link) {
	c.mu.Lock()
	effects := l.effects
	c.mu.Unlock()
	if effects&changesContext != 0 {
		c.relay.config.RestoreContext()
	}
	if effects&changesPage != 0 {
		c.relay.config.RestorePage(l.targetID)
	}
}
