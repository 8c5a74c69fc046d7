package engine

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/cdp/chromium"
	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/cdp/install"
	"github.com/troupe-project/troupe/cdp/rules"
	"github.com/troupe-project/troupe/internal/fault"
)

// Plan is start options made ready to launch, as often as need be.
type Plan struct {
	Options msg.StartOptions
	// Launch lacks only its folders.
	Launch driver.Launch
	// ViewportSource says where Launch.Settings.Viewport came from.
	ViewportSource string

	browser  string
	launcher driver.Launcher
}

// Plan checks options against this machine, and installs what they need. It
// starts no browser, and may take minutes.
func (c Config) Plan(ctx context.Context, options msg.StartOptions) (*Plan, error) {
	fingerprint, viewportSource, err := c.fingerprintFor(options)
	if err != nil {
		return nil, err
	}
	plan := &Plan{Options: options, ViewportSource: viewportSource, Launch: driver.Launch{
		Headless:      !msg.Or(options.ShowBrowser, c.Headful && options.Isolation != msg.ContextIsolation),
		Stealth:       options.IsStealthy(),
		QUIC:          msg.Or(options.EnableQUIC, false),
		AllowFileURLs: c.AllowFileURLs,
		Env:           options.DesktopEnv(),
		Settings: driver.Settings{
			Identity: fingerprint.Identity,
			Viewport: fingerprint.Viewport.Value,
			Proxy:    options.Proxy,
			Rules:    options.RequestRules,
		},
	}}
	if msg.Or(options.EnableDNSOverHTTPS, true) {
		plan.Launch.DNSOverHTTPS = cmp.Or(options.DNSOverHTTPSURL, c.DNSOverHTTPSURL)
	}
	if options.Browser == msg.Firefox {
		return plan, c.planFirefox(plan)
	}
	return plan, c.planChromium(ctx, plan)
}

func (c Config) planChromium(ctx context.Context, plan *Plan) (err error) {
	if err := chromium.CheckArguments(plan.Options.LaunchArguments); err != nil {
		return err
	}
	if _, err := rules.SocketPatterns(plan.Options.BlockURLs); err != nil {
		return err
	}
	if state := plan.Options.StorageState; state != nil {
		if err := chromium.CheckCookies("storageState", nil, state.Cookies); err != nil {
			return err
		}
	}
	plan.browser, plan.launcher = "chromium", chromium.Launch
	plan.Launch.Arguments = slices.Concat(c.BrowserArgs, plan.Options.LaunchArguments)
	if plan.Launch.Extensions, err = c.extensions(ctx, plan); err != nil {
		return err
	}
	plan.Launch.Executable, err = c.installer().Chromium(ctx, cmp.Or(plan.Options.ExecutablePath, c.Chromium), string(plan.Options.ChromiumVersion))
	return err
}

func (c Config) installer() install.Installer {
	return install.Installer{Dir: c.Home.Path("installs"), ChromeForTestingURL: c.ChromeForTestingURL, WebStoreURL: c.WebStoreURL}
}

// extensions returns the folder of each extension that the options name.
func (c Config) extensions(ctx context.Context, plan *Plan) ([]string, error) {
	options := plan.Options
	for name, given := range map[string]bool{
		"extensions": len(options.Extensions) > 0, "extensionsDir": options.ExtensionsDir != "", "extensionsStoreIds": len(options.ExtensionsStoreIDs) > 0,
	} {
		if given && plan.Launch.Headless {
			return nil, fault.Invalid(name, "needs a window; add showBrowser=true")
		}
	}
	for _, folder := range options.Extensions {
		if !isExtension(folder) {
			return nil, fault.Invalid("extensions", "names %s, which is not the absolute path of a folder with a manifest.json", folder)
		}
	}
	folders := slices.Clone(options.Extensions)
	if options.ExtensionsDir != "" {
		entries, _ := os.ReadDir(options.ExtensionsDir)
		for _, entry := range entries {
			if folder := filepath.Join(options.ExtensionsDir, entry.Name()); isExtension(folder) {
				folders = append(folders, folder)
			}
		}
		if len(folders) == len(options.Extensions) {
			return nil, fault.Invalid("extensionsDir", "names %s, which is not the absolute path of a folder of extensions", options.ExtensionsDir)
		}
	}
	for _, id := range options.ExtensionsStoreIDs {
		folder, err := c.installer().Extension(ctx, id)
		if err != nil {
			return nil, err
		}
		folders = append(folders, folder)
	}
	return folders, nil
}

func isExtension(folder string) bool {
	_, err := os.Stat(filepath.Join(folder, "manifest.json"))
	return err == nil && filepath.IsAbs(folder)
}
