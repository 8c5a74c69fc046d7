package ssh

import (
	"crypto/ed25519"
	"errors"
	"io/fs"
	"net"
	"os"
	"strings"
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
	check, err := k.read()
	if err == nil {
		refusal := check(address, key)
		switch mismatch, _ := errors.AsType[*knownhosts.KeyError](refusal); {
		case refusal == nil:
		case mismatch == nil:
			return fault.SSHHostKeyChanged.New("%s shows the key %s, which %s does not allow (%v); mend the host's key, or that file",
				address, ssh.FingerprintSHA256(key), k, refusal)
		case len(mismatch.Want) > 0:
			return fault.SSHHostKeyChanged.New("%s shows the key %s, which is not the one it showed before; if it was changed on purpose, delete line %d of %s",
				address, ssh.FingerprintSHA256(key), mismatch.Want[0].Line, k)
		default:
			err = k.add(address, key)
		}
	}
	if err != nil {
		return fault.Storage.New("the key of %s could not be checked against %s: %w", address, k, err)
	}
	return nil
}

func (k knownHosts) add(address string, key ssh.PublicKey) error {
	line := knownhosts.Line([]string{strings.ToLower(address)}, key) + "\n"
	if lines := k.lines(); lines[len(lines)-1] != "" { // An editor may have left it unfinished.
		line = "\n" + line
	}
	file, err := os.OpenFile(string(k), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(line)
	return errors.Join(err, file.Close())
}

func (k knownHosts) lines() []string {
	text, _ := os.ReadFile(string(k))
	return strings.Split(string(text), "\n")
}

// read returns a check that takes a host's name in any case, as OpenSSH does.
func (k knownHosts) read() (check func(address string, key ssh.PublicKey) error, err error) {
	callback, err := knownhosts.New(string(k))
	if errors.Is(err, fs.ErrNotExist) {
		callback, err = knownhosts.New()
	}
	return func(address string, key ssh.PublicKey) error {
		return callback(strings.ToLower(address), &net.TCPAddr{}, key)
	}, err
}

// algorithms puts the kinds of a host's known keys first, so that a host that
// has gained another kind is not taken for a changed one. It asks for a
// certificate only where an authority can vouch for it.
func (k knownHosts) algorithms(address string) (kinds []string) {
	check, err := k.read()
	if err == nil {
		nobodys, _ := ssh.NewPublicKey(make(ed25519.PublicKey, ed25519.PublicKeySize))
		err = check(address, nobodys)
	}
	if mismatch, ok := errors.AsType[*knownhosts.KeyError](err); ok {
		lines := k.lines()
		for _, known := range mismatch.Want {
			switch {
			case known.Line <= len(lines) && strings.Contains(lines[known.Line-1], "@cert-authority"):
				kinds = append(kinds, certificates...)
			case known.Key.Type() == ssh.KeyAlgoRSA:
				kinds = append(kinds, ssh.KeyAlgoRSASHA512, ssh.KeyAlgoRSASHA256, ssh.KeyAlgoRSA)
			default:
				kinds = append(kinds, known.Key.Type())
			}
		}
	}
	return append(kinds, plainKeys...)
}

var (
	plainKeys = []string{
		ssh.KeyAlgoED25519, ssh.KeyAlgoECDSA256, ssh.KeyAlgoECDSA384, ssh.KeyAlgoECDSA521, ssh.KeyAlgoRSASHA512, ssh.KeyAlgoRSASHA256,
	}
	certificates = []string{
		ssh.CertAlgoED25519v01, ssh.CertAlgoECDSA256v01, ssh.CertAlgoECDSA384v01, ssh.CertAlgoECDSA521v01,
		ssh.CertAlgoRSASHA512v01, ssh.CertAlgoRSASHA256v01,
	}
)
