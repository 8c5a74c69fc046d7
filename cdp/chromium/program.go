package chromium

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/cdp/wire"
	"github.com/troupe-project/troupe/internal/child"
)

const (
	// exitGrace is how long a browser may outlive its pipe.
	exitGrace = 10 * time.Second
	// helperGrace is how long helpers may outlive the browser.
	helperGrace = 2 * time.Second
	// keptLines is how much of the browser's standard error a failure quotes.
	keptLines = 5
)

// program is the browser as the operating system sees it.
type program struct {
	child *child.Process
	conn  *wire.Conn
	// gone is closed once nothing is left of it, and err is set.
	gone chan struct{}
	err  error
}

func startProgram(launch driver.Launch, arguments []string) (*program, error) {
	if err := prepareProfile(launch); err != nil {
		return nil, err
	}
	tempDir, err := makeTempDir(launch.ProfileDir)
	if err != nil {
		return nil, err
	}
	commandsOut, commands, err1 := os.Pipe()
	replies, repliesIn, err2 := os.Pipe()
	stderr, stderrIn, err3 := os.Pipe()
	defer closeFiles(commandsOut, repliesIn, stderrIn)
	release := func() {
		closeFiles(commands, replies, stderr)
		_ = os.RemoveAll(tempDir)
	}

	cmd := exec.Command(launch.Executable, arguments...)
	cmd.Env = environment(launch, tempDir)
	cmd.Stderr = stderrIn
	cmd.ExtraFiles = []*os.File{commandsOut, repliesIn}
	p := &program{gone: make(chan struct{})}
	if err = errors.Join(err1, err2, err3); err == nil {
		p.child, err = child.Start(cmd)
	}
	if err != nil {
		release()
		return nil, err
	}
	p.conn = wire.New(replies, commands)
	go func() {
		defer close(p.gone)
		p.err = p.outlive(stderr)
		release()
		<-p.conn.Done()
	}()
	return p, nil
}

func environment(launch driver.Launch, tempDir string) []string {
	env := append(child.Environ(), "TMPDIR="+tempDir, "BREAKPAD_DUMP_LOCATION="+tempDir)
	if zone := launch.Settings.Identity.TimezoneID; zone != "" {
		env = append(env, "TZ="+zone)
	}
	return append(env, launch.Env...)
}

func closeFiles(files ...*os.File) {
	for _, file := range files {
		_ = file.Close()
	}
}

// outlive returns once the browser and its helpers have exited, with what went wrong.
func (p *program) outlive(stderr *os.File) error {
	words := make(chan string)
	go func() { words <- lastLines(stderr) }()
	select {
	case <-p.child.Done():
	case <-p.conn.Done():
		select {
		case <-p.child.Done():
		case <-time.After(exitGrace):
		}
	}
	p.kill()
	code := p.child.ExitCode()
	// Every helper holds standard error, so its end shows that they have gone.
	_ = stderr.SetReadDeadline(time.Now().Add(helperGrace))
	if last := <-words; code != 0 {
		return errors.New(strings.TrimSuffix(fmt.Sprintf("the browser exited with code %d: %s", code, last), ": "))
	}
	return nil
}

func (p *program) kill() { p.child.SignalGroup(syscall.SIGKILL) }

// lastLines reads to the end, and returns the last lines that may explain a failure.
func lastLines(stderr *os.File) string {
	var lines []string
	reader := bufio.NewReaderSize(stderr, 1024)
	for continued := false; ; {
		raw, more, err := reader.ReadLine()
		if err != nil {
			return strings.Join(lines, "; ")
		}
		if line := strings.TrimSpace(string(raw)); !continued && !isNoise(line) {
			lines = append(lines[max(0, len(lines)+1-keptLines):], line)
		}
		continued = more
	}
}

// isNoise picks out what a healthy browser says too, stack frames, and pages'
// console lines, which may hold secrets.
func isNoise(line string) bool {
	return line == "" || line[0] == '#' ||
		slices.ContainsFunc([]string{"dbus", ":INFO:", ":WARNING:"}, func(mark string) bool { return strings.Contains(line, mark) })
}
