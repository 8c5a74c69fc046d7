package install

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
)

const (
	maxUnpacked = 4 << 30
	maxEntries  = 200_000
	maxLink     = 4096
)

// unzip unpacks into dir, and can write nowhere else. Links are refused unless
// allowed: macOS builds need them, and an extension could read through one.
func unzip(ctx context.Context, archive *io.SectionReader, dir string, allowLinks bool) error {
	reader, err := zip.NewReader(archive, archive.Size())
	if err != nil {
		return err
	}
	if err := checkSize(reader.File); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, entry := range reader.File {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := extract(root, entry, allowLinks); err != nil {
			return fmt.Errorf("unpack %q: %w", entry.Name, err)
		}
	}
	return nil
}

// checkSize trusts the declared sizes, which the zip reader enforces.
func checkSize(entries []*zip.File) error {
	if len(entries) > maxEntries {
		return fmt.Errorf("the archive has over %d files", maxEntries)
	}
	room := uint64(maxUnpacked)
	for _, entry := range entries {
		if entry.UncompressedSize64 > room {
			return fmt.Errorf("the archive unpacks to over %d GiB", maxUnpacked>>30)
		}
		room -= entry.UncompressedSize64
	}
	return nil
}

func extract(root *os.Root, entry *zip.File, allowLinks bool) error {
	if entry.Mode().IsDir() {
		return root.MkdirAll(path.Clean(entry.Name), 0o755)
	}
	if err := root.MkdirAll(path.Dir(entry.Name), 0o755); err != nil {
		return err
	}
	content, err := entry.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	if entry.Mode()&fs.ModeSymlink != 0 {
		target, err := io.ReadAll(io.LimitReader(content, maxLink))
		if err != nil {
			return err
		}
		if !allowLinks || filepath.IsAbs(string(target)) || !filepath.IsLocal(path.Join(path.Dir(entry.Name), string(target))) {
			return errors.New("this link is not allowed")
		}
		return root.Symlink(string(target), entry.Name)
	}
	file, err := root.OpenFile(entry.Name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o644|entry.Mode()&0o111)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}

// rest is a file from offset to its end.
func rest(file *os.File, offset int64) (*io.SectionReader, error) {
	size, err := file.Seek(0, io.SeekEnd)
	return io.NewSectionReader(file, offset, max(size-offset, 0)), err
}
