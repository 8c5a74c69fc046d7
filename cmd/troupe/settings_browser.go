package main

import (
	"errors"
	"time"

	"github.com/spf13/pflag"

	"github.com/troupe-project/troupe/actors/browser"
)

func declareBrowserSettings(flags *pflag.FlagSet, config *browser.Config) {
	engine := &config.Engine
	flags.StringVar(&engine.Chromium, "chromium", "", "`path` of Chromium or Chrome (default: found on PATH, or downloaded)")
	flags.StringArrayVar(&engine.BrowserArgs, "browser-arg", nil, "a `flag` for every Chromium; may be repeated")
	flags.BoolVar(&engine.Headful, "headful", false, "give browsers a window unless they are started with showBrowser=false")
	flags.BoolVar(&engine.AllowFileURLs, "allow-file-urls", false, "let browsers read this machine's files")
	flags.StringVar(&engine.DNSOverHTTPSURL, "dns-over-https-url", "https://cloudflare-dns.com/dns-query", "the browsers' default resolver `URL`")
	flags.StringVar(&engine.ChromeForTestingURL, "chrome-for-testing-url", "", "`URL` of a mirror of Chrome for Testing")
	flags.StringVar(&engine.WebStoreURL, "web-store-url", "", "`URL` of a mirror of the Chrome Web Store's update service")
	flags.DurationVar(&engine.LaunchTimeout, "launch-timeout", 45*time.Second, "how long a browser may take to come up, downloads aside")
	flags.DurationVar(&engine.HangTimeout, "hang-timeout", 30*time.Second, "how long a browser may be silent before it is replaced")

	flags.BoolVar(&config.NoAutoStart, "no-auto-start", false, "start instances only for /start or start=true")
	flags.IntVar(&config.MaxInstances, "max-instances", 1000, "how many instances may run at once")
	flags.IntVar(&config.MaxQueue, "max-queue", 256, "how many requests may wait for room to start an instance")
	flags.IntVar(&config.MaxTabs, "max-tabs", 256, "how many tabs an instance may have")
	flags.DurationVar(&config.MaxIdle, "instance-max-age", time.Hour, "how long an instance may go unused before it is stopped; 0 is for ever")
	flags.DurationVar(&config.CleanupInterval, "cleanup-interval", 5*time.Minute, "how often idle instances are looked for")
}

func checkBrowserSettings(config browser.Config) error {
	if min(config.MaxInstances, config.MaxTabs) < 1 || config.MaxQueue < 0 {
		return errors.New("--max-instances and --max-tabs must be at least 1, and --max-queue at least 0")
	}
	if min(config.Engine.LaunchTimeout, config.Engine.HangTimeout, config.CleanupInterval) <= 0 {
		return errors.New("--launch-timeout, --hang-timeout and --cleanup-interval must be above zero, like 30s")
	}
	return nil
}
