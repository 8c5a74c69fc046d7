package chromium

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestATempDirIsSweptOnlyOnceItsProfileHasGone(t *testing.T) {
	profile := filepath.Join(t.TempDir(), strings.Repeat("long", 30))
	require.NoError(t, os.Mkdir(profile, 0o700))
	dir, err := makeTempDir(profile)
	require.NoError(t, err)
	sweepTempDirs()
	assert.DirExists(t, dir)
	require.NoError(t, os.Remove(profile))
	sweepTempDirs()
	assert.NoDirExists(t, dir)
}
