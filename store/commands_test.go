package store

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe-project/troupe/internal/record"
)

func TestCommandsAreUpdatedTrimmedAndDeletedByTerminal(t *testing.T) {
	db := openTemporary(t)
	neighbour := record.Command{ID: record.NewID(), TerminalID: 2, Command: "other"}
	changes := []Change{PutCommand(neighbour)}
	var all []record.Command
	for range keptCommands + 200 {
		c := record.Command{ID: record.NewID(), TerminalID: 1, Command: "false", Status: "running"}
		changes = append(changes, PutCommand(c))
		c.Status, c.ExitCode = "completed", new(1)
		changes, all = append(changes, PutCommand(c)), append(all, c)
	}
	require.NoError(t, db.Apply(changes))

	listed, err := db.Commands(1, 2*keptCommands)
	require.NoError(t, err)
	assert.Equal(t, all[200:], listed)
	listed, err = db.Commands(1, 2)
	require.NoError(t, err)
	assert.Equal(t, all[len(all)-2:], listed)

	// Twice in one batch: the second pass walks pages that the first emptied.
	require.NoError(t, db.Apply([]Change{DeleteCommands(1), PutCommand(all[0]), DeleteCommands(1)}))
	for _, c := range all {
		gone, err := db.Command(c.ID)
		require.NoError(t, err)
		require.Nil(t, gone)
	}
	kept, err := db.Command(neighbour.ID)
	require.NoError(t, err)
	assert.Equal(t, &neighbour, kept)
}
