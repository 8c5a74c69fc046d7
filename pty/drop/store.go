package drop

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// Store is where a server keeps drops.
type Store struct {
	// Parent is a folder that every user can enter. Other servers may share it.
	Parent string
	// Server tells this server's drops from theirs, and is the same after a restart.
	Server string
}

// committed starts the name of a committed drop. Its terminal and id follow.
func (s Store) committed() string {
	server := sha256.Sum256([]byte(s.Server))
	return fmt.Sprintf("troupe-drop-%x-", server[:4])
}

// Sweep removes the drops of terminals that have gone, and abandoned ones.
func (s Store) Sweep(gone func(terminal int) bool) {
	s.sweepAbandoned()
	for _, name := range s.named(s.committed()) {
		number, _, _ := strings.Cut(strings.TrimPrefix(name, s.committed()), "-")
		if terminal, err := strconv.Atoi(number); err == nil && gone(terminal) {
			_ = os.RemoveAll(filepath.Join(s.Parent, name))
		}
	}
}

func (s Store) sweepAbandoned() {
	for _, name := range s.named(unfinished) {
		folder := filepath.Join(s.Parent, name)
		if info, err := os.Lstat(folder); err == nil && isOurs(info) && time.Since(info.ModTime()) > abandonedAfter {
			_ = os.RemoveAll(folder)
		}
	}
}

func (s Store) named(prefix string) []string {
	names, _ := fs.Glob(os.DirFS(s.Parent), prefix+"*")
	return names
}
