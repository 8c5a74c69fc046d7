// Package chromiumtest describes browsers for tests.
package chromiumtest

import "github.com/troupe-project/troupe/cdp/driver"

// Offline returns the arguments that keep a browser from reaching anything but loopback.
func Offline() []string {
	return []string{
		"--disable-background-networking", "--disable-component-update", "--disable-sync",
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE *.localhost, EXCLUDE 127.0.0.*",
	}
}

// Launch describes a headless, offline Chromium from PATH, whose files go in dir.
func Launch(dir string) driver.Launch {
	return driver.Launch{
		Executable: "chromium",
		ProfileDir: dir + "/profile",
		Headless:   true,
		Stealth:    true,
		Arguments:  Offline(),
		Settings:   driver.Settings{DownloadDir: dir + "/downloads"},
	}
}
