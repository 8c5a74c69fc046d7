package browser

import (
	"context"
	"os"
	"slices"
	"time"

	"github.com/troupe-project/troupe/actors/kit"
	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/internal/fault"
)

// maxDownloads bounds an instance's downloads. Past it, the oldest is deleted.
const maxDownloads = 10000

type download struct {
	msg.Download
	// ended is closed once the download is no longer running. path is fixed by then, and empty if it failed.
	ended chan struct{}
	path  string
}

func (i *instance) downloadStarted(event driver.DownloadStarted, in *entry) {
	started := &download{ended: make(chan struct{}), Download: msg.Download{
		ID: event.ID, URL: shownURL(event.URL), Filename: event.Filename, State: msg.DownloadRunning, Timestamp: time.Now().UTC(),
	}}
	if in != nil {
		started.TabID = in.id
	}
	i.downloads = append(i.downloads, started)
	if len(i.downloads) > maxDownloads {
		go os.Remove(i.forgetDownload(0))
	}
}

func (i *instance) downloadAt(id string) int {
	return slices.IndexFunc(i.downloads, func(d *download) bool { return d.ID == id })
}

func (i *instance) downloadEnded(event driver.DownloadEnded) {
	if at := i.downloadAt(event.ID); at >= 0 {
		d := i.downloads[at]
		d.end(event.Path, event.Size)
		i.publish(msg.Event{Type: msg.EventDownloaded, TabID: d.TabID, Download: new(d.Download)})
	} else {
		// It was deleted while it ran.
		go os.Remove(event.Path)
	}
}

func (d *download) end(path string, size int64) {
	if d.State != msg.DownloadRunning {
		return
	}
	d.State, d.path, d.Size = msg.DownloadCompleted, path, size
	if path == "" {
		d.State = msg.DownloadFailed
	}
	close(d.ended)
}

func (i *instance) failRunningDownloads() {
	for _, d := range i.downloads {
		d.end("", 0)
	}
}

func (i *instance) listDownloads() msg.DownloadList {
	list := msg.DownloadList{Downloads: make([]msg.Download, len(i.downloads))}
	for at, d := range i.downloads {
		list.Downloads[at] = d.Download
	}
	return list
}

func noDownload(id string) error {
	return fault.NotFound.New("there is no download %q; choose one from /downloads", id)
}

func (i *instance) sendDownload(call *kit.Call, id string) {
	at := i.downloadAt(id)
	if at < 0 {
		call.Fail(noDownload(id))
		return
	}
	d := i.downloads[at]
	call.Go(func(ctx context.Context) (any, error) {
		select {
		case <-d.ended:
		case <-ctx.Done():
			return nil, fault.Timeout.New("the download is still running; ask again, or watch its state in /downloads").With("phase", "download")
		}
		if d.path == "" {
			return nil, fault.NotFound.New("the download failed or was cancelled, so it has no file; start it again")
		}
		file, err := os.Open(d.path)
		if err != nil {
			return nil, noDownload(id)
		}
		if !call.Reply(msg.Content{Type: "application/octet-stream", Reader: file, Size: d.Size, Filename: d.Filename}) {
			file.Close()
		}
		return nil, nil
	})
}

func (i *instance) deleteDownload(call *kit.Call, id string) {
	at := i.downloadAt(id)
	if at < 0 {
		call.Fail(noDownload(id))
		return
	}
	path := i.forgetDownload(at)
	call.Go(func(context.Context) (any, error) { return msg.DownloadDeleted{Deleted: id}, os.RemoveAll(path) })
}

// forgetDownload takes a download off the list, and returns its file, if it has one.
func (i *instance) forgetDownload(at int) (path string) {
	d := i.downloads[at]
	i.downloads = slices.Delete(i.downloads, at, at+1)
	d.end("", 0)
	return d.path
}
