package xvnc

import (
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

const anyHost = 0xffff

// writeCookie makes an Xauthority file for every display, unless there is one:
// shells that outlive the server go on using it.
func writeCookie(path string) error {
	if info, err := os.Stat(path); err == nil {
		if info.Size() == 0 {
			return fmt.Errorf("%s is empty; delete it", path)
		}
		return nil
	}
	cookie := make([]byte, 16)
	_, _ = rand.Read(cookie)
	entry := binary.BigEndian.AppendUint16(nil, anyHost)
	for _, field := range []string{"", "", "MIT-MAGIC-COOKIE-1", string(cookie)} { // address, display, scheme, secret
		entry = append(binary.BigEndian.AppendUint16(entry, uint16(len(field))), field...)
	}

	// An X server with an empty file admits every local user, so the file appears whole or not at all.
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), "draft")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.Write(entry)
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	if err := os.Link(draft.Name(), path); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}
