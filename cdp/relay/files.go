package relay

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/troupe-project/troupe/internal/fault"
)

// playwrightFolder begins the name of the temporary folder in which Playwright
// looks for downloads.
const playwrightFolder = "playwright-artifacts-"

// Upload stores a file for clients to give to pages, and returns its path.
func (r *Relay) Upload(name string, content io.Reader) (path string, size int64, err error) {
	if !filepath.IsLocal(name) || name != filepath.Base(name) || name == "." || strings.ContainsRune(name, 0) {
		return "", 0, fault.Invalid("name", "must be a file's name, without a folder")
	}
	path, size, err = r.store(name, content)
	if _, known := errors.AsType[*fault.Fault](err); err != nil && !known {
		return "", 0, fault.Storage.New("the file could not be stored (%w); free some disk space on the server", err)
	}
	return path, size, err
}

func (r *Relay) store(name string, content io.Reader) (path string, size int64, err error) {
	dir, err := os.MkdirTemp(r.config.FilesDir, "upload-")
	if err != nil {
		return "", 0, err
	}
	file, err := os.Create(filepath.Join(dir, name))
	if err == nil {
		size, err = io.Copy(file, content)
		err = errors.Join(err, file.Close())
	}
	if err != nil {
		_ = os.RemoveAll(dir)
		return "", 0, err
	}
	return file.Name(), size, nil
}

// checkFiles allows a list of this browser's own uploads and downloads.
func (r *Relay) checkFiles(list any) error {
	files, _ := list.([]any)
	for _, file := range files {
		path, _ := file.(string)
		if path != filepath.Clean(path) || r.config.FilesDir == "" || !strings.HasPrefix(path, filepath.Clean(r.config.FilesDir)+"/") {
			return fmt.Errorf("%q is a path on the server; send the file with POST /cdp-N/files?name=NAME and use the path in the answer, or %s", path, liftWith)
		}
	}
	return nil
}

// redirectDownloads keeps downloads where the API serves them from. Refusing
// the client's folder would not do: Playwright names one as it connects.
func (c *Client) redirectDownloads(params object) error {
	folder, _ := params["downloadPath"].(string)
	isPlaywright := strings.HasPrefix(filepath.Base(folder), playwrightFolder)
	if isPlaywright {
		c.mu.Lock()
		c.downloadsTo = folder
		c.mu.Unlock()
	}
	if params["behavior"] == "deny" || (c.relay.config.AllowFiles && folder != "" && !isPlaywright) {
		return nil
	}
	params["behavior"], params["downloadPath"] = "allowAndName", c.relay.config.FilesDir
	return nil
}

// deliverDownload puts a link to a finished download where a Playwright on this
// machine will look for it. On another machine its folder is not here.
func (c *Client) deliverDownload(progress []byte) {
	c.mu.Lock()
	folder := c.downloadsTo
	c.mu.Unlock()
	if folder != "" && gjson.GetBytes(progress, "state").Str == "completed" {
		guid := gjson.GetBytes(progress, "guid").Str
		_ = os.Symlink(filepath.Join(c.relay.config.FilesDir, guid), filepath.Join(folder, guid))
	}
}
