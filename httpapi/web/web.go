// Package web holds the pages that troupe serves, as they are written.
//
// A page is a folder of static/ with an index.html, named for the kind of
// address that shows it, or "dashboard". It names its files relative to that
// address ("static/terminal/main.js"), and so works however it was reached.
// static/shared is for all pages.
//
// A file in static/libraries only re-exports packages from npm, which gives
// pages their types. What is served under its name is the bundle that
// `npm run bundle` makes of it in static/dist.
package web

import (
	"embed"
	"io/fs"
	"path"
	"regexp"
	"strings"

	"github.com/troupe-project/troupe/internal/fault"
)

//go:embed static
var embedded embed.FS

var files fs.FS = embedded

var mediaTypes = map[string]string{
	".html": "text/html; charset=utf-8", ".css": "text/css; charset=utf-8",
	".js": "text/javascript; charset=utf-8", ".svg": "image/svg+xml",
}

// File is a page, or something that a page loads.
type File struct {
	Type  string
	Bytes []byte
}

// Static returns a file by its name under static/.
func Static(name string) (File, error) {
	if library, ok := strings.CutPrefix(name, "libraries/"); ok {
		name = "dist/" + library
	}
	data, err := fs.ReadFile(files, "static/"+name)
	if err != nil {
		return File{}, fault.NotFound.New("there is no page or file %s; /openapi.json lists the routes", name)
	}
	return File{mediaTypes[path.Ext(name)], data}, nil
}

// Page returns the named page. If it links to a library that this binary was
// built without, a page that says so stands in for it, and complete is false.
func Page(name string) (page File, complete bool, err error) {
	if page, err = Static(name + "/index.html"); err != nil {
		return page, false, err
	}
	for _, link := range regexp.MustCompile(`"static/(libraries/[^"]+)"`).FindAllSubmatch(page.Bytes, -1) {
		if _, missing := Static(string(link[1])); missing != nil {
			page, err = Static("shared/unbundled.html")
			return page, false, err
		}
	}
	return page, true, nil
}

// CheckBundled says what a binary lacks that was built without the libraries, as by `go install`.
func CheckBundled() error {
	if _, complete, _ := Page("terminal"); !complete {
		return fault.NotSupported.New("this binary was built without xterm.js and noVNC, so it has no web terminal and no desktop page; " +
			"all else works. To have them, use a release, or run `npm ci && make install` in the source folder")
	}
	return nil
}
