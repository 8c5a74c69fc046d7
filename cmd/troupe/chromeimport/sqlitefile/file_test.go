package sqlitefile

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// made runs statements in the sqlite3 shell, and returns the files as they were before it exited.
func made(t *testing.T, statements string) (database, wal, journal []byte) {
	dir := t.TempDir()
	shell := exec.Command("sqlite3", "db")
	shell.Dir, shell.Stdin = dir, strings.NewReader(statements+"\n.shell mkdir copy; cp db* copy\n")
	output, err := shell.CombinedOutput()
	require.NoError(t, err, "%s", output)
	database, err = os.ReadFile(filepath.Join(dir, "copy", "db"))
	require.NoError(t, err)
	wal, _ = os.ReadFile(filepath.Join(dir, "copy", "db-wal"))
	journal, _ = os.ReadFile(filepath.Join(dir, "copy", "db-journal"))
	return database, wal, journal
}

const filled = `CREATE TABLE t(n INTEGER NOT NULL,words VARCHAR(10,2), "half" REAL, UNIQUE (n, half));
WITH RECURSIVE c(i) AS (SELECT 1 UNION ALL SELECT i+1 FROM c WHERE i<300)
INSERT INTO t SELECT -i*i*i*i*i*i*i, substr(hex(zeroblob(i*20)),2)||i, i+0.5 FROM c;`

func TestRowsOfEverySizeReadAsSQLiteWroteThem(t *testing.T) {
	for _, pragma := range []string{"page_size=512", "page_size=65536", "journal_mode=WAL"} {
		database, wal, _ := made(t, "PRAGMA "+pragma+";"+filled)
		require.Equal(t, pragma == "journal_mode=WAL", len(wal) > 0)
		rows, err := Table(database, wal, "t")
		require.NoError(t, err, pragma)
		require.Len(t, rows, 300)
		for at, row := range rows {
			i := int64(at + 1)
			require.Equal(t, Row{"n": -i * i * i * i * i * i * i, "words": fmt.Append(bytes.Repeat([]byte("0"), int(i)*40-1), i), "half": float64(i) + 0.5}, row)
		}
	}
}

func TestOnlyWhatIsCommittedWholeIsRead(t *testing.T) {
	const twoCommits = "CREATE TABLE t(n); INSERT INTO t VALUES (1); UPDATE t SET n = 2;"
	const spilling = "PRAGMA cache_size=1; BEGIN; UPDATE t SET n = 3; INSERT INTO t VALUES (zeroblob(200000));"
	for statements, want := range map[string]int64{
		twoCommits: 2, twoCommits + spilling: 2, twoCommits + "UPDATE t SET n = 4; PRAGMA wal_checkpoint(RESTART); UPDATE t SET n = 5;": 5,
	} {
		database, wal, _ := made(t, "PRAGMA journal_mode=WAL;"+statements)
		rows, err := Table(database, wal, "t")
		require.NoError(t, err)
		require.Equal(t, []Row{{"n": want}}, rows, statements)
	}

	database, wal, _ := made(t, "PRAGMA journal_mode=WAL;"+twoCommits)
	wal[len(wal)-100]++
	rows, err := Table(database, wal, "t")
	require.NoError(t, err)
	require.Equal(t, []Row{{"n": int64(1)}}, rows, "the last commit is torn")

	_, _, journal := made(t, "PRAGMA journal_mode=PERSIST;"+twoCommits)
	require.True(t, len(journal) > 0 && !MidTransaction(journal))
	_, _, journal = made(t, twoCommits+spilling)
	require.True(t, MidTransaction(journal))
}

func TestAColumnMayBeAddedLater(t *testing.T) {
	database, _, _ := made(t, "CREATE TABLE t(a, b, UNIQUE (a, b)); INSERT INTO t VALUES (0, 1); ALTER TABLE t ADD COLUMN c DEFAULT -1; INSERT INTO t VALUES (2, 3, 4);")
	rows, err := Table(database, nil, "t")
	require.NoError(t, err)
	require.Equal(t, []Row{{"a": int64(0), "b": int64(1)}, {"a": int64(2), "b": int64(3), "c": int64(4)}}, rows)
}

func TestDamageIsAnErrorAndNeverAHang(t *testing.T) {
	whole, _, _ := made(t, "PRAGMA page_size=512;"+strings.Replace(filled, "300", "40", 1))
	_, err := Table(whole[:len(whole)/2], nil, "t")
	require.ErrorIs(t, err, ErrDamaged)
	rapid.Check(t, func(t *rapid.T) {
		damaged := bytes.Clone(whole)
		for range 20 {
			damaged[rapid.IntRange(0, len(whole)-1).Draw(t, "at")] = rapid.Byte().Draw(t, "byte")
		}
		rows, err := Table(damaged, nil, "t")
		require.True(t, err == nil || rows == nil)
	})
}
