package test

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/pbkdf2"
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/troupe-project/troupe/test/harness"
)

// keyringCookie encrypts a value as Chrome does with a key from the keyring.
func keyringCookie(password, host, value string) []byte {
	key, _ := pbkdf2.Key(sha1.New, password, []byte("saltysalt"), 1, 16)
	block, _ := aes.NewCipher(key)
	hash := sha256.Sum256([]byte(host))
	padding := 16 - len(value)%16
	data := append(append(hash[:], value...), bytes.Repeat([]byte{byte(padding)}, padding)...)
	cipher.NewCBCEncrypter(block, bytes.Repeat([]byte(" "), 16)).CryptBlocks(data, data)
	return append([]byte("v11"), data...)
}

func TestLoginsAreImportedFromAProfileThatChromiumMade(t *testing.T) {
	t.Parallel()
	server, later := harness.Shared(t), time.Now().Add(time.Hour).Unix()
	cookie := func(domain, name, value string) JSON {
		return JSON{"domain": domain, "path": "/", "name": name, "value": value, "expires": later, "secure": true, "httpOnly": true}
	}
	embedded, long := cookie(".shop.test", "embedded", "secret"), strings.Repeat("secret", 680)
	embedded["partitionKey"], embedded["sameSite"] = "https://other.test", "None"
	source := server.Browser(t)
	profile := fmt.Sprint("import-", source.ID)
	source.Post("/cookies", JSON{"profile": profile, "cookies": []JSON{
		cookie(".shop.test", "session", "secret-1"), cookie("www.shop.test", "__Host-id", long), cookie(".shop.test", "theme", "secret-2"), embedded,
		cookie(".shop.test", "old", "secret"), cookie(".shop.test", "locked", "x"), cookie(".shop.test", "garbled", "x"), cookie(".shop.test", "odd", "x"),
		cookie(".github.com", "user_session", "secret-3"), cookie(".myshop.test", "other", "secret-4"),
	}}).OK()
	source.Get("/stop").OK()

	settings, tools := t.TempDir(), t.TempDir()
	require.NoError(t, os.Symlink(filepath.Join(server.Home, "profiles", profile, "chromium"), filepath.Join(settings, "google-chrome")))
	database := filepath.Join(settings, "google-chrome", "Default", "Cookies")
	edits, err := exec.Command("sqlite3", database, fmt.Sprintf(`UPDATE cookies SET expires_utc = 13e15 WHERE name = 'old';
		UPDATE cookies SET name = '__Host-odd' WHERE name = 'odd';
		UPDATE cookies SET encrypted_value = x'%x' WHERE name = 'locked'; UPDATE cookies SET encrypted_value = x'%x' WHERE name = 'garbled';`,
		keyringCookie("ring", ".shop.test", "secret-5"), keyringCookie("another", ".shop.test", "x"))).CombinedOutput()
	require.NoError(t, err, "%s", edits)
	before, _ := os.ReadFile(database)
	keyring := func(script string) {
		for _, program := range []string{"secret-tool", "kwallet-query"} {
			require.NoError(t, os.WriteFile(filepath.Join(tools, program), []byte("#!/bin/sh\n"+script), 0o700))
		}
	}

	target := server.Browser(t)
	target.Post("/cookies", JSON{"isolation": "context", "cookies": []JSON{cookie(".github.com", "user_session", "mine"), cookie(".shop.test", "theme", "dark")}}).OK()
	c, _ := remoteCLI(t, target)
	run := func(args ...string) harness.Outcome {
		outcome := c.With("XDG_CONFIG_HOME="+settings, "PATH="+tools).Browser(append([]string{"import", "--browser-id", strconv.Itoa(target.ID)}, args...)...)
		require.NotRegexp(t, "secret-\\d|secretsecret", outcome.Stdout+outcome.Stderr)
		return outcome
	}
	held := func(name string) string {
		return target.Get("/cookies").Get(`cookies.#(name=="` + name + `").value`).Str
	}

	keyring("exit 1")
	require.Contains(t, run("--dry-run").OK(), "github.com: 1 cookies\nmyshop.test: 1 cookies\nshop.test: 8 cookies\n")
	run("--profile", "Work").Fails(1, `no profile "Work"`, "Default")
	run().Fails(2, "--yes")
	run("--yes").Fails(1, "nothing was imported")
	require.Empty(t, held("session"))

	keyring(`[ "$*" = "lookup application chrome" ] && printf ring`)
	report := run("--yes", "--domain", "shop.test", "--domain=GitHub.com").OK()
	for _, line := range []string{
		"github.com: already signed in in the target (cookie user_session)", "shop.test: imported 4 of 8 cookies, replaced 1",
		`"old" on .shop.test: expired`, `"embedded" on .shop.test: partitioned`, `"garbled" on .shop.test: undecryptable`, `"__Host-odd" on .shop.test: rejected`,
	} {
		require.Contains(t, report, line)
	}
	require.Equal(t, []string{"secret-1", long, "secret-5", "mine", ""}, []string{held("session"), held("__Host-id"), held("locked"), held("user_session"), held("other")})
	require.Contains(t, run("--yes", "--domain", "shop.test").OK(), "already signed in in the target (cookie session)")
	run("--yes", "--replace", "--domain", "github.com").OK()
	require.Equal(t, "secret-3", held("user_session"))
	after, _ := os.ReadFile(database)
	require.Equal(t, before, after)
}
