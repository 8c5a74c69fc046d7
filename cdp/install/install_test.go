package install

import (
	"encoding/json"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/troupe-project/troupe/cdp/install/installtest"
	"github.com/troupe-project/troupe/internal/fault"
)

func set[T any](t *testing.T, setting *T, value T) {
	old := *setting
	*setting = value
	t.Cleanup(func() { *setting = old })
}

// bareMachine has no browser, and a server to download one from.
func bareMachine(t *testing.T, places ...string) (Installer, *installtest.Server) {
	set(t, &usualPlaces, func() []string { return places })
	server := installtest.NewServer("#!/bin/sh\necho Google Chrome for Testing " + installtest.Version)
	t.Cleanup(server.Close)
	return Installer{Dir: t.TempDir(), ChromeForTestingURL: server.URL, WebStoreURL: server.StoreURL}, server
}

func script(t *testing.T, body string) string {
	path := filepath.Join(t.TempDir(), "chromium")
	require.NoError(t, os.WriteFile(path, []byte("#!/bin/sh\n"+body), 0o755))
	return path
}

func TestLocalBrowserServesWhenItsVersionMatches(t *testing.T) {
	local := script(t, "echo Chromium 150.0.1.22 built on Debian 12.1")
	installer, server := bareMachine(t, "/no/such/browser", script(t, `exec /snap/bin/chromium "$@"`), local)
	for _, version := range []string{"", "150", "150.0.1.22"} {
		executable, err := installer.Chromium(t.Context(), "", version)
		require.NoError(t, err)
		assert.Equal(t, local, executable)
	}
	assert.Zero(t, server.Downloads.Load())

	configured := script(t, "")
	executable, err := installer.Chromium(t.Context(), configured, "")
	require.NoError(t, err)
	assert.Equal(t, configured, executable)
	_, err = installer.Chromium(t.Context(), "/no/such/browser", "")
	assert.ErrorContains(t, err, "--chromium")

	for _, version := range []string{"15", "150.0.1.2", "beta", "latest", "136.0", "../136"} {
		_, err := installer.Chromium(t.Context(), "", version)
		assert.True(t, fault.Validation.Is(err), "%s: %v", version, err)
		assert.ErrorContains(t, err, "chromiumVersion")
	}
}

func TestConcurrentStartsDownloadOnceAndThenWorkOffline(t *testing.T) {
	installer, server := bareMachine(t)
	require.NoError(t, os.MkdirAll(filepath.Join(installer.Dir, "chromium", installtest.Version+".partial", "files", "left"), 0o755))
	startAll := func() {
		var starts sync.WaitGroup
		for _, version := range []string{"", "Stable", "136", installtest.Version} {
			starts.Go(func() {
				executable, err := installer.Chromium(t.Context(), "", version)
				assert.NoError(t, err)
				assert.Contains(t, executable, installtest.Version)
			})
		}
		starts.Wait()
	}
	startAll()
	assert.EqualValues(t, 1, server.Downloads.Load())
	assert.NoDirExists(t, filepath.Join(installer.Dir, "chromium", installtest.Version, "left"))

	server.Close()
	catalogs, _ := filepath.Glob(filepath.Join(installer.Dir, "chromium", "*.json"))
	for _, path := range catalogs {
		require.NoError(t, os.Chtimes(path, time.Time{}, time.Now().Add(-2*catalogLife)))
	}
	startAll()
	executable, _ := installer.Chromium(t.Context(), "", "")
	assert.Equal(t, installtest.Version, VersionOf(t.Context(), executable))
}

func TestAStalledDownloadSaysWhatToInstall(t *testing.T) {
	installer, _ := bareMachine(t)
	set(t, &stallLimit, 50*time.Millisecond)
	silent := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	}))
	defer silent.Close()
	installer.ChromeForTestingURL = silent.URL
	_, err := installer.Chromium(t.Context(), "", "")
	assert.True(t, fault.BrowserLaunch.Is(err))
	assert.ErrorContains(t, err, "sent nothing")
	assert.ErrorContains(t, err, "apt install chromium")
}

