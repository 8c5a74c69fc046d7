package test

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"net/url"
	"os"
	"os/user"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe-project/troupe/test/harness"
)

func droppedPaths(t *testing.T, reply harness.Reply) (paths []string) {
	for _, path := range reply.OK().Get("paths").Array() {
		paths = append(paths, path.Str)
	}
	require.NotEmpty(t, paths)
	return paths
}

func TestDroppedPathsWorkAtThePrompt(t *testing.T) {
	for _, shell := range []string{"bash", "zsh", "fish", "sh"} {
		terminal, _ := screenTerminal(t, shell)
		terminal.Post("/write", harness.JSON{"input": "grep -rh . ", "enter": false}).OK()
		paths := droppedPaths(t, terminal.Post("/drop", harness.JSON{"ctx": "drop", "items": []harness.JSON{
			{"name": `a 'b' $(c) \' !é.txt`, "b64": []byte("first file\n")},
			{"name": "folder", "dir": true, "items": []harness.JSON{{"name": "empty", "dir": true}, {"name": "in", "b64": []byte("second file\n")}}},
		}}))
		require.Len(t, paths, 2)
		assert.DirExists(t, filepath.Join(paths[1], "empty"))
		terminal.Post("/press", harness.JSON{"key": "enter"}).OK()
		awaitOnScreen(terminal, "first file\nsecond file")
	}
}

func TestBadDropsAreRefused(t *testing.T) {
	terminal, _ := screenTerminal(t, "sh")
	file := harness.JSON{"name": "twice", "b64": ""}
	terminal.Post("/drop", harness.JSON{"items": []harness.JSON{{"name": "../escaped"}}}).Invalid("../escaped")
	terminal.Post("/drop", harness.JSON{"items": []harness.JSON{{"name": "a", "dir": true, "items": []harness.JSON{{"name": ".."}}}}}).Invalid("..")
	terminal.Post("/drop", harness.JSON{"items": []harness.JSON{file, file}}).Invalid("twice")
	terminal.Post("/upload?drop=none&token=none&path=a", "x").Fails(404, "DROP_NOT_FOUND")
	harness.Shared(t).Terminal(t).Post("/drop-begin", nil).Fails(404, "TERMINAL_NOT_FOUND")
}

func TestUploadInSlices(t *testing.T) {
	terminal, _ := screenTerminal(t, "sh")
	content := make([]byte, 20<<20)
	rand.Read(content)
	begun := terminal.Post("/drop-begin", nil).OK()
	drop := url.Values{"drop": {begun.Get("drop").Str}, "token": {begun.Get("token").Str}}.Encode()
	upload := func(from, to int) harness.Reply {
		return terminal.Post(fmt.Sprintf("/upload?%s&path=data/big.bin&offset=%d", drop, from), bytes.NewReader(content[from:to]))
	}
	terminal.Post("/drop-commit?"+drop, nil).Invalid("empty")
	assert.EqualValues(t, 1000, upload(0, 1000).OK().Get("size").Int())
	assert.EqualValues(t, 1000, upload(2000, 3000).Fails(409, "UPLOAD_GAP").Get("details.size").Int())
	upload(1000, len(content)).OK()

	paths := droppedPaths(t, terminal.Post("/drop-commit?"+drop, nil))
	stored, _ := os.ReadFile(filepath.Join(paths[0], "big.bin"))
	assert.True(t, bytes.Equal(content, stored))
	awaitOnScreen(terminal, paths[0])

	terminal.Post("/create", harness.JSON{"shell": "sh", "reset": true}).OK()
	assert.DirExists(t, paths[0])
	terminal.Delete(fmt.Sprint("/", terminal.ID)).OK()
	assert.NoDirExists(t, filepath.Dir(paths[0]))
}

func TestDroppedFilesBelongToTheSessionsUser(t *testing.T) {
	terminal := harness.Shared(t).Terminal(t)
	owner, err := user.Current()
	require.NoError(t, err)
	if os.Geteuid() == 0 {
		owner.Username = "nobody"
	}
	terminal.Post("/create", harness.JSON{"shell": "sh", "user": owner.Username, "cwd": "/"}).OK()
	terminal.Post("/write", harness.JSON{"input": "rm -r ", "enter": false}).OK()
	paths := droppedPaths(t, terminal.Post("/drop", harness.JSON{"items": []harness.JSON{{"name": "folder", "items": []harness.JSON{{"name": "file"}}}}}))
	typeLine(terminal, "; echo status $?")
	assert.Equal(t, "status 0", awaitOnScreen(terminal, `status \d`).Get("match.text").Str)
	assert.NoDirExists(t, paths[0])
}

func TestDropOverSSH(t *testing.T) {
	far, terminal := startSSHD(t), harness.Shared(t).Terminal(t)
	terminal.Post("/create", far.login()).OK()
	viewer := joinTTY(t, terminal, "", 120, 30)
	terminal.Post("/write", harness.JSON{"input": "stty size; grep -rh . ", "enter": false}).OK()
	paths := droppedPaths(t, terminal.Post("/drop", harness.JSON{"items": []harness.JSON{
		{"name": "a folder", "items": []harness.JSON{{"name": "é", "b64": []byte("sent afar\n")}}},
	}}))
	viewer.send("0\r")
	viewer.sees("30 120\nsent afar")
	terminal.Delete(fmt.Sprint("/", terminal.ID)).OK()
	harness.Eventually(t, "the files go", func() bool { _, err := os.Stat(paths[0]); return err != nil })
}
