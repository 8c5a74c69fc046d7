package browser

import (
	"cmp"
	"context"
	"mime"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/troupe-project/troupe/actors/kit"
	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/actors/tab"
	"github.com/troupe-project/troupe/cdp/chromium"
	"github.com/troupe-project/troupe/cdp/relay"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/redact"
)

// relay returns the running browser's relay, or why CDP clients cannot have it.
func (i *instance) relay() (*relay.Relay, error) {
	process, isChromium := i.run.lease.Process.(*chromium.Process)
	switch {
	case !isChromium:
		return nil, fault.NotSupported.New("only Chromium speaks CDP; /stop this instance, or use another number")
	case i.plan.Options.Isolation == msg.ContextIsolation:
		return nil, fault.NotSupported.New("a CDP client would see the other instances in this process; use an instance with isolation=process")
	case !msg.Or(i.plan.Options.UseRemoteDebuggingPort, true):
		return nil, fault.NotSupported.New("this instance was started with useRemoteDebuggingPort=false; /restart it with true")
	}
	return process.Relay(), nil
}

// onRelay answers a call with the result of work, which runs beside the actor.
func (i *instance) onRelay(call *kit.Call, work func(context.Context, *relay.Relay) (any, error)) {
	shared, err := i.relay()
	switch {
	case err != nil:
		call.Fail(err)
	case shared.Gone():
		// Clients hear of a crash before the instance does, and reconnect at once.
		i.hold(call)
	default:
		call.Go(func(ctx context.Context) (any, error) { return work(ctx, shared) })
	}
}

// serveRelay carries out a call of a CDP client.
func (i *instance) serveRelay(call *kit.Call) {
	links := cdpLinks{msg.CallerOf(call.Ctx), i.id}
	switch request := call.Request.(type) {
	case msg.GetDevToolsURLs:
		call.Reply(i.devToolsURLs(links.caller))
	case msg.JoinRelay:
		i.joinRelay(call, request)
	case msg.GetCDPVersion:
		i.onRelay(call, links.version)
	case msg.GetCDPProtocol:
		process := i.run.lease.Process
		i.onRelay(call, func(ctx context.Context, _ *relay.Relay) (any, error) {
			protocol, err := process.(*chromium.Process).Protocol(ctx)
			return msg.Content{Type: "application/json", Bytes: protocol}, err
		})
	case msg.ListCDPTargets:
		i.listTargets(call, links)
	case msg.OpenCDPTarget:
		i.onRelay(call, func(ctx context.Context, r *relay.Relay) (any, error) {
			target, err := r.Open(ctx, cmp.Or(string(request.URL), "about:blank"))
			return links.describe(target), err
		})
	case msg.ActivateCDPTarget:
		if e := i.tabs.first(func(e *entry) bool { return chromium.TargetID(e.page) == request.TargetID }); e != nil {
			i.tabs.activate(e)
		}
		i.onRelay(call, func(ctx context.Context, r *relay.Relay) (any, error) {
			return plainText("Target activated"), r.Activate(ctx, request.TargetID)
		})
	case msg.CloseCDPTarget:
		i.onRelay(call, func(ctx context.Context, r *relay.Relay) (any, error) {
			return plainText("Target is closing"), r.CloseTarget(ctx, request.TargetID)
		})
	case msg.GetDevToolsFile:
		i.onRelay(call, func(ctx context.Context, r *relay.Relay) (any, error) {
			file, err := r.FrontEndFile(ctx, request.File)
			return msg.Content{Type: mime.TypeByExtension(path.Ext(request.File)), Bytes: file}, err
		})
	case msg.UploadCDPFile:
		i.onRelay(call, func(_ context.Context, r *relay.Relay) (any, error) {
			stored, size, err := r.Upload(request.Name, request.Content)
			return msg.CDPFile{Path: stored, Size: size}, err
		})
	default:
		call.Refuse()
	}
}

func plainText(text string) msg.Content {
	return msg.Content{Type: "text/plain; charset=utf-8", Bytes: []byte(text)}
}

func (i *instance) joinRelay(call *kit.Call, request msg.JoinRelay) {
	run, done := i.run, i.use()
	run.clients++
	i.onRelay(call, func(ctx context.Context, r *relay.Relay) (any, error) {
		client, err := r.Connect(ctx, request.TargetID)
		if err == nil {
			context.AfterFunc(request.Stay, func() { client.End(relay.Normal) })
		}
		return client, err
	})
	i.self.WhenDone(request.Stay, func() {
		run.clients--
		done()
		// A dialog that was left to this client is troupe's again.
		for _, e := range i.tabs.where((*entry).inBrowser) {
			i.tellIfWatched(e)
		}
	})
}

func (i *instance) tellIfWatched(e *entry) {
	shared, err := i.relay()
	e.actor.Tell(tab.Watched(i.inPersonsHands(e) || (err == nil && shared.Watches(chromium.TargetID(e.page)))))
}

// dismissClients tells CDP clients why the browser is about to go.
func (i *instance) dismissClients(reason string) {
	if shared, err := i.relay(); err == nil {
		shared.End(reason)
	}
}

func (i *instance) listTargets(call *kit.Call, links cdpLinks) {
	active := ""
	if e := i.tabs.active(); e != nil {
		active = chromium.TargetID(e.page)
	}
	i.onRelay(call, func(ctx context.Context, r *relay.Relay) (any, error) {
		targets, err := r.Targets(ctx)
		listed := []msg.CDPTarget{}
		for _, target := range targets {
			at := len(listed)
			if target.TargetID == active {
				at = 0
			}
			listed = slices.Insert(listed, at, links.describe(target))
		}
		return listed, err
	})
}

// cdpLinks makes the URLs by which one caller reaches an instance's relay.
type cdpLinks struct {
	caller msg.Caller
	id     int
}

func (l cdpLinks) version(ctx context.Context, r *relay.Relay) (any, error) {
	version, err := r.Version(ctx)
	return msg.CDPVersion{
		Browser:              version.Product,
		ProtocolVersion:      version.ProtocolVersion,
		UserAgent:            version.UserAgent,
		V8Version:            version.JSVersion,
		WebKitVersion:        "537.36 (" + version.Revision + ")",
		WebSocketDebuggerURL: l.caller.SocketURL(msg.CDPKind, l.id, ""),
	}, err
}

func (l cdpLinks) describe(target relay.Target) msg.CDPTarget {
	socket := l.caller.SocketURL(msg.CDPKind, l.id, "/devtools/page/"+target.TargetID)
	scheme, address, _ := strings.Cut(socket, "://")
	return msg.CDPTarget{
		ID: target.TargetID, Type: target.Type, Title: redact.Text(target.Title), URL: shownURL(target.URL),
		WebSocketDebuggerURL: socket,
		DevToolsFrontendURL:  l.caller.URL(msg.CDPKind, l.id, "/devtools/inspector.html?"+scheme+"="+url.QueryEscape(address)),
	}
}
