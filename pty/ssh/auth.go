package ssh

import (
	"encoding/base64"
	"errors"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"

	"github.com/troupe-project/troupe/internal/bom"
	"github.com/troupe-project/troupe/internal/fault"
)

// authMethods returns the caller's credentials or, without any, those of the
// server's user. Release may be called more than once.
func (l Login) authMethods() (methods []ssh.AuthMethod, release func(), err error) {
	if l.Key == "" && l.Password == "" {
		keys, release := ownKeys()
		return []ssh.AuthMethod{ssh.PublicKeysCallback(keys)}, release, nil
	}
	wasPassphrase := false
	if l.Key != "" {
		var signer ssh.Signer
		if signer, wasPassphrase, err = parseKey(l.Key, l.Password); err != nil {
			return nil, nil, err
		}
		methods = append(methods, ssh.PublicKeys(signer))
	}
	if l.Password != "" && !wasPassphrase {
		methods = append(methods, ssh.Password(l.Password), ssh.KeyboardInteractive(
			func(_, _ string, questions []string, _ []bool) ([]string, error) {
				return slices.Repeat([]string{l.Password}, len(questions)), nil
			}))
	}
	return methods, func() {}, nil
}

func parseKey(key, passphrase string) (signer ssh.Signer, usedPassphrase bool, err error) {
	pem := []byte(key)
	if !strings.Contains(key, "-----BEGIN") {
		// A plus that was not escaped in a query arrives as a space.
		pem, _ = base64.StdEncoding.DecodeString(strings.ReplaceAll(strings.TrimSpace(key), " ", "+"))
	}
	pem = bom.Decode(pem)
	signer, err = ssh.ParsePrivateKey(pem)
	if _, locked := errors.AsType[*ssh.PassphraseMissingError](err); locked {
		if signer, err = ssh.ParsePrivateKeyWithPassphrase(pem, []byte(passphrase)); err != nil {
			return nil, true, fault.Invalid("ssh_key", "is encrypted; give its passphrase as ssh_password")
		}
		return signer, true, nil
	}
	if err != nil {
		return nil, false, fault.Invalid("ssh_key", "must be the content of a private key file, in base64; not its path, nor the public key")
	}
	return signer, false, nil
}

// ownKeys offers the keys of the agent, and then the usual files that need no passphrase.
func ownKeys() (keys func() ([]ssh.Signer, error), release func()) {
	conn, agentErr := net.Dial("unix", os.Getenv("SSH_AUTH_SOCK"))
	keys = func() (signers []ssh.Signer, _ error) {
		if agentErr == nil {
			signers, _ = agent.NewClient(conn).Signers()
		}
		home, _ := os.UserHomeDir()
		for _, name := range []string{"id_ed25519", "id_ecdsa", "id_rsa"} {
			pem, _ := os.ReadFile(filepath.Join(home, ".ssh", name))
			if signer, err := ssh.ParsePrivateKey(pem); err == nil {
				signers = append(signers, signer)
			}
		}
		return signers, nil
	}
	return keys, func() {
		if agentErr == nil {
			conn.Close()
		}
	}
}
