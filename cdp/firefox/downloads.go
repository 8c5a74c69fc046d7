package firefox

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"

	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/cdp/pagestate"
	"github.com/troupe-project/troupe/cdp/wire"
)

const (
	pollPause = 250 * time.Millisecond
	// settleTime is how long a download may have neither content nor a partial file.
	settleTime = 3 * time.Second
	// stallTime is how long a download whose page has closed may go without growing.
	stallTime = 2 * time.Minute
)

func downloadBehavior(dir string) object {
	if dir == "" {
		return object{"type": "denied"}
	}
	return object{"type": "allowed", "destinationFolder": dir}
}

// download is a file that Firefox is saving under a name of its own choice.
type download struct {
	driver.DownloadStarted
	page  *page
	ended atomic.Bool
}

func (p *page) downloadBegan(event gjson.Result) {
	d := &download{page: p, DownloadStarted: driver.DownloadStarted{
		ID: strings.ToLower(rand.Text()), URL: wire.Text(event, "url"), Filename: wire.Text(event, "suggestedFilename"),
	}}
	process := p.session.process
	process.downloads = append(slices.DeleteFunc(process.downloads, func(d *download) bool { return d.ended.Load() }), d)
	p.emit(d.DownloadStarted)
	if event.Get("navigation").Str == p.incoming.navigation {
		p.setNavigating(false)
		p.state.Travel(func(j *pagestate.Journey) { j.DownloadID = d.ID })
	}
	go d.watch()
}

// downloadEnded finds the download by its file or, for one that failed, its URL: the protocol has no ids.
func (p *process) downloadEnded(event gjson.Result) {
	path := event.Get("filepath").Str
	for _, d := range p.downloads {
		if !d.ended.Load() && d.URL == event.Get("url").Str && (path == "" || path == d.path()) {
			d.end(path != "")
			return
		}
	}
}

func (d *download) path() string {
	return filepath.Join(d.page.session.settings.DownloadDir, d.Filename)
}

// end moves the file to its id, which frees the name for the next download.
func (d *download) end(saved bool) {
	if d.ended.Swap(true) {
		return
	}
	ended, kept := driver.DownloadEnded{ID: d.ID}, filepath.Join(filepath.Dir(d.path()), d.ID)
	if file, err := os.Stat(d.path()); saved && err == nil && os.Rename(d.path(), kept) == nil {
		ended.Path, ended.Size = kept, file.Size()
	}
	d.page.session.audience.Emit(nil, ended)
}

// watch follows the download on disk. Firefox reports no end once the frame that began it has gone.
func (d *download) watch() {
	lastSize, changed := int64(-1), time.Now()
	for !d.ended.Load() {
		select {
		case <-time.After(pollPause):
		case <-d.page.root.Done():
			return
		}
		// Firefox holds the name with an empty file, and at the end moves the partial one there.
		size := d.partialSize()
		if size != lastSize {
			lastSize, changed = size, time.Now()
		}
		file, err := os.Stat(d.path())
		switch idle := time.Since(changed); {
		case size < 0 && (err == nil && file.Size() > 0 || idle > settleTime):
			d.end(true)
		case idle > stallTime && d.page.state.Err() != nil:
			d.end(false)
		}
	}
}

// partialSize is the size of the file like name.RANDOM.extension.part, or -1 if there is none.
func (d *download) partialSize() int64 {
	stem, _, _ := strings.Cut(d.Filename, ".")
	entries, _ := os.ReadDir(filepath.Dir(d.path()))
	for _, entry := range entries {
		if name := entry.Name(); name != d.Filename && strings.HasPrefix(name, stem+".") && strings.HasSuffix(name, ".part") {
			if file, err := entry.Info(); err == nil {
				return file.Size()
			}
		}
	}
	return -1
}
