// Package home names the files in troupe's state folder.
package home

import (
	"fmt"
	"os"
	"path/filepath"
)

// Dir is the absolute path of the state folder.
type Dir string

// Find returns $TROUPE_HOME, or else ~/.troupe. It creates nothing.
func Find() (Dir, error) {
	path := os.Getenv("TROUPE_HOME")
	if path == "" {
		user, err := os.UserHomeDir()
		if err != nil {
			return "", fmt.Errorf("%w; set TROUPE_HOME to a folder for troupe's state", err)
		}
		path = filepath.Join(user, ".troupe")
	}
	path, err := filepath.Abs(path)
	return Dir(path), err
}

// Create makes the folder, for its owner alone.
func (d Dir) Create() error {
	if err := os.MkdirAll(string(d), 0o700); err != nil {
		return fmt.Errorf("%w; set TROUPE_HOME to a folder that you can write", err)
	}
	return os.Chmod(string(d), 0o700)
}

// Path returns the path of something in the folder.
func (d Dir) Path(names ...string) string {
	return filepath.Join(append([]string{string(d)}, names...)...)
}

// Socket is the server's Unix socket.
func (d Dir) Socket() string { return d.Path("troupe.sock") }

// Lock is the file that the running server keeps locked, with its pid in it.
func (d Dir) Lock() string { return d.Path("troupe.lock") }

// Log is the server's log.
func (d Dir) Log() string { return d.Path("troupe.log") }
