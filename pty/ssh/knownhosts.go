package ssh

import (
	"crypto/ed25519"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"sync"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"

	"github.com/troupe-project/troupe/internal/fault"
)

// knownHosts is the path of a file in OpenSSH's format.
type knownHosts string

// firstUse keeps two first connections to a host from trusting two keys.
var firstUse sync.Mutex

// trust accepts the key that a host has always shown, and remembers a new host's.
func (k knownHosts) trust(address string, key ssh.PublicKey) error {
	firstUse.Lock()
	defer firstUse.Unlock()
	file, err := os.OpenFile(string(k), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err == nil {
		defer file.Close()
		err = k.check(address, key)
	}
	if mismatch, ok := errors.AsType[*knownhosts.KeyError](err); ok {
		if len(mismatch.Want) > 0 {
			return fault.SSHHostKeyChanged.New("%s shows the key %s, which is not the one it showed before; if it was changed on purpose, delete line %d of %s",
				address, ssh.FingerprintSHA256(key), mismatch.Want[0].Line, k)
		}
		// An editor may have left the last line unfinished.
		if text, _ := os.ReadFile(string(k)); len(text) > 0 && text[len(text)-1] != '\n' {
			_, _ = fmt.Fprintln(file)
		}
		_, err = fmt.Fprintln(file, knownhosts.Line([]string{address}, key))
	}
	if err != nil {
		return fault.Storage.New("the key of %s could not be checked against %s: %w", address, k, err)
	}
	return nil
}

func (k knownHosts) check(address string, key ssh.PublicKey) error {
	callback, err := knownhosts.New(string(k))
	if err != nil {
		return err
	}
	return callback(address, &net.TCPAddr{}, key)
}

// algorithms puts the kinds of a host's known keys first, so that a host that
// has gained another kind is not taken for a changed one.
func (k knownHosts) algorithms(address string) (kinds []string) {
	nobodys, _ := ssh.NewPublicKey(make(ed25519.PublicKey, ed25519.PublicKeySize))
	if mismatch, ok := errors.AsType[*knownhosts.KeyError](k.check(address, nobodys)); ok {
		for _, known := range mismatch.Want {
			if known.Key.Type() == ssh.KeyAlgoRSA {
				kinds = append(kinds, ssh.KeyAlgoRSASHA512, ssh.KeyAlgoRSASHA256)
			}
			kinds = append(kinds, known.Key.Type())
		}
	}
	return slices.Concat(kinds, []string{
		ssh.KeyAlgoED25519, ssh.KeyAlgoECDSA256, ssh.KeyAlgoECDSA384, ssh.KeyAlgoECDSA521, ssh.KeyAlgoRSASHA512, ssh.KeyAlgoRSASHA256,
	})
}
