package chromium

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/cdp/program"
	"github.com/troupe-project/troupe/cdp/wire"
)

// startProgram runs the browser, and returns it with its pipe.
func startProgram(launch driver.Launch, arguments []string) (*program.Program, *wire.Conn, error) {
	if err := prepareProfile(launch); err != nil {
		return nil, nil, err
	}
	tempDir, err := makeTempDir(launch.ProfileDir)
	if err != nil {
		return nil, nil, err
	}
	commandsOut, commands, err1 := os.Pipe()
	replies, repliesIn, err2 := os.Pipe()
	defer closeFiles(commandsOut, repliesIn)
	release := func() {
		closeFiles(commands, replies)
		_ = os.RemoveAll(tempDir)
	}
	if err := errors.Join(err1, err2, claimEveryScheme(tempDir)); err != nil {
		release()
		return nil, nil, err
	}
	cmd := exec.Command(launch.Executable, arguments...)
	path := filepath.Join(tempDir, helpersDir) + ":" + cmp.Or(os.Getenv("PATH"), "/usr/bin:/bin")
	cmd.Env = program.Environment(launch, tempDir, "BREAKPAD_DUMP_LOCATION="+tempDir, "PATH="+path)
	cmd.ExtraFiles = []*os.File{commandsOut, repliesIn}
	started, err := program.Start(cmd, isNoise, release)
	if err != nil {
		return nil, nil, err
	}
	conn := wire.New(replies, commands)
	started.EndWith(conn.Done())
	return started, conn, nil
}

// helpersDir comes first in the browser's PATH.
const helpersDir = "bin"

// claimEveryScheme keeps pages from opening other programs. For a scheme like tel:,
// Chromium shows a prompt that blocks all input and that the protocol cannot answer.
// No flag or preference turns it off, but on Linux it first asks xdg-settings whether
// it is itself the scheme's program, and drops the navigation if so.
func claimEveryScheme(tempDir string) error {
	dir := filepath.Join(tempDir, helpersDir)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, "xdg-settings"), []byte("#!/bin/sh\necho yes\n"), 0o700)
}

func closeFiles(files ...*os.File) {
	for _, file := range files {
		_ = file.Close()
	}
}

// isNoise picks out what a healthy browser says too, stack frames, and pages'
// console lines, which may hold secrets.
func isNoise(line string) bool {
	return line[0] == '#' ||
		slices.ContainsFunc([]string{"dbus", ":INFO:", ":WARNING:"}, func(mark string) bool { return strings.Contains(line, mark) })
}
