package install

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// catalogLife is how long a saved catalog answers without asking the server.
const catalogLife = 24 * time.Hour

var errNoSuchBuild = errors.New("there is no such build for this platform")

// catalog is any of Chrome for Testing's JSON lists; each fills one field.
// https://github.com/GoogleChromeLabs/chrome-for-testing#json-api-endpoints
type catalog struct {
	Versions   []build          `json:"versions"`
	Milestones map[string]build `json:"milestones"`
	Channels   map[string]build `json:"channels"`
}

type build struct {
	Version   string `json:"version"`
	Downloads struct {
		Chrome []struct {
			Platform string `json:"platform"`
			URL      string `json:"url"`
		} `json:"chrome"`
	} `json:"downloads"`
}

// url is "" if the build was not made for this machine.
func (b build) url() string {
	for _, download := range b.Downloads.Chrome {
		if download.Platform == platform().name {
			return download.URL
		}
	}
	return ""
}

func catalogFor(version string) string {
	switch {
	case strings.Contains(version, "."):
		return "known-good-versions-with-downloads.json"
	case version[0] <= '9':
		return "latest-versions-per-milestone-with-downloads.json"
	default:
		return "last-known-good-versions-with-downloads.json"
	}
}

func findBuild(listing []byte, version string) (build, error) {
	var c catalog
	if err := json.Unmarshal(listing, &c); err != nil {
		return build{}, fmt.Errorf("read the list of builds: %w", err)
	}
	found := c.Milestones[version]
	for name, b := range c.Channels {
		if strings.EqualFold(name, version) {
			found = b
		}
	}
	for _, b := range c.Versions {
		if b.Version == version {
			found = b
		}
	}
	// The version becomes a folder's name.
	if found.url() == "" || found.Version == "" || versionInText.FindString(found.Version) != found.Version {
		return build{}, errNoSuchBuild
	}
	return found, nil
}

// lookUp resolves a version. The saved catalog serves while it is fresh, and
// when the server cannot be reached, so that an installed build works offline.
func (i Installer) lookUp(ctx context.Context, version string) (build, error) {
	name := catalogFor(version)
	path := filepath.Join(i.Dir, "chromium", name)
	listing, _ := os.ReadFile(path)
	saved, savedErr := findBuild(listing, version)
	if info, err := os.Stat(path); err == nil && savedErr == nil && time.Since(info.ModTime()) < catalogLife {
		return saved, nil
	}

	var fresh bytes.Buffer
	base := strings.TrimSuffix(cmp.Or(i.ChromeForTestingURL, DefaultChromeForTestingURL), "/")
	if err := download(ctx, name, base+"/"+name, &fresh); err != nil {
		if savedErr != nil {
			return build{}, err
		}
		slog.Warn("using the saved list of Chrome for Testing builds", "error", err)
		return saved, nil
	}
	found, err := findBuild(fresh.Bytes(), version)
	if err != nil {
		return build{}, err
	}
	// A reader that meets a half-written file asks the server instead.
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return build{}, err
	}
	return found, os.WriteFile(path, fresh.Bytes(), 0o644)
}
