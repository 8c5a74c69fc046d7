package chromium

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/cdp/proxy"
	"github.com/troupe-project/troupe/internal/fault"
)

var baseFlags = []string{
	"--remote-debugging-pipe",
	"--no-startup-window",

	// Nothing asks a person, and nothing calls home.
	"--no-first-run",
	"--no-default-browser-check",
	"--no-service-autorun",
	"--disable-search-engine-choice-screen",
	"--disable-default-apps",
	"--disable-component-extensions-with-background-pages",
	"--disable-background-networking",
	"--disable-component-update",
	"--disable-client-side-phishing-detection",
	"--disable-domain-reliability",
	"--disable-field-trial-config",
	"--disable-sync",
	"--disable-breakpad",
	"--hide-crash-restore-bubble",
	"--metrics-recording-only",
	"--password-store=basic",
	"--use-mock-keychain",

	// Every tab works as if it were in front, and does only what it is told.
	"--disable-background-timer-throttling",
	"--disable-backgrounding-occluded-windows",
	"--disable-renderer-backgrounding",
	"--disable-ipc-flooding-protection",
	"--disable-hang-monitor",
	"--disable-popup-blocking",
	"--disable-prompt-on-repost",
	"--disable-auto-reload",
	"--disable-back-forward-cache",
	"--allow-pre-commit-input",
	"--force-color-profile=srgb",

	"--enable-features=CDPScreenshotNewSurface",
	"--disable-features=" + strings.Join([]string{
		// These cost time or memory on every page or window.
		"RenderDocument", "SpareRendererForSitePerProcess", "PaintHolding",
		"WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "InitialWebUI", "PreloadTopChromeWebUI",
		// These load what nobody asked for, or at another address.
		"Prerender2", "HttpsUpgrades", "HttpsFirstBalancedModeAutoEnable",
		"Translate", "MediaRouter", "DialMediaRouteProvider", "GlobalMediaControls", "LensOverlay",
		"OptimizationHints", "AutofillServerCommunication", "NetworkTimeServiceQuerying",
		// The profile outlives its last window.
		"DestroyProfileOnBrowserClose",
	}, ","),
}

// commandLine returns the browser's arguments. The caller's come last, and so win.
func commandLine(launch driver.Launch, route proxy.Route, agent string) []string {
	flags := append(slices.Clone(baseFlags), "--user-data-dir="+launch.ProfileDir)
	add := func(when bool, more ...string) {
		if when {
			flags = append(flags, more...)
		}
	}
	identity := launch.Settings.Identity
	add(launch.Headless, "--headless", "--hide-scrollbars", "--mute-audio", "--enable-unsafe-swiftshader",
		// A headless browser would otherwise say that it has no mouse.
		"--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4")
	add(launch.Stealth, "--disable-blink-features=AutomationControlled")
	add(agent != "", "--user-agent="+agent)
	// This saves a process. On Linux it costs no sandbox, as that process has none.
	add(runtime.GOOS == "linux", "--enable-features=NetworkServiceInProcess2")
	// A headless screen would otherwise be a telltale 800 by 600.
	add(hidesHeadless(launch), "--screen-info={1920x1080}", "--window-size=1280,800")
	add(os.Geteuid() == 0, "--no-sandbox")
	add(sharedMemoryIsSmall(), "--disable-dev-shm-usage")
	add(!launch.QUIC, "--disable-quic")
	// The resolver is used once it has answered a probe, which would otherwise wait five seconds.
	add(launch.DNSOverHTTPS != "", "--enable-features=DelayInitialDohProbeTimeout:initial_doh_probe_timeout/0s")
	add(identity.Locale != "", "--lang="+identity.Locale, "--accept-lang="+acceptLanguages(identity.Locale))
	add(len(launch.Extensions) > 0, "--load-extension="+strings.Join(launch.Extensions, ","),
		"--disable-features=DisableLoadExtensionCommandLineSwitch")
	server, bypass := spellRoute(route)
	add(server != "", "--proxy-server="+server, "--proxy-bypass-list="+bypass)
	add(server != "" || launch.HostsRouted,
		"--webrtc-ip-handling-policy=disable_non_proxied_udp", "--force-webrtc-ip-handling-policy=disable_non_proxied_udp")
	if viewport := launch.Settings.Viewport; viewport != nil {
		flags = append(flags, fmt.Sprintf("--window-size=%d,%d", viewport.Width, viewport.Height))
	}
	return mergeLists(append(flags, launch.Arguments...))
}

