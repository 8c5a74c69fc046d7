package chromium

import (
	"os"
	"path/filepath"

	"github.com/tidwall/gjson"

	"github.com/troupe-project/troupe/cdp/driver"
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

func (p *Process) downloadBegan(event gjson.Result) {
	started := driver.DownloadStarted{ID: text(event, "guid"), URL: text(event, "url"), Filename: text(event, "suggestedFilename")}
	frameID := event.Get("frameId").Str
	page, session := p.pageShowing(frameID), p.own
	if page != nil {
		session = page.session
	}
	p.mu.Lock()
	p.downloads[started.ID] = session
	p.mu.Unlock()
	if page == nil {
		session.emit(nil, started)
		return
	}
	page.emit(started)
	if frameID == page.id {
		page.setNavigating(false)
		page.travel(func(j *journey) { j.downloadID = started.ID })
	}
}

func (p *Process) downloadProgressed(event gjson.Result) {
	ended, state := driver.DownloadEnded{ID: text(event, "guid")}, event.Get("state").Str
	if state == "inProgress" {
		return
	}
	p.mu.Lock()
	session := p.downloads[ended.ID]
	delete(p.downloads, ended.ID)
	p.mu.Unlock()
	if session == nil {
		return
	}
	// A CDP client may have sent the file elsewhere, and then it is that client's.
	path := filepath.Join(session.settings.DownloadDir, ended.ID)
	if file, err := os.Stat(path); err == nil && state == "completed" {
		ended.Path, ended.Size = path, file.Size()
	}
	session.emit(nil, ended)
}
