package chromeimport

import (
	"bytes"
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/pbkdf2"
	"crypto/sha1"
	"crypto/sha256"
	"os/exec"
	"runtime"
	"strings"
	"unicode/utf8"

	"github.com/troupe-project/troupe/internal/child"
	"github.com/troupe-project/troupe/internal/fault"
)

// Decrypt fills in the values of the sites' cookies. It asks the keyring only
// if one of them needs that, and fails if the keyring refuses.
func (p Profile) Decrypt(ctx context.Context, sites []*Site) error {
	keys := map[string]cipher.Block{}
	for _, site := range sites {
		readable := site.stored[:0]
		for _, cookie := range site.stored {
			if len(cookie.encrypted) > 0 {
				version := string(cookie.encrypted[:min(3, len(cookie.encrypted))])
				if _, known := keys[version]; !known {
					key, err := p.brand.key(ctx, runtime.GOOS, version)
					if err != nil {
						return err
					}
					keys[version] = key
				}
				if !cookie.decrypt(keys[version]) {
					site.skip(cookie.Cookie, "undecryptable")
					continue
				}
			}
			readable = append(readable, cookie)
		}
		site.stored = readable
	}
	return nil
}

// key derives the key for values that begin with version. It is nil for an unknown one.
func (b brand) key(ctx context.Context, system, version string) (_ cipher.Block, err error) {
	// Without a keyring, Chrome on Linux uses this fixed password.
	password, rounds := "peanuts", 1
	switch {
	case system == "darwin" && version == "v10":
		rounds = 1003
		password, err = b.askKeyring(ctx, "choose Allow in the Keychain's dialog",
			[]string{"security", "find-generic-password", "-w", "-s", b.name + " Safe Storage"})
	case version == "v11":
		password, err = b.askKeyring(ctx, "unlock the keyring, and install secret-tool (libsecret-tools) or kwallet-query",
			[]string{"secret-tool", "lookup", "application", strings.ToLower(b.name)},
			[]string{"kwallet-query", "-r", b.name + " Safe Storage", "-f", b.name + " Keys", "kdewallet"})
	case version != "v10":
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	key, err := pbkdf2.Key(sha1.New, password, []byte("saltysalt"), rounds, aes.BlockSize)
	if err != nil {
		return nil, err
	}
	return aes.NewCipher(key)
}

func (b brand) askKeyring(ctx context.Context, advice string, commands ...[]string) (string, error) {
	for _, command := range commands {
		if password, err := child.Output(ctx, exec.Command(command[0], command[1:]...)); err == nil && len(password) > 0 {
			return strings.TrimSuffix(string(password), "\n"), nil
		}
	}
	return "", fault.Failed.New("the %q key could not be read, so nothing was imported; %s, then try again", b.name+" Safe Storage", advice)
}

// decrypt sets the value, and reports whether the key was the right one.
func (c *storedCookie) decrypt(key cipher.Block) bool {
	size := len(c.encrypted) - len("v10")
	if key == nil || size <= 0 || size%aes.BlockSize != 0 {
		return false
	}
	plain := make([]byte, size)
	cipher.NewCBCDecrypter(key, bytes.Repeat([]byte(" "), aes.BlockSize)).CryptBlocks(plain, c.encrypted[len("v10"):])
	padding := plain[size-1]
	plain, ok := bytes.CutSuffix(plain, bytes.Repeat([]byte{padding}, int(padding)))
	if hash := sha256.Sum256([]byte(c.Domain)); ok && c.hashed {
		plain, ok = bytes.CutPrefix(plain, hash[:])
	}
	c.Value = string(plain)
	return ok && padding > 0 && utf8.Valid(plain)
}
