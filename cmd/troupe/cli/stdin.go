package cli

import (
	"io"
	"os"
	"path/filepath"
	"syscall"
)

// pipeStdin offers standard input at a named pipe within parent. Typing it into the
// terminal would not do: the shell would run whatever the command left unread.
func pipeStdin(parent string) (path string, remove func(), err error) {
	dir, err := os.MkdirTemp(parent, "stdin-")
	if err != nil {
		return "", nil, err
	}
	path, remove = filepath.Join(dir, "pipe"), func() { _ = os.RemoveAll(dir) }
	if path, err = filepath.Abs(path); err == nil {
		err = syscall.Mkfifo(path, 0o600)
	}
	if err != nil {
		remove()
		return "", nil, err
	}
	go func() {
		// This waits until the shell opens the other end.
		if pipe, err := os.OpenFile(path, os.O_WRONLY, 0); err == nil {
			_, _ = io.Copy(pipe, os.Stdin)
			_ = pipe.Close()
		}
	}()
	return path, remove, nil
}
