package main

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/troupe-project/troupe/actors/browser"
)

func declareBrowserSettings(flags *pflag.FlagSet, config *browser.Config) {
	engine := &config.Engine
	flags.StringVar(&engine.Chromium, "chromium", "", "`path` of Chromium or Chrome (default: found on PATH, or downloaded)")
	flags.StringArrayVar(&engine.BrowserArgs, "browser-arg", nil, "a `flag` for every Chromium; may be repeated")
	flags.StringVar(&engine.Firefox, "firefox", "", "`path` of Firefox (default: found on PATH)")
	flags.StringArrayVar(&engine.FirefoxPreferences, "firefox-pref", nil, "a preference for every Firefox, as `name=value`; may be repeated")
	flags.BoolVar(&engine.Headful, "headful", false, "give browsers a window unless they are started with showBrowser=false")
	flags.BoolVar(&engine.AllowFileURLs, "allow-file-urls", false, "let browsers read this machine's files")
	flags.StringVar(&engine.DNSOverHTTPSURL, "dns-over-https-url", "https://cloudflare-dns.com/dns-query", "the browsers' default resolver `URL`")
	flags.StringVar(&engine.ChromeForTestingURL, "chrome-for-testing-url", "", "`URL` of a mirror of Chrome for Testing")
	flags.StringVar(&engine.WebStoreURL, "web-store-url", "", "`URL` of a mirror of the Chrome Web Store's update service")
	flags.DurationVar(&engine.LaunchTimeout, "launch-timeout", 45*time.Second, "how long a browser may take to come up, downloads aside")
	flags.DurationVar(&engine.HangTimeout, "hang-timeout", 30*time.Second, "how long a browser may be silent before it is replaced")

	pool := &engine.Pool
	flags.IntVar(&pool.Warm, "warm-pool", 2, "how many contexts are kept ready, once isolation=context has been used")
	flags.IntVar(&pool.SessionsPerProcess, "contexts-per-process", 50, "how many instances share one browser process")
	flags.DurationVar(&pool.MaxAge, "process-max-age", time.Hour, "age at which a shared process is drained and replaced")
	flags.IntVar(&pool.MaxUses, "process-max-uses", 1000, "number of instances after which a shared process is drained and replaced")
	flags.IntVar(&pool.MaxMemoryMB, "process-max-memory", 2048, "size in `MB`, renderers aside, at which a shared process is drained and replaced")

	flags.BoolVar(&config.NoAutoStart, "no-auto-start", false, "start instances only for /start or start=true")
	flags.IntVar(&config.MaxInstances, "max-instances", 1000, "how many instances may run at once")
	flags.IntVar(&config.MinFreeMemoryMB, "min-free-memory", 256, "`MB` of memory that a new instance must leave free")
	flags.IntVar(&config.MaxQueue, "max-queue", 256, "how many requests may wait for room to start an instance")
	flags.IntVar(&config.MaxTabs, "max-tabs", 256, "how many tabs an instance may have")
	flags.DurationVar(&config.MaxIdle, "instance-max-age", time.Hour, "how long an instance may go unused before it is stopped; 0 is for ever")
	flags.DurationVar(&config.CleanupInterval, "cleanup-interval", 5*time.Minute, "how often idle instances are looked for")
}

func checkBrowserSettings(config browser.Config) error {
	for _, preference := range config.Engine.FirefoxPreferences {
		if strings.IndexByte(preference, '=') < 1 {
			return fmt.Errorf("--firefox-pref must be like name=value, and %q is not", preference)
		}
	}
	if config.MaxInstances < 1 || config.MaxInstances > browser.MaxInstances {
		return fmt.Errorf("--max-instances must be 1 to %d", browser.MaxInstances)
	}
	pool := config.Engine.Pool
	if min(config.MaxTabs, pool.SessionsPerProcess, pool.MaxUses, pool.MaxMemoryMB) < 1 {
		return errors.New("--max-tabs, --contexts-per-process, --process-max-uses and --process-max-memory must be at least 1")
	}
	if min(config.Engine.LaunchTimeout, config.Engine.HangTimeout, config.CleanupInterval, pool.MaxAge) <= 0 {
		return errors.New("--launch-timeout, --hang-timeout, --process-max-age and --cleanup-interval must be above zero, like 30s")
	}
	return nil
}
