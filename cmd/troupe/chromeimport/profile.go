// Package chromeimport reads the cookies of a Chrome profile, without changing
// it, and carries them into a browser.
package chromeimport

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/troupe-project/troupe/cmd/troupe/chromeimport/sqlitefile"
	"github.com/troupe-project/troupe/internal/fault"
)

// brand is a browser whose profiles can be read.
type brand struct {
	// name is how it calls itself in a keyring.
	name string
	// linuxDir and macDir are under the user's folder for settings.
	linuxDir, macDir string
}

var brands = []brand{{"Chrome", "google-chrome", "Google/Chrome"}, {"Chromium", "chromium", "Chromium"}}

// Profile is a Chrome profile on this machine.
type Profile struct {
	Dir string
	// Name is the one that Chrome shows.
	Name  string
	brand brand
}

// FindProfile takes a profile's folder name, the name that Chrome shows for it, or its path.
func FindProfile(wanted string) (Profile, error) {
	profiles := installedProfiles()
	if strings.ContainsRune(wanted, filepath.Separator) {
		dir, err := filepath.Abs(wanted)
		profile := Profile{Dir: dir, Name: filepath.Base(dir), brand: brands[0]}
		if strings.Contains(strings.ToLower(dir), "chromium") {
			profile.brand = brands[1]
		}
		return profile, err
	}
	for _, nameOf := range []func(Profile) string{func(p Profile) string { return filepath.Base(p.Dir) }, func(p Profile) string { return p.Name }} {
		for _, profile := range profiles {
			if strings.EqualFold(nameOf(profile), wanted) {
				return profile, nil
			}
		}
	}
	var list strings.Builder
	for _, profile := range profiles {
		fmt.Fprintf(&list, "\n  %s (%s, %s)", filepath.Base(profile.Dir), profile.Name, profile.brand.name)
	}
	return Profile{}, fault.Failed.New("Chrome has no profile %q. Give --profile the path of a profile's folder, or one of:%s", wanted, cmp.Or(list.String(), " none was found"))
}

func installedProfiles() (profiles []Profile) {
	settings, _ := os.UserConfigDir()
	for _, b := range brands {
		root := filepath.Join(settings, b.linuxDir)
		if runtime.GOOS == "darwin" {
			root = filepath.Join(settings, b.macDir)
		}
		state, _ := os.ReadFile(filepath.Join(root, "Local State"))
		shown := gjson.GetBytes(state, "profile.info_cache").Map()
		folders, _ := os.ReadDir(root)
		for _, folder := range folders {
			profile := Profile{Dir: filepath.Join(root, folder.Name()), Name: cmp.Or(shown[folder.Name()].Get("name").Str, folder.Name()), brand: b}
			if profile.cookieFile() != "" {
				profiles = append(profiles, profile)
			}
		}
	}
	return profiles
}

func (p Profile) cookieFile() string {
	for _, path := range []string{filepath.Join(p.Dir, "Network", "Cookies"), filepath.Join(p.Dir, "Cookies")} {
		if _, err := os.Stat(path); err == nil {
			return path
		}
	}
	return ""
}

// copyCookieFile reads the database and its log into memory. Chrome may be
// writing them, so a copy counts only if the next reading is the same.
func (p Profile) copyCookieFile() (database, wal []byte, err error) {
	path := p.cookieFile()
	if path == "" {
		return nil, nil, fault.Failed.New("%s has no Cookies file; give --profile a folder like .../google-chrome/Default", p.Dir)
	}
	const attempts, pause = 20, 20 * time.Millisecond
	for range attempts {
		lastDatabase, lastWAL := database, wal
		if database, err = os.ReadFile(path); err != nil {
			return nil, nil, err
		}
		if wal, err = os.ReadFile(path + "-wal"); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, nil, err
		}
		journal, _ := os.ReadFile(path + "-journal")
		if sqlitefile.MidTransaction(journal) {
			database = nil
		} else if bytes.Equal(database, lastDatabase) && bytes.Equal(wal, lastWAL) {
			return database, wal, nil
		}
		time.Sleep(pause)
	}
	return nil, nil, fault.Failed.New("%s is being written, or Chrome died while writing it; start Chrome, quit it, and try again", path)
}