// sharedMemoryIsSmall reports whether /dev/shm is so small, as in a container,
// that renderers would crash on filling it.
func sharedMemoryIsSmall() bool {
	var stat unix.Statfs_t
	return unix.Statfs("/dev/shm", &stat) != nil || stat.Bavail*uint64(stat.Bsize) < 2<<30
}

// listFlags hold comma-separated lists, of which Chromium reads only the last.
var listFlags = []string{"enable-features", "disable-features", "enable-blink-features", "disable-blink-features", "blink-settings"}

// mergeLists joins the repeats of each list flag. Of a feature that is both
// enabled and disabled, the later mention stays.
func mergeLists(flags []string) []string {
	var merged []string
	lists := map[string][]string{}
	opposite := strings.NewReplacer("enable-", "disable-", "disable-", "enable-")
	for _, flag := range flags {
		name, value := splitFlag(flag)
		if !slices.Contains(listFlags, name) {
			merged = append(merged, flag)
			continue
		}
		for item := range strings.SplitSeq(value, ",") {
			for _, list := range []string{name, opposite.Replace(name)} {
				lists[list] = slices.DeleteFunc(lists[list], func(earlier string) bool { return earlier == item })
			}
			lists[name] = append(lists[name], item)
		}
	}
	for _, name := range listFlags {
		if len(lists[name]) > 0 {
			merged = append(merged, "--"+name+"="+strings.Join(lists[name], ","))
		}
	}
	return merged
}

// splitFlag reads a flag as Chromium does: with one dash or two, and spaces around it.
func splitFlag(flag string) (name, value string) {
	name, value, _ = strings.Cut(strings.TrimLeft(strings.TrimSpace(flag), "-"), "=")
	return strings.ToLower(name), value
}

// refusedFlags lists, by what they would do, names or their beginnings (ending
// in a dash) or endings (beginning with one).
var refusedFlags = []struct {
	effect string
	names  []string
}{
	{"open a debugging port", []string{"remote-debugging-", "remote-allow-origins", "enable-ui-devtools"}},
	{"move the profile", []string{"user-data-dir", "profile-directory", "temp-profile", "disk-cache-dir", "homedir", "incognito", "guest"}},
	{"run another program", []string{
		"-cmd-prefix", "-launcher", "browser-subprocess-path", "type", "g", "debug", "gssapi-library-name",
		"ppapi-flash-path", "register-pepper-plugins", "widevine-cdm-path", "nacl-gdb", "nacl-gdb-script",
	}},
}

// CheckArguments refuses launch arguments that would open a debugging port,
// move the profile or run a program, and any that is not a flag.
func CheckArguments(arguments []string) error {
	for _, argument := range arguments {
		name, _ := splitFlag(argument)
		if name == "" || !strings.HasPrefix(argument, "-") || strings.ContainsRune(argument, 0) {
			return fault.Invalid("launchArguments", "must be flags, each like --name or --name=value")
		}
		for _, refused := range refusedFlags {
			if slices.ContainsFunc(refused.names, func(pattern string) bool { return flagMatches(pattern, name) }) {
				return fault.Invalid("launchArguments", "may not hold --%s, which would %s; leave it out", name, refused.effect)
			}
		}
	}
	return nil
}

func flagMatches(pattern, name string) bool {
	return name == pattern ||
		strings.HasSuffix(pattern, "-") && strings.HasPrefix(name, pattern) ||
		strings.HasPrefix(pattern, "-") && strings.HasSuffix(name, pattern)
}
