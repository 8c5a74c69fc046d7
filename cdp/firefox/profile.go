package firefox

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/google/renameio/v2"

	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/cdp/proxy"
)

// quiet keeps Firefox from making requests of its own. It adds to what Firefox
// turns off by itself under remote control, which is most of it.
var quiet = object{
	"app.normandy.enabled":                               false,
	"app.update.auto":                                    false,
	"browser.aboutwelcome.enabled":                       false,
	"browser.newtab.preload":                             false,
	"browser.newtabpage.enabled":                         false,
	"browser.region.update.enabled":                      false,
	"browser.safebrowsing.provider.mozilla.updateURL":    "",
	"browser.startup.page":                               0,
	"browser.urlbar.speculativeConnect.enabled":          false,
	"datareporting.healthreport.uploadEnabled":           false,
	"datareporting.policy.dataSubmissionEnabled":         false,
	"extensions.blocklist.enabled":                       false,
	"media.gmp-manager.updateEnabled":                    false,
	"messaging-system.rsexperimentloader.enabled":        false,
	"network.captive-portal-service.enabled":             false,
	"network.connectivity-service.enabled":               false,
	"network.trr.confirmationNS":                         "skip",
	"services.settings.server":                           "data:,#remote-settings-dummy/v1",
	"toolkit.telemetry.enabled":                          false,
	"toolkit.telemetry.unified":                          false,
	"browser.crashReports.unsubmittedCheck.autoSubmit2":  false,
	"browser.newtabpage.activity-stream.feeds.telemetry": false,
	"browser.newtabpage.activity-stream.feeds.topsites":  false,
	"browser.newtabpage.activity-stream.showSponsored":   false,
}

// drivable is what the driver relies on.
var drivable = object{
	// A script must not be run a second time because its page navigated.
	"remote.retry-on-abort": false,
	// Input is made in the page's process, and reaches only the frames that share it.
	"remote.events.async.mouse.enabled":   false,
	"remote.events.async.wheel.enabled":   false,
	"fission.webContentIsolationStrategy": 0,
	// With a process for each page, one that hangs or crashes takes no other with it.
	"dom.ipc.processCount":                    256,
	"dom.ipc.processPrelaunch.fission.number": 1,
	"dom.ipc.keepProcessesAlive.web":          0,
	// A page behind another tab is throttled, so popups get windows too.
	"browser.link.open_newwindow": 2,
	"layout.throttled_frame_rate": 60,
	// A page that comes back from the back-forward cache reports no load.
	"browser.sessionhistory.max_total_viewers": 0,
	// The protocol cannot tell which partition a cookie is in, so a restored one would be there twice.
	"network.cookie.cookieBehavior":   0,
	"network.cookie.CHIPS.enabled":    false,
	"remote.network.maxTotalDataSize": keptBodies,
	// Nothing could close a file picker again.
	"remote.bidi.dismiss_file_pickers.enabled": true,

	// Remote control would turn this off, and let one local file read the others.
	"security.fileuri.strict_origin_policy": true,
	// Files are shown as they are or saved, and never opened in a viewer.
	"devtools.jsonview.enabled":                             false,
	"pdfjs.disabled":                                        true,
	"browser.download.alwaysOpenPanel":                      false,
	"browser.download.always_ask_before_handling_new_types": false,
	"browser.download.manager.addToRecentDocs":              false,
	"dom.block_download_insecure":                           false,
	"dom.security.https_first":                              false,
	"general.smoothScroll":                                  false,
}

func preferencesFor(launch driver.Launch, route proxy.Route) object {
	// In mode 2, a name that the resolver cannot find goes to the system's. Mode 5 is off.
	preferences := object{"network.trr.mode": 5, "network.http.http3.enable": launch.QUIC}
	if launch.DNSOverHTTPS != "" {
		preferences["network.trr.mode"], preferences["network.trr.uri"] = 2, launch.DNSOverHTTPS
	}
	// The protocol's override does not reach service workers.
	if agent := launch.Settings.Identity.UserAgent; agent != "" {
		preferences["general.useragent.override"] = agent
	}
	// The protocol grants a permission to one origin at a time.
	if launch.Settings.Identity.Geolocation != nil {
		preferences["permissions.default.geo"] = 1
	}
	for _, more := range []object{quiet, drivable, proxyPreferences(route), parsePreferences(launch.Preferences)} {
		maps.Copy(preferences, more)
	}
	return preferences
}

// parsePreferences reads settings like name=value. A value is a boolean, a whole number, or else text.
func parsePreferences(settings []string) object {
	preferences := object{}
	for _, setting := range settings {
		name, text, _ := strings.Cut(setting, "=")
		preferences[name] = text
		if literal.MatchString(text) {
			preferences[name] = json.RawMessage(text)
		}
	}
	return preferences
}

var literal = regexp.MustCompile(`^(true|false|0|-?[1-9]\d{0,8})$`)

// writePreferences replaces those of the profile's last launch.
func writePreferences(profileDir string, preferences object) error {
	var lines bytes.Buffer
	for _, name := range slices.Sorted(maps.Keys(preferences)) {
		pair, err := json.Marshal([]any{name, preferences[name]})
		if err != nil {
			return err
		}
		// Firefox reads JSON's escapes, but for these.
		fmt.Fprintf(&lines, "user_pref(%s);\n", rareEscapes.Replace(string(pair[1:len(pair)-1])))
	}
	if err := os.MkdirAll(profileDir, 0o700); err != nil {
		return err
	}
	if err := forgetPreferences(profileDir); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return renameio.WriteFile(filepath.Join(profileDir, "user.js"), lines.Bytes(), 0o600)
}

var rareEscapes = strings.NewReplacer(`\\`, `\\`, `\t`, `\x09`, `\b`, `\x08`, `\f`, `\x0c`)

// forgetPreferences takes the last launch's preferences out of prefs.js, where
// Firefox has copied them: its proxy, for one, is no longer there.
func forgetPreferences(profileDir string) error {
	given, err := os.ReadFile(filepath.Join(profileDir, "user.js"))
	if err != nil {
		return err
	}
	path := filepath.Join(profileDir, "prefs.js")
	saved, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var kept []byte
	for line := range bytes.Lines(saved) {
		if name, _, ok := bytes.Cut(line, []byte(`",`)); !ok || !bytes.Contains(given, line[:len(name)+len(`",`)]) {
			kept = append(kept, line...)
		}
	}
	return renameio.WriteFile(path, kept, 0o600)
}
