// Package install finds Chromium on this machine, and downloads Chrome for
// Testing builds and Web Store extensions. Several processes may share a Dir.
package install

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/troupe-project/troupe/internal/fault"
)

// Where downloads come from unless an Installer says otherwise.
const (
	DefaultChromeForTestingURL = "https://googlechromelabs.github.io/chrome-for-testing"
	DefaultWebStoreURL         = "https://clients2.google.com/service/update2/crx"
)

// lockPatience is how long an install waits for another of the same thing.
var lockPatience = 5 * time.Minute

// Installer keeps downloads under Dir. An empty URL means the default.
type Installer struct {
	Dir                 string
	ChromeForTestingURL string
	WebStoreURL         string
}

// unpacker fills the folder dir from a downloaded file.
type unpacker func(ctx context.Context, archive *os.File, dir string) error

// ensure makes dir hold what url serves. The folder appears whole or not at
// all, so its presence is the mark of a finished install.
func ensure(ctx context.Context, what, dir, url string, unpack unpacker) error {
	if exists(dir) {
		return nil
	}
	unlock, err := lock(ctx, what, dir)
	if err != nil {
		return err
	}
	defer unlock()
	if exists(dir) {
		return nil
	}

	work := dir + ".partial"
	if err := os.RemoveAll(work); err != nil {
		return err
	}
	defer os.RemoveAll(work)
	files := filepath.Join(work, "files")
	if err := os.MkdirAll(files, 0o755); err != nil {
		return err
	}
	archive, err := os.Create(filepath.Join(work, "archive"))
	if err != nil {
		return err
	}
	defer archive.Close()
	if err := download(ctx, what, url, archive); err != nil {
		return err
	}
	if err := unpack(ctx, archive, files); err != nil {
		return err
	}
	return os.Rename(files, dir)
}

// lock takes a lock that the kernel frees if its holder dies.
func lock(ctx context.Context, what, dir string) (unlock func(), err error) {
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		return nil, err
	}
	patience, cancel := context.WithTimeout(ctx, lockPatience)
	defer cancel()
	file := flock.New(dir + ".lock")
	_, err = file.TryLockContext(patience, 100*time.Millisecond)
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, fault.InstallInProgress.New("%s is still being installed by another request or process; try again shortly", what).
			With(fault.RetryAfter, 30)
	}
	return func() { _ = file.Unlock() }, err
}

// explain gives an error that has no kind yet the one of a failed launch.
func explain(ctx context.Context, err error, what, advice string) error {
	if _, known := errors.AsType[*fault.Fault](err); known || err == nil {
		return err
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return fault.BrowserLaunch.New("%s could not be installed (%w); %s", what, err, advice)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
