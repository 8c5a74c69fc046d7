package xvnc

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

const (
	anyHost    = 0xffff
	cookieSize = 16
)

func authorityIn(dir string) string { return filepath.Join(dir, "Xauthority") }

func authorityEntry(cookie []byte) []byte {
	entry := binary.BigEndian.AppendUint16(nil, anyHost)
	for _, field := range []string{"", "", "MIT-MAGIC-COOKIE-1", string(cookie)} { // address, display, scheme, secret
		entry = append(binary.BigEndian.AppendUint16(entry, uint16(len(field))), field...)
	}
	return entry
}

// GuestAuthority is an Xauthority file that opens one display and no other, for
// another user. It follows from the cookie in dir, so it too outlives the server.
func GuestAuthority(dir string, number int) ([]byte, error) {
	own, err := os.ReadFile(authorityIn(dir))
	return guestEntry(own, number), err
}

func guestEntry(own []byte, number int) []byte {
	mac := hmac.New(sha256.New, own)
	mac.Write([]byte(Name(number)))
	return authorityEntry(mac.Sum(nil)[:cookieSize])
}

// writeAdmitted lists the cookies that the seat's server takes.
func (s *Seat) writeAdmitted() error {
	own, err := os.ReadFile(s.authority())
	if err != nil {
		return err
	}
	return os.WriteFile(s.private(".auth"), append(own, guestEntry(own, s.number)...), 0o600)
}

// writeCookie makes an Xauthority file for every display, unless there is one:
// shells that outlive the server go on using it.
func writeCookie(path string) error {
	if info, err := os.Stat(path); err == nil {
		if info.Size() == 0 {
			return fmt.Errorf("%s is empty; delete it", path)
		}
		return nil
	}
	cookie := make([]byte, cookieSize)
	_, _ = rand.Read(cookie)

	// An X server with an empty file admits every local user, so the file appears whole or not at all.
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), "draft")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.Write(authorityEntry(cookie))
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	if err := os.Link(draft.Name(), path); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}
