package install

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/troupe-project/troupe/internal/child"
	"github.com/troupe-project/troupe/internal/fault"
)

// usualPlaces are names on PATH, then paths, in order of preference.
var usualPlaces = func() []string {
	places := []string{
		"chromium", "google-chrome-stable", "google-chrome", "chromium-browser", "chrome",
		"/usr/bin/chromium", "/opt/google/chrome/chrome", "/usr/bin/chromium-browser",
	}
	for _, folder := range []string{"/Applications", filepath.Join(os.Getenv("HOME"), "Applications")} {
		for _, app := range []string{"Chromium", "Google Chrome"} {
			places = append(places, filepath.Join(folder, app+".app", "Contents", "MacOS", app))
		}
	}
	return places
}

// Find returns the configured Chromium, else this machine's, else "".
func Find(configured string) (string, error) { return find(configured, "chromium", usualPlaces()) }

// Firefox returns the configured Firefox, else this machine's. It is never downloaded.
func Firefox(configured string) (string, error) {
	path, err := find(configured, "firefox", []string{
		"firefox", "firefox-esr", "/usr/bin/firefox", "/usr/bin/firefox-esr", "/opt/firefox/firefox",
		"/Applications/Firefox.app/Contents/MacOS/firefox", filepath.Join(os.Getenv("HOME"), "Applications/Firefox.app/Contents/MacOS/firefox"),
	})
	if path == "" && err == nil {
		return "", fault.BrowserLaunch.New("Firefox was not found; install it (not as a snap), or set --firefox to its path")
	}
	return path, err
}

func find(configured, flag string, places []string) (string, error) {
	if configured != "" {
		path, err := exec.LookPath(configured)
		if err != nil {
			return "", fault.BrowserLaunch.New("the configured browser cannot be run (%w); set --%s to its executable, or leave it out", err, flag)
		}
		return filepath.Abs(path)
	}
	for _, place := range places {
		if path, err := exec.LookPath(place); err == nil && !isSnap(path) {
			return path, nil
		}
	}
	return "", nil
}

// isSnap recognises Ubuntu's browsers, and the scripts that stand for them. A snap
// may not use hidden folders, so it could not open a profile in ~/.troupe.
func isSnap(path string) bool {
	var script []byte
	if info, err := os.Stat(path); err == nil && info.Size() < 16<<10 {
		script, _ = os.ReadFile(path)
	}
	return strings.HasPrefix(path, "/snap/") || strings.Contains(string(script), "exec /snap/bin/")
}

var versionInText = regexp.MustCompile(`\d+\.\d+\.\d+\.\d+`)

// VersionOf asks a browser for its version, which is "" if it does not tell.
func VersionOf(ctx context.Context, executable string) string {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	output, _ := child.Output(ctx, exec.Command(executable, "--version"))
	return string(versionInText.Find(output))
}
