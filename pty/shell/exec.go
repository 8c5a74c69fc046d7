package shell

import (
	"context"
	"io"
	"os"
	"os/exec"
	"strconv"
	"sync"
	"syscall"
	"time"

	"github.com/troupe-project/troupe/internal/child"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/pty"
)

const (
	// KillDelay is how long a command has between SIGTERM and SIGKILL.
	KillDelay = 3 * time.Second
	shTimeout = 10 * time.Second
	shPath    = "/bin/sh"
)

// command prepares a program to run as the shell's user, where the shell began.
func (l *Local) command(path string, args ...string) *exec.Cmd {
	cmd := exec.Command(path, args...)
	cmd.Env, cmd.Dir = append([]string{}, l.Program.Env...), l.Program.Dir
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: l.Program.User}
	return cmd
}

func (l *Local) Sh(script string) (output string, ok bool) {
	ctx, cancel := context.WithTimeout(context.Background(), shTimeout)
	defer cancel()
	cmd := l.command(shPath, "-c", script)
	cmd.Dir = "/"
	printed, err := child.Output(ctx, cmd)
	return string(printed), err == nil
}

// Exec stages the text, which may be too long or too secret for an argument.
func (l *Local) Exec(ctx context.Context, job *Job, stderr io.Writer) (_ int, err error) {
	shell := l.Program.Path
	if IsTmux(shell) {
		if shell, err = findShell(""); err != nil {
			return 0, err
		}
	}
	name, text := strconv.FormatInt(job.ID, 10), job.Text
	if job.Dir != "" {
		text = "cd -- " + QuotePath(job.Dir) + " || exit\n" + text
	}
	if err := l.Stage(name, []byte(text)); err != nil {
		return 0, err
	}
	defer os.Remove(l.Path(name))
	cmd := l.command(shell, l.Path(name))
	cmd.SysProcAttr.Setsid = true // The server's own terminal is not for the command.
	for name, value := range job.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	return runPiped(ctx, cmd, job.Output, stderr)
}

func runPiped(ctx context.Context, cmd *exec.Cmd, stdout, stderr io.Writer) (int, error) {
	var readers, writers [2]*os.File
	for i := range readers {
		var err error
		if readers[i], writers[i], err = os.Pipe(); err != nil {
			return 0, err
		}
		defer readers[i].Close()
		defer writers[i].Close()
	}
	cmd.Stdout, cmd.Stderr = writers[0], writers[1]
	process, err := child.Start(cmd)
	if err != nil {
		return 0, fault.TerminalStart.New("%s could not be started: %w", cmd.Path, err)
	}
	var copying sync.WaitGroup
	for i, to := range []io.Writer{stdout, stderr} {
		writers[i].Close()
		copying.Go(func() {
			_, _ = io.Copy(to, readers[i])
			pty.Drain(readers[i], func(p []byte) { _, _ = to.Write(p) })
		})
	}
	select {
	case <-process.Done():
	case <-ctx.Done():
		process.Stop(syscall.SIGTERM, KillDelay)
	}
	// A job that the command left may hold the pipes for ever.
	for _, reader := range readers {
		_ = reader.SetReadDeadline(time.Now())
	}
	copying.Wait()
	return process.ExitCode(), nil
}
