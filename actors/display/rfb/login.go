package rfb

import (
	"crypto/des"
	"errors"
	"io"
	"math/bits"
)

// TigerVNC withholds input and the clipboard from a client that gives its
// view-only password. Neither password is a secret: the socket is private.
const (
	controlPassword = "control\x00"
	watchPassword   = "watch\x00\x00\x00"
	// fileKey is the fixed key with which every VNC server obscures its password file.
	fileKey = "\x17\x52\x6b\x06\x23\x4e\x58\x07"

	noSecurity, passwordSecurity = "\x01", "\x02"
	accepted                     = "\x00\x00\x00\x00"
	challengeSize                = 16
)

// PasswordFile is what the server needs for Watch to work.
func PasswordFile() []byte { return encrypt(fileKey, []byte(controlPassword+watchPassword)) }

// encrypt is VNC's DES, which reads each byte of its key backwards.
func encrypt(key string, blocks []byte) []byte {
	reversed := []byte(key)
	for i, b := range reversed {
		reversed[i] = bits.Reverse8(b)
	}
	cipher, _ := des.NewCipher(reversed) // It fails only for a key of another size.
	for at := 0; at < len(blocks); at += des.BlockSize {
		cipher.Encrypt(blocks[at:], blocks[at:])
	}
	return blocks
}

// Watch logs in with the right to watch alone. The server is then silent until
// CopyReadonly has greeted the client in its place.
func Watch(server io.ReadWriter) (err error) {
	exchange := func(send string, size int) []byte {
		answer := make([]byte, size)
		if err == nil && send != "" {
			_, err = io.WriteString(server, send)
		}
		if err == nil {
			_, err = io.ReadFull(server, answer)
		}
		return answer
	}
	exchange("", len(version))
	kinds := exchange(version, 1)[0]
	exchange("", int(kinds))
	challenge := exchange(passwordSecurity, challengeSize)
	if verdict := exchange(string(encrypt(watchPassword, challenge)), len(accepted)); err == nil && string(verdict) != accepted {
		err = errors.New("it refused a watcher")
	}
	return err
}
