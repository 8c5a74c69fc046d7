package store

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	bolt "go.etcd.io/bbolt"

	"github.com/troupe-project/troupe/internal/record"
)

// formatOneRecords is what testdata/format1.db holds. That file is never written again.
func formatOneRecords() ([]record.Visit, record.Command, record.Share) {
	noon := time.Date(2027, 1, 1, 12, 0, 0, 0, time.UTC)
	later := noon.Add(time.Minute)
	visits := []record.Visit{{
		ID: record.At(later), Timestamp: later, URL: "https://example.org/", RequestedURL: "https://example.org/", Domain: "example.org",
		TabID: 1, BrowserID: 2, Error: new("net::ERR_NAME_NOT_RESOLVED"), Source: record.SourcePage,
	}, {
		ID: record.At(noon), Timestamp: noon, URL: "https://example.com/é", RequestedURL: "http://example.com/", Domain: "example.com",
		Title: "Exämple", TabID: 3, BrowserID: 1, HTTPStatus: new(200), Source: record.SourceAPI,
	}}
	command := record.Command{
		ID: record.At(noon), TerminalID: 7, Command: "make test", Status: "timed_out", ExitCode: new(124), TimedOut: true, Started: noon, Ended: later,
	}
	share := record.Share{ID: "share1", TokenHash: "0123abcd", Target: "terminal-7", Identity: "run1", Readonly: true, ExpiresAt: later}
	return visits, command, share
}

func TestFormatOneOpensWhole(t *testing.T) {
	saved, err := os.ReadFile("testdata/format1.db")
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "troupe.db")
	require.NoError(t, os.WriteFile(path, saved, 0o600))
	db, err := Open(path)
	require.NoError(t, err)
	defer db.Close()
	wantVisits, wantCommand, wantShare := formatOneRecords()

	for _, c := range []struct {
		filter VisitFilter
		want   []record.Visit
	}{
		{VisitFilter{}, wantVisits},
		{VisitFilter{Domain: "example.com"}, wantVisits[1:]},
		{VisitFilter{BrowserID: new(2)}, wantVisits[:1]},
		{VisitFilter{Domain: "example.com", BrowserID: new(1)}, wantVisits[1:]},
		{VisitFilter{Since: wantVisits[0].Timestamp}, wantVisits[:1]},
	} {
		visits, total, err := db.Visits(c.filter, 0, 10)
		require.NoError(t, err)
		assert.Equal(t, c.want, visits)
		assert.Len(t, c.want, total)
	}
	commands, err := db.Commands(7, 10)
	require.NoError(t, err)
	assert.Equal(t, []record.Command{wantCommand}, commands)
	shares, err := db.Shares()
	require.NoError(t, err)
	assert.Equal(t, []record.Share{wantShare}, shares)

	// Deleting record by record leaves nothing only if every key is still made as it was.
	require.NoError(t, db.Expire(wantShare.ExpiresAt.Add(time.Hour)))
	require.NoError(t, db.DeleteShare(wantShare.ID))
	require.NoError(t, db.view(func(tx *bolt.Tx) error {
		return tx.ForEach(func(name []byte, bucket *bolt.Bucket) error {
			if !bytes.Equal(name, metaBucket) {
				assert.Zero(t, bucket.Stats().KeyN, "%s", name)
			}
			return nil
		})
	}))
}
