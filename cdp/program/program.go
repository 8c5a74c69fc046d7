// Package program is a browser as the operating system sees it, whatever its engine.
package program

import (
	"bufio"
	"context"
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
	"github.com/troupe-project/troupe/internal/fault"
)

const (
	// exitGrace is how long a browser may outlive its connection.
	exitGrace = 10 * time.Second
	// helperGrace is how long helpers may outlive the browser.
	helperGrace = 2 * time.Second
	// keptLines is how much of the browser's standard error a failure quotes.
	keptLines = 5
)

// Program is a browser and its helper processes.
type Program struct {
	Pid   int
	child *child.Process
	// gone is closed once nothing is left of it, and err is set.
	gone chan struct{}
	err  error
}

// Environment is that of a browser, with more entries for its engine.
func Environment(launch driver.Launch, tempDir string, more ...string) []string {
	env := append(child.Environ(), "TMPDIR="+tempDir)
	if zone := launch.Settings.Identity.TimezoneID; zone != "" {
		env = append(env, "TZ="+zone)
	}
	return slices.Concat(env, more, launch.Env)
}

// Start runs a browser. isNoise sees each line of its standard error, and picks
// those that explain no failure. release is called once it has gone, or has not started.
func Start(cmd *exec.Cmd, isNoise func(line string) bool, release func()) (*Program, error) {
	p := &Program{gone: make(chan struct{})}
	stderr, stderrIn, err := os.Pipe()
	if err == nil {
		defer stderrIn.Close()
		cmd.Stderr = stderrIn
		p.child, err = child.StartYielding(cmd)
	}
	if err != nil {
		stderr.Close()
		release()
		return nil, err
	}
	p.Pid = p.child.Pid
	go func() {
		defer close(p.gone)
		defer release()
		defer stderr.Close()
		p.err = p.outlive(stderr, isNoise)
	}()
	return p, nil
}

// outlive returns once the browser and its helpers have exited, with what went wrong.
func (p *Program) outlive(stderr *os.File, isNoise func(string) bool) error {
	words := make(chan string)
	go func() { words <- lastLines(stderr, isNoise) }()
	code := p.child.ExitCode()
	p.Kill()
	// Every helper holds standard error, so its end shows that they have gone.
	_ = stderr.SetReadDeadline(time.Now().Add(helperGrace))
	if last := <-words; code != 0 {
		return errors.New(strings.TrimSuffix(fmt.Sprintf("the browser exited with code %d: %s", code, last), ": "))
	}
	return nil
}

// lastLines reads to the end, and returns the last lines that may explain a failure.
func lastLines(stderr *os.File, isNoise func(string) bool) string {
	var lines []string
	reader := bufio.NewReaderSize(stderr, 1024)
	for continued := false; ; {
		raw, more, err := reader.ReadLine()
		if err != nil {
			return strings.Join(lines, "; ")
		}
		if line := strings.TrimSpace(string(raw)); !continued && line != "" && !isNoise(line) {
			lines = append(lines[max(0, len(lines)+1-keptLines):], line)
		}
		continued = more
	}
}

// EndWith kills the browser if it outlives its connection, which ends when lost is closed.
func (p *Program) EndWith(lost <-chan struct{}) {
	go func() {
		<-lost
		select {
		case <-p.child.Done():
		case <-time.After(exitGrace):
			p.Kill()
		}
	}()
}

// Kill ends the browser and its helpers at once.
func (p *Program) Kill() { p.child.SignalGroup(syscall.SIGKILL) }

// Gone is closed once Wait would not block.
func (p *Program) Gone() <-chan struct{} { return p.gone }

// Wait returns once nothing is left of the browser: nil after a clean exit.
func (p *Program) Wait() error {
	<-p.gone
	return p.err
}

// Abandon ends a browser whose launch has failed, and returns the best account of why.
func (p *Program) Abandon(ctx context.Context, cause error) error {
	if !errors.Is(cause, wire.ErrClosed) {
		p.Kill()
		<-p.gone
		return cause
	}
	defer context.AfterFunc(ctx, p.Kill)()
	if err := p.Wait(); err != nil {
		return err
	}
	return errors.New("it exited at once, as it does when another browser holds its profile")
}

// LaunchFailure is the fault of a browser that did not start.
func LaunchFailure(launch driver.Launch, cause error) error {
	return fault.BrowserLaunch.New("%s did not start: %w; check the program and its launch arguments", launch.Executable, cause)
}
