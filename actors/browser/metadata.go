package browser

import (
	"cmp"
	"strconv"

	"github.com/troupe-project/troupe/actors/engine"
	"github.com/troupe-project/troupe/actors/kit"
	"github.com/troupe-project/troupe/actors/msg"
)

func (i *instance) summary(call *kit.Call) msg.BrowserSummary {
	summary := msg.BrowserSummary{
		BrowserID: msg.ID(strconv.Itoa(i.id)), State: string(cmp.Or(i.phase, phaseStarting)),
		StartedAt: i.startedAt.UTC(), LastUsedAt: i.lastUsed.UTC(), LastCrash: i.lastCrash, Viewers: len(i.viewers),
	}
	if i.phase == phaseRunning {
		summary.Meta = new(i.metadata(call))
	}
	return summary
}

// metadata describes the running browser, without asking it anything.
func (i *instance) metadata(call *kit.Call) msg.Metadata {
	options, launch := i.plan.Options, i.plan.Launch
	info, identity := i.run.lease.Process.Info(), i.run.lease.Session.Identity()
	return msg.Metadata{
		BrowserID:          msg.ID(strconv.Itoa(i.id)),
		InstanceGeneration: i.run.generation,
		Pid:                info.Pid,
		Restarts:           i.restarts,
		SessionID:          i.sessionID,
		SessionName:        cmp.Or(options.Profile, msg.BrowserKind.Label(i.id)),

		Engine:                info.Engine,
		Isolation:             cmp.Or(options.Isolation, "process"),
		Stealth:               launch.Stealth,
		Headless:              launch.Headless,
		Display:               i.displayName(),
		BrowserName:           info.Name,
		BrowserFullVersion:    info.Version,
		BrowserExecutablePath: launch.Executable,

		FingerprintID:   cmp.Or(options.FingerprintID, engine.DefaultFingerprint),
		UserAgentString: identity.UserAgent,
		Locale:          identity.Locale,
		TimezoneID:      identity.TimezoneID,
		Geolocation:     identity.Geolocation,
		Viewport:        i.viewport.size,
		ViewportSource:  i.viewport.source,

		DevToolsURLs:        i.devToolsURLs(msg.CallerOf(call.Ctx)),
		Extensions:          append([]string{}, launch.Extensions...),
		QUICDisabled:        !launch.QUIC,
		DNSOverHTTPSEnabled: launch.DNSOverHTTPS != "",
		Tabs:                i.tabs.describe(),
	}
}

func (i *instance) devToolsURLs(caller msg.Caller) msg.DevToolsURLs {
	if _, err := i.relay(); err != nil {
		return msg.DevToolsURLs{}
	}
	return msg.DevToolsURLs{
		WebSocketDebuggerURL: new(caller.SocketURL(msg.CDPKind, i.id, "")),
		DevToolsHTTPURL:      new(caller.URL(msg.CDPKind, i.id, "/json/list")),
		DevToolsFrontendURL:  new(caller.URL(msg.CDPKind, i.id, "/")),
	}
}
