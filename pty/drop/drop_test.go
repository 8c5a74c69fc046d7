package drop

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe-project/troupe/internal/fault"
)

func begun(t *testing.T) Drop {
	d, err := Store{Parent: t.TempDir()}.Begin(1)
	require.NoError(t, err)
	return d
}

func write(d Drop, path string, offset int64, text string) error {
	_, err := d.Write(path, offset, strings.NewReader(text))
	return err
}

func TestBrokenUploadIsResumed(t *testing.T) {
	d := begun(t)
	_, err := d.Write("a/b.txt", 0, io.MultiReader(strings.NewReader("0123"), iotest.ErrReader(fault.RequestTimeout.New("stalled"))))
	assert.True(t, fault.RequestTimeout.Is(err))
	gap := fault.From(write(d, "a/b.txt", 6, "6789"))
	assert.Equal(t, fault.UploadGap, gap.Code)
	assert.EqualValues(t, 4, gap.Details["size"])
	require.NoError(t, write(d, "a/b.txt", 4, "456789"))
	require.NoError(t, write(d, "a/b.txt", 0, "012"), "a late repeat of a slice loses nothing")

	paths, err := d.Commit(nil)
	require.NoError(t, err)
	require.Len(t, paths, 1)
	content, _ := os.ReadFile(filepath.Join(paths[0], "b.txt"))
	assert.Equal(t, "0123456789", string(content))
	assert.True(t, fault.DropNotFound.Is(write(d, "late", 0, "")))
}

func TestBadNamesAreRefused(t *testing.T) {
	d := begun(t)
	require.NoError(t, write(d, "folder/file", 0, ""))
	outside := filepath.Join(d.Parent, "outside")
	for _, path := range []string{"", ".", "..", "../outside", "folder/../../outside", outside, "a\nb", "a\x00", "folder/file/below", strings.Repeat("n", 300)} {
		assert.True(t, fault.Validation.Is(write(d, path, 0, "x")), "file %q", path)
		assert.True(t, fault.Validation.Is(d.MakeFolder(path)), "folder %q", path)
	}
	assert.NoFileExists(t, outside)
}

func TestDropNeedsItsTokenAndTerminal(t *testing.T) {
	d := begun(t)
	wrongToken, wrongTerminal := d, d
	wrongToken.Token, wrongTerminal.Terminal = "guess", 2
	assert.True(t, fault.DropNotFound.Is(write(wrongToken, "a", 0, "")))
	assert.True(t, fault.DropNotFound.Is(write(wrongTerminal, "a", 0, "")))
}

func TestOverlargeFileIsRefused(t *testing.T) {
	d := begun(t)
	require.NoError(t, write(d, "big", 0, ""))
	require.NoError(t, os.Truncate(filepath.Join(d.folder(), "big"), maxFileSize-1))
	require.NoError(t, write(d, "big", maxFileSize-1, "x"))
	assert.True(t, fault.TooLarge.Is(write(d, "big", maxFileSize, "y")))
}

func TestOnlyAbandonedDropsAreSwept(t *testing.T) {
	abandoned := begun(t)
	busy, _ := abandoned.Begin(1)
	long := time.Now().Add(-2 * abandonedAfter)
	require.NoError(t, write(busy, "a", 0, "x"))
	os.Chtimes(abandoned.folder(), long, long)
	os.Chtimes(busy.folder(), long, long)
	require.NoError(t, write(busy, "a", 1, "y"))
	abandoned.Begin(1)
	assert.NoDirExists(t, abandoned.folder())
	assert.DirExists(t, busy.folder())
}

func TestSweepSparesOtherTerminalsAndServers(t *testing.T) {
	ours := Store{Parent: t.TempDir(), Server: "ours"}
	committed := func(store Store, terminal int) string {
		d, err := store.Begin(terminal)
		require.NoError(t, err)
		require.NoError(t, write(d, "file", 0, "x"))
		paths, err := d.Commit(nil)
		require.NoError(t, err)
		return paths[0]
	}
	gone, neighbour, theirs := committed(ours, 1), committed(ours, 11), committed(Store{Parent: ours.Parent, Server: "theirs"}, 1)
	ours.Sweep(func(terminal int) bool { return terminal == 1 })
	assert.NoDirExists(t, filepath.Dir(gone))
	assert.FileExists(t, neighbour)
	assert.FileExists(t, theirs)
}
