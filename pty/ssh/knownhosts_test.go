package ssh

import (
	"crypto/ed25519"
	"crypto/rand"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"

	"github.com/troupe-project/troupe/internal/fault"
)

func newSigner(t *testing.T) ssh.Signer {
	_, key, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	signer, err := ssh.NewSignerFromKey(key)
	require.NoError(t, err)
	return signer
}

func hostsWith(t *testing.T, text string, key ssh.PublicKey) knownHosts {
	path := filepath.Join(t.TempDir(), "known_hosts")
	text = strings.ReplaceAll(text, "KEY", strings.TrimSpace(string(ssh.MarshalAuthorizedKey(key))))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return knownHosts(path)
}

func TestEachFormOfLinePinsItsHost(t *testing.T) {
	key, other := newSigner(t).PublicKey(), newSigner(t).PublicKey()
	for text, address := range map[string]string{
		"":                                     "DB.test:22",
		"other.test KEY":                       "db.test:22",
		"# note\r\ndb.test KEY\r\n":            "DB.Test:22",
		"a.test,[db.test]:2222 KEY comment\n":  "db.test:2222",
		"*.test KEY\n":                         "db.test:22",
		"::1 KEY\n":                            "[::1]:22",
		knownhosts.HashHostname("db") + " KEY": "db:22",
	} {
		hosts := hostsWith(t, text, key)
		if text == "" || strings.HasPrefix(text, "other") {
			require.NoError(t, hosts.trust(address, key), "first use")
		}
		assert.True(t, fault.SSHHostKeyChanged.Is(hosts.trust(strings.ToLower(address), other)), text)
		assert.True(t, fault.SSHHostKeyChanged.Is(hosts.trust(address, other)), text)
		assert.NoError(t, hosts.trust(address, key), text)
	}
	assert.True(t, fault.SSHHostKeyChanged.Is(hostsWith(t, "@revoked * KEY\n", key).trust("db.test:22", key)))
}

func TestAnAuthorityVouchesForItsHosts(t *testing.T) {
	authority := newSigner(t)
	certificate := &ssh.Certificate{
		Key: newSigner(t).PublicKey(), CertType: ssh.HostCert, ValidPrincipals: []string{"db.test"}, ValidBefore: ssh.CertTimeInfinity,
	}
	require.NoError(t, certificate.SignCert(rand.Reader, authority))
	hosts := hostsWith(t, "@cert-authority *.test KEY\n", authority.PublicKey())
	assert.Equal(t, certificate.Type(), hosts.algorithms("db.test:22")[0])
	assert.Equal(t, plainKeys, hosts.algorithms("elsewhere:22"))
	assert.NoError(t, hosts.trust("db.test:22", certificate))
	assert.True(t, fault.SSHHostKeyChanged.Is(hosts.trust("web.test:22", certificate)))
}
