package chromium

import (
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/cdp/pagestate"
	"github.com/troupe-project/troupe/cdp/wire"
)

// keepDownloads has the browser save the session's downloads, each under its id.
func (s *session) keepDownloads() *wire.Pending {
	behavior := object{"behavior": "allowAndName", "downloadPath": s.settings.DownloadDir, "eventsEnabled": true}
	if s.settings.DownloadDir == "" {
		behavior = object{"behavior": "deny", "eventsEnabled": true}
	}
	return s.process.root.Send("Browser.setDownloadBehavior", s.scoped(behavior))
}

// download is one under way.
type download struct {
	started driver.DownloadStarted
	// session is nil when the frame that asked has gone. The file's folder will then tell.
	session *session
}

func (p *Process) downloadBegan(event gjson.Result) {
	d := download{started: driver.DownloadStarted{ID: wire.Text(event, "guid"), URL: wire.Text(event, "url"), Filename: wire.Text(event, "suggestedFilename")}}
	frameID := event.Get("frameId").Str
	if page := p.pageShowing(frameID); page != nil {
		d.session = page.session
		page.emit(d.started)
		if frameID == page.id {
			page.setNavigating(false)
			page.state.Travel(func(j *pagestate.Journey) { j.DownloadID = d.started.ID })
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.downloads[d.started.ID] = d
}

func (p *Process) downloadProgressed(event gjson.Result) {
	id, state := event.Get("guid").Str, event.Get("state").Str
	if state == "inProgress" {
		return
	}
	p.mu.Lock()
	d, known := p.downloads[id]
	delete(p.downloads, id)
	sessions := append(slices.Collect(maps.Values(p.isolated)), p.own)
	p.mu.Unlock()
	if known && d.session == nil {
		if i := slices.IndexFunc(sessions, func(s *session) bool { return s.saved(id).Path != "" }); i >= 0 {
			d.session = sessions[i]
			d.session.audience.Emit(nil, d.started)
		}
	}
	if d.session != nil {
		d.session.audience.Emit(nil, d.session.saved(d.started.ID))
	}
}

// saved describes a download that has ended. It has no file here if it failed,
// or if a CDP client has had it sent elsewhere.
func (s *session) saved(id string) driver.DownloadEnded {
	path := filepath.Join(s.settings.DownloadDir, id)
	if file, err := os.Stat(path); err == nil {
		return driver.DownloadEnded{ID: id, Path: path, Size: file.Size()}
	}
	return driver.DownloadEnded{ID: id}
}