func TestWaitingTooLongForAnotherInstallAsksForARetry(t *testing.T) {
	installer, _ := bareMachine(t)
	unlock, err := lock(t.Context(), "", filepath.Join(installer.Dir, "chromium", installtest.Version))
	require.NoError(t, err)
	defer unlock()
	set(t, &lockPatience, 10*time.Millisecond)
	_, err = installer.Chromium(t.Context(), "", "136")
	require.True(t, fault.InstallInProgress.Is(err), err)
	assert.Equal(t, 30, fault.From(err).Details[fault.RetryAfter])
}

var manifest = installtest.File{Name: "manifest.json", Content: `{"name":"x"}`}

func TestExtensionKeepsItsStoreID(t *testing.T) {
	installer, server := bareMachine(t)
	const preamble = "\uFEFF// a { comment\r\n"
	id, crx := installtest.CRX(
		installtest.File{Name: "manifest.json", Content: preamble + manifest.Content},
		installtest.File{Name: "_metadata/verified_contents.json"},
		installtest.File{Name: "js/", Mode: fs.ModeDir},
		installtest.File{Name: "js/main.js"})
	_, err := installer.Extension(t.Context(), id)
	assert.True(t, fault.Validation.Is(err), "not yet published: %v", err)
	_, err = installer.Extension(t.Context(), "../"+id)
	assert.ErrorContains(t, err, "not an extension id")

	server.Publish(id, crx)
	dir, err := installer.Extension(t.Context(), id)
	require.NoError(t, err)
	assert.FileExists(t, filepath.Join(dir, "js", "main.js"))
	assert.NoDirExists(t, filepath.Join(dir, "_metadata"))
	written, _ := os.ReadFile(filepath.Join(dir, "manifest.json"))
	var parsed struct{ Key []byte }
	require.NoError(t, json.Unmarshal(written[len(preamble):], &parsed))
	assert.Equal(t, id, extensionID(parsed.Key))
}

func TestBadPackagesInstallNothing(t *testing.T) {
	installer, server := bareMachine(t)
	id, good := installtest.CRX(manifest)
	_, escaping := installtest.CRX(manifest, installtest.File{Name: "../../escaped"})
	_, linking := installtest.CRX(manifest, installtest.File{Name: "link", Content: "manifest.json", Mode: fs.ModeSymlink})
	for cause, crx := range map[string][]byte{
		"not a CRX3":       []byte("<html>Sign in to the network</html>"),
		"not signed":       append(slices.Clone(good), 0),
		"escapes":          escaping,
		"link is not allo": linking,
	} {
		server.Publish(id, crx)
		_, err := installer.Extension(t.Context(), id)
		assert.ErrorContains(t, err, cause)
	}
	other := strings.Repeat("a", 32)
	server.Publish(other, good)
	_, err := installer.Extension(t.Context(), other)
	assert.ErrorContains(t, err, "not signed")

	left, _ := os.ReadDir(filepath.Join(installer.Dir, "extensions"))
	for _, entry := range left {
		assert.Equal(t, ".lock", filepath.Ext(entry.Name()))
	}
}

func TestBuildsMayOnlyLinkWithinThemselves(t *testing.T) {
	for target, allowed := range map[string]bool{"../B": true, "../../out": false, "/etc": false} {
		archive := string(installtest.Zip(installtest.File{Name: "A/link", Content: target, Mode: fs.ModeSymlink}))
		err := unzip(t.Context(), io.NewSectionReader(strings.NewReader(archive), 0, int64(len(archive))), t.TempDir(), true)
		assert.Equal(t, allowed, err == nil, "%s: %v", target, err)
	}
}

func TestAnyDamageToAPackageIsRefused(t *testing.T) {
	id, crx := installtest.CRX(manifest)
	file, err := os.Create(filepath.Join(t.TempDir(), "crx"))
	require.NoError(t, err)
	defer file.Close()
	rapid.Check(t, func(t *rapid.T) {
		damaged := slices.Clone(crx)
		damaged[rapid.IntRange(0, len(crx)-1).Draw(t, "at")] ^= rapid.ByteMin(2).Draw(t, "bits")
		file.WriteAt(damaged, 0)
		_, _, err := openCRX(file, id)
		require.Error(t, err)
	})
}
