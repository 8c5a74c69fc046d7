package chromium

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/troupe-project/troupe/cdp/driver"
)

// prepareProfile writes the settings that have no flag.
func prepareProfile(launch driver.Launch) error {
	// In automatic mode, a name that the resolver cannot find goes to the system's.
	secureDNS := object{"mode": "automatic", "templates": launch.DNSOverHTTPS}
	if launch.DNSOverHTTPS == "" {
		secureDNS["mode"] = "off"
	}
	return setPreferences(filepath.Join(launch.ProfileDir, "Local State"), object{"dns_over_https": secureDNS})
}

// setPreferences replaces top-level keys of a preferences file, and keeps the rest.
func setPreferences(path string, values object) error {
	var kept map[string]json.RawMessage
	if saved, err := os.ReadFile(path); err == nil {
		// Chromium, too, starts afresh from a damaged file.
		_ = json.Unmarshal(saved, &kept)
	}
	for key, value := range kept {
		if _, replaced := values[key]; !replaced {
			values[key] = value
		}
	}
	encoded, err := json.Marshal(values)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return replaceFile(path, encoded)
}

// replaceFile leaves the old content in place if the new cannot be written, as on a full disk.
func replaceFile(path string, content []byte) error {
	if err := os.WriteFile(path+".new", content, 0o600); err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}

// makeTempDir makes the folder for the browser's temporary files. It is inside
// the profile, and so swept with it if this process is killed, unless the path
// of the socket that Chromium makes in it would then be too long.
func makeTempDir(profileDir string) (string, error) {
	const longest = 103 - len("/org.chromium.Chromium.XXXXXX/SingletonSocket") - 8
	dir := filepath.Join(profileDir, "tmp")
	if len(dir) <= longest {
		return dir, os.MkdirAll(dir, 0o700)
	}
	sweepOnce.Do(sweepTempDirs)
	dir, err := os.MkdirTemp("/tmp", tempDirPrefix)
	if err != nil {
		return "", err
	}
	return dir, os.Symlink(profileDir, filepath.Join(dir, "profile"))
}

const tempDirPrefix = "troupe-chromium-"

var sweepOnce sync.Once

// sweepTempDirs removes the folders that a killed server left, once their profiles have gone.
func sweepTempDirs() {
	links, _ := filepath.Glob("/tmp/" + tempDirPrefix + "*/profile")
	for _, link := range links {
		if _, err := os.Stat(link); errors.Is(err, fs.ErrNotExist) {
			_ = os.RemoveAll(filepath.Dir(link))
		}
	}
}
