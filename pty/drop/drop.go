// Package drop stages files that are sent to a terminal. A drop is a private
// folder, renamed when it is committed. Its name is all its state, so an upload
// can go on after the server has restarted.
package drop

import (
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"
	"unicode"

	"github.com/troupe-project/troupe/internal/fault"
)

const (
	maxFileSize = 2 << 30
	maxPath     = 2048
	// abandonedAfter is how long an unfinished drop is kept without an upload.
	abandonedAfter = time.Hour
	unfinished     = "troupe-unfinished-"
)

// Drop is an unfinished drop. It exists only for the terminal it was begun on,
// and for whoever has its token.
type Drop struct {
	Store
	Terminal  int
	ID, Token string
}

// Begin makes a drop, and removes abandoned ones.
func (s Store) Begin(terminal int) (Drop, error) {
	s.sweepAbandoned()
	d := Drop{Store: s, Terminal: terminal, ID: strings.ToLower(rand.Text()[:12]), Token: rand.Text()}
	return d, diskFault(os.Mkdir(d.folder(), 0o700))
}

func isOurs(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && info.IsDir() && int(stat.Uid) == os.Geteuid()
}

func (d Drop) folder() string {
	secret := sha256.Sum256(fmt.Appendf(nil, "%d %q %q", d.Terminal, d.ID, d.Token))
	return filepath.Join(d.Parent, fmt.Sprintf("%s%x", unfinished, secret[:16]))
}

func (d Drop) open() (*os.Root, error) {
	if info, err := os.Lstat(d.folder()); err != nil || !isOurs(info) {
		return nil, fault.DropNotFound.New("this terminal has no unfinished drop with that id and token; begin a new one")
	}
	_ = os.Chtimes(d.folder(), time.Now(), time.Now())
	root, err := os.OpenRoot(d.folder())
	return root, diskFault(err)
}

// checkPath also refuses control characters, which would be typed as keys.
func checkPath(path string) error {
	if !fs.ValidPath(path) || path == "." || len(path) > maxPath || strings.ContainsFunc(path, unicode.IsControl) {
		return fault.Validation.New("%.200q is not a name inside the drop; use a relative path of up to %d bytes, "+
			"without . or .. parts or control characters", path, maxPath)
	}
	return nil
}

// MakeFolder adds a folder, and those above it.
func (d Drop) MakeFolder(path string) error {
	if err := checkPath(path); err != nil {
		return err
	}
	root, err := d.open()
	if err != nil {
		return err
	}
	defer root.Close()
	return diskFault(root.MkdirAll(path, 0o755))
}

// Write stores content in a file from offset on, and returns the file's size.
// A slice may be sent again, but none may leave a gap.
func (d Drop) Write(path string, offset int64, content io.Reader) (size int64, err error) {
	file, err := d.create(path)
	if err != nil {
		return 0, err
	}
	defer func() { err = diskFault(errors.Join(err, file.Close())) }()
	if size, err = file.Seek(0, io.SeekEnd); err != nil {
		return 0, err
	}
	if offset > size {
		return 0, fault.UploadGap.New("%s has %d bytes so far; go on from that offset", path, size).With("size", size)
	}
	written, err := io.Copy(io.NewOffsetWriter(file, offset), io.LimitReader(content, maxFileSize-offset+1))
	if offset+written > maxFileSize {
		_ = os.Remove(filepath.Join(d.folder(), path))
		return 0, fault.TooLarge.New("%s is over the limit of %d bytes; split it", path, int64(maxFileSize)).With("limit", int64(maxFileSize))
	}
	return max(size, offset+written), err
}

func (d Drop) create(path string) (*os.File, error) {
	if err := checkPath(path); err != nil {
		return nil, err
	}
	root, err := d.open()
	if err != nil {
		return nil, err
	}
	defer root.Close()
	if err := root.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return nil, diskFault(err)
	}
	file, err := root.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o644)
	return file, diskFault(err)
}

// Commit finishes the drop and gives it to owner, if there is one. It returns
// the paths of its top-level files and folders.
func (d Drop) Commit(owner *syscall.Credential) ([]string, error) {
	return d.finish(func(root *os.Root) (string, error) {
		folder := filepath.Join(d.Parent, fmt.Sprintf("%s%d-%s", d.committed(), d.Terminal, d.ID))
		if err := os.Rename(d.folder(), folder); err != nil {
			return "", err
		}
		return folder, handOver(root, owner)
	})
}

// Send is Commit for files that belong elsewhere: copyOut takes them to a folder there.
func (d Drop) Send(copyOut func(fs.FS) (folder string, err error)) ([]string, error) {
	paths, err := d.finish(func(root *os.Root) (string, error) { return copyOut(root.FS()) })
	if err == nil {
		d.Discard()
	}
	return paths, err
}

func (d Drop) finish(place func(*os.Root) (folder string, err error)) ([]string, error) {
	root, err := d.open()
	if err != nil {
		return nil, err
	}
	defer root.Close()
	entries, err := fs.ReadDir(root.FS(), ".")
	if err != nil {
		return nil, diskFault(err)
	}
	if len(entries) == 0 {
		return nil, fault.Validation.New("the drop is empty; upload a file to it first")
	}
	folder, err := place(root)
	paths := make([]string, len(entries))
	for i, entry := range entries {
		paths[i] = filepath.Join(folder, entry.Name())
	}
	return paths, diskFault(err)
}

// handOver changes the top folder last: until then, the owner cannot get in and
// put something else in a file's place.
func handOver(root *os.Root, owner *syscall.Credential) error {
	if owner == nil {
		return nil
	}
	give := func(path string) error { return root.Lchown(path, int(owner.Uid), int(owner.Gid)) }
	err := fs.WalkDir(root.FS(), ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || path == "." {
			return err
		}
		return give(path)
	})
	if err != nil {
		return err
	}
	return give(".")
}

// Discard removes an unfinished drop.
func (d Drop) Discard() { _ = os.RemoveAll(d.folder()) }

func diskFault(err error) error {
	_, known := errors.AsType[*fault.Fault](err)
	switch {
	case err == nil, known:
		return err
	case errors.Is(err, syscall.EISDIR), errors.Is(err, syscall.ENOTDIR), errors.Is(err, fs.ErrExist), errors.Is(err, syscall.ENAMETOOLONG):
		return fault.Validation.New("the name cannot be used (%w); choose another", err)
	default:
		return fault.Storage.New("the files could not be stored (%w); make room, or start the server with another TMPDIR", err)
	}
}
