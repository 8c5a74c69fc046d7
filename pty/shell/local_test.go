package shell

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestNothingIsStagedInAFolderThatWasSwapped(t *testing.T) {
	other, local := t.TempDir(), Local{Folder: filepath.Join(t.TempDir(), "staging")}
	planted := filepath.Join(other, commandFile)
	require.NoError(t, os.WriteFile(planted, nil, 0o600))
	require.NoError(t, os.Symlink(other, local.Folder))

	assert.ErrorContains(t, local.Stage(commandFile, []byte("secret")), "not troupe's own folder")
	content, err := os.ReadFile(planted)
	require.NoError(t, err)
	assert.Empty(t, content)
}
