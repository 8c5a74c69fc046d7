package history

import (
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe-project/troupe/actors/kit"
	"github.com/troupe-project/troupe/actors/kit/kittest"
	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/record"
	"github.com/troupe-project/troupe/store"
)

const patience = 30 * time.Second

func openStore(t *testing.T) *store.DB {
	db, err := store.Open(filepath.Join(t.TempDir(), "troupe.db"))
	require.NoError(t, err)
	t.Cleanup(func() { db.Close() })
	return db
}

func start(t *testing.T, config Config) kit.Ref {
	config.Retention = time.Hour
	return kittest.Start(t, config.Produce)
}

func visit(url string) msg.RecordVisit {
	return msg.RecordVisit{Visit: record.Visit{ID: record.NewID(), URL: url}}
}

func list(t *testing.T, ref kit.Ref) (msg.Visits, error) {
	return kit.Ask[msg.Visits](t.Context(), ref, 0, msg.ListVisits{Limit: 1})
}

func awaitStored(t *testing.T, db *store.DB, want int) {
	require.Eventually(t, func() bool {
		_, total, _ := db.Visits(store.VisitFilter{}, 0, 1)
		return total == want
	}, patience, 5*time.Millisecond)
}

func TestRecordsAreReadableAtOnceAndWrittenUnasked(t *testing.T) {
	db := openStore(t)
	ref := start(t, Config{DB: db})
	var last msg.RecordVisit
	for range maxBatch + 10 {
		last = visit("https://example.com/")
		ref.Tell(last)
	}
	ref.Tell(msg.RetitleVisit{ID: last.ID, Title: "Late"})
	page, err := list(t, ref)
	require.NoError(t, err)
	assert.Equal(t, maxBatch+10, page.Total)
	assert.Equal(t, "Late", page.Entries[0].Title)

	ref.Tell(visit("https://example.com/"))
	awaitStored(t, db, maxBatch+11)
}

func TestCommandsGoWithTheirTerminal(t *testing.T) {
	ref := start(t, Config{DB: openStore(t)})
	command := record.Command{ID: record.NewID(), TerminalID: 3, Command: "true"}
	ref.Tell(msg.RecordCommand{Command: command})
	commands, err := kit.Ask[[]record.Command](t.Context(), ref, 0, msg.ListCommands{TerminalID: 3, Limit: 5})
	require.NoError(t, err)
	assert.Equal(t, []record.Command{command}, commands)

	ref.Tell(msg.ForgetCommands{TerminalID: 3})
	gone, err := kit.Ask[*record.Command](t.Context(), ref, 0, msg.GetCommand{ID: command.ID})
	require.NoError(t, err)
	assert.Nil(t, gone)
}

func TestDisabledStoresNothingAndStillExpires(t *testing.T) {
	db := openStore(t)
	old := record.Visit{ID: record.At(time.Now().Add(-2 * time.Hour))}
	require.NoError(t, db.Apply([]store.Change{store.AddVisit(old), store.AddVisit(visit("https://kept.test/").Visit)}))
	ref := start(t, Config{DB: db, Disabled: true})
	awaitStored(t, db, 1)

	ref.Tell(visit("https://new.test/"))
	page, err := list(t, ref)
	require.NoError(t, err)
	assert.Equal(t, "kept.test", page.Entries[0].Domain)
}

func TestFullDiskIsAnErrorAndTheBoundedBacklogIsWrittenLater(t *testing.T) {
	db := openStore(t)
	ref := start(t, Config{DB: db})
	ref.Tell(visit("https://example.com/"))
	awaitStored(t, db, 1)

	const room = 1 << 17
	var roomy syscall.Rlimit
	require.NoError(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &roomy))
	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: room, Max: roomy.Max}))
	const sent = 5000
	long := "https://example.com/" + strings.Repeat("x", 8000)
	for range sent {
		ref.Tell(visit(long))
	}
	_, err := list(t, ref)
	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &roomy))
	assert.True(t, fault.Storage.Is(err))
	assert.ErrorContains(t, err, syscall.EFBIG.Error())

	var page msg.Visits
	require.Eventually(t, func() bool { // A write that began under the limit may still be failing.
		page, err = list(t, ref)
		return err == nil
	}, patience, 5*time.Millisecond)
	fits := maxBacklog / store.AddVisit(visit(long).Visit).Size
	assert.Equal(t, 1+sent, page.Total+page.Dropped)
	assert.InDelta(t, 1+fits, page.Total, float64(room/len(long)), "an early write may have found room")
}
