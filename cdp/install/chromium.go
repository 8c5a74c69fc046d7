package install

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"github.com/troupe-project/troupe/internal/fault"
)

var validVersion = regexp.MustCompile(`^(?i:|stable|beta|dev|canary|\d{1,4}(\.\d{1,6}\.\d{1,6}\.\d{1,6})?)$`)

// CheckVersion refuses what is not a full version, a major version or a channel.
func CheckVersion(version string) error {
	if !validVersion.MatchString(version) {
		return fault.Invalid("chromiumVersion", "must be a full version (136.0.7103.113), a major version (136), or stable, beta, dev or canary")
	}
	return nil
}

// Chromium returns an executable of the given version: the one that Find gives
// if it matches or version is "", else a Chrome for Testing build.
func (i Installer) Chromium(ctx context.Context, configuredPath, version string) (executable string, err error) {
	if err := CheckVersion(version); err != nil {
		return "", err
	}
	local, err := Find(configuredPath)
	if err != nil {
		return "", err
	}
	if local != "" && (version == "" || strings.HasPrefix(VersionOf(ctx, local)+".", version+".")) {
		return local, nil
	}
	if version == "" {
		executable, err = i.chromeForTesting(ctx, "stable")
		return executable, explain(ctx, err, "no Chromium was found, and Chrome for Testing",
			"install one (Debian: `apt install chromium`; macOS: `brew install --cask google-chrome`), or name it with --chromium")
	}
	executable, err = i.chromeForTesting(ctx, strings.ToLower(version))
	if errors.Is(err, errNoSuchBuild) {
		return "", fault.Invalid("chromiumVersion", "%s is not a build that Chrome for Testing has for %s; choose another, or a channel such as stable", version, platform().name)
	}
	return executable, explain(ctx, err, "Chrome for Testing "+version, "check the network, or leave chromiumVersion out to use the installed browser")
}

func (i Installer) chromeForTesting(ctx context.Context, version string) (string, error) {
	executableOf := func(version string) string {
		return filepath.Join(i.Dir, "chromium", version, platform().executable)
	}
	if exists(executableOf(version)) {
		return executableOf(version), nil
	}
	build, err := i.lookUp(ctx, version)
	if err != nil {
		return "", err
	}
	dir := filepath.Join(i.Dir, "chromium", build.Version)
	return executableOf(build.Version), ensure(ctx, "Chrome for Testing "+build.Version, dir, build.url(), unpackChrome)
}

func unpackChrome(ctx context.Context, file *os.File, dir string) error {
	archive, err := rest(file, 0)
	if err != nil {
		return err
	}
	if err := unzip(ctx, archive, dir, true); err != nil {
		return err
	}
	if !exists(filepath.Join(dir, platform().executable)) {
		return fmt.Errorf("the archive has no %s", platform().executable)
	}
	return nil
}

// buildPlatform is Chrome for Testing's name for a kind of machine, and where
// its archives hold the browser.
type buildPlatform struct{ name, executable string }

func platform() buildPlatform {
	name := runtime.GOOS + "-" + runtime.GOARCH
	switch name {
	case "linux-amd64":
		name = "linux64"
	case "darwin-amd64":
		name = "mac-x64"
	case "darwin-arm64":
		name = "mac-arm64"
	}
	if runtime.GOOS == "darwin" {
		return buildPlatform{name, "chrome-" + name + "/Google Chrome for Testing.app/Contents/MacOS/Google Chrome for Testing"}
	}
	return buildPlatform{name, "chrome-" + name + "/chrome"}
}
