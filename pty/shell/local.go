package shell

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/troupe-project/troupe/internal/child"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/pty"
)

// KillDelay is how long a command has between SIGTERM and SIGKILL.
const KillDelay = 3 * time.Second

// Local is this machine, as the Host of one shell.
type Local struct {
	Program pty.Program
	// Folder holds the staged files. It is made when first needed.
	Folder string
	Pid    int `json:"-"`
}

func (l *Local) Path(name string) string { return filepath.Join(l.Folder, name) }

// Stage makes a new file each time: rewriting one makes ext4 flush it to disk.
func (l *Local) Stage(name string, content []byte) error {
	path := l.Path(name)
	err := os.Remove(path)
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		err = l.makeFolder()
	}
	if err == nil {
		err = os.WriteFile(path, content, 0o600)
	}
	if user := l.Program.User; err == nil && user != nil {
		err = os.Chown(path, int(user.Uid), int(user.Gid))
	}
	if err != nil {
		return fault.Storage.New("the command could not be handed to the shell: %w", err)
	}
	return nil
}

// makeFolder refuses one that somebody else has put in its place, as they could
// in a shared temporary directory.
func (l *Local) makeFolder() error {
	info, err := os.Lstat(l.Folder)
	if errors.Is(err, fs.ErrNotExist) {
		if err = os.MkdirAll(filepath.Dir(l.Folder), 0o700); err == nil {
			err = os.Mkdir(l.Folder, 0o700)
		}
		return errors.Join(err, os.Chmod(l.Folder, 0o711))
	}
	if err == nil && (!info.IsDir() || int(info.Sys().(*syscall.Stat_t).Uid) != os.Geteuid()) {
		return errors.New(l.Folder + " is not troupe's own folder; reset the terminal")
	}
	return err
}

func (l *Local) Close() { _ = os.RemoveAll(l.Folder) }

func procPath(pid int, name string) string { return "/proc/" + strconv.Itoa(pid) + "/" + name }

func readStat(pid int) (Stat, bool) {
	line, _ := os.ReadFile(procPath(pid, "stat"))
	return ParseStat(string(line))
}

func (l *Local) Cwd() string { return cwdOf(l.Pid) }

func cwdOf(pid int) string {
	dir, _ := os.Readlink(procPath(pid, "cwd"))
	return dir
}

func (l *Local) Foreground() Foreground { return foregroundOf(l.Pid) }

// foregroundOf describes the foreground of the terminal that a process is on.
func foregroundOf(pid int) Foreground {
	stat, ok := readStat(pid)
	if !ok {
		return Foreground{}
	}
	pid = stat.foregroundPid()
	if stat, ok = readStat(pid); !ok {
		return Leaderless
	}
	cmdline, _ := os.ReadFile(procPath(pid, "cmdline"))
	args := strings.FieldsFunc(string(cmdline), func(r rune) bool { return r == 0 })
	return Describe(stat, args, func() Input { return inputOf(pid) })
}

func inputOf(pid int) Input {
	path, _ := os.Readlink(procPath(pid, "fd/0"))
	if !strings.HasPrefix(path, "/dev/pts/") && path != "/dev/tty" {
		return NotATerminal
	}
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_NOCTTY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return NotATerminal
	}
	defer unix.Close(fd)
	if modes, err := unix.IoctlGetTermios(fd, pty.GetModes); err == nil && modes.Lflag&unix.ICANON == 0 {
		return Editing
	}
	return Canonical
}

// Alive reports whether a local process still runs. Unless startTicks is 0, it
// must also be the one that started then.
func Alive(pid int, startTicks uint64) bool {
	stat, ok := readStat(pid)
	if !ok {
		return !errors.Is(syscall.Kill(pid, 0), syscall.ESRCH)
	}
	return stat.field(statState) != "Z" && (startTicks == 0 || stat.field(statStartTime) == strconv.FormatUint(startTicks, 10))
}

// command prepares a program to run as the shell's user, where the shell began.
func (l *Local) command(path string, args ...string) *exec.Cmd {
	cmd := exec.Command(path, args...)
	cmd.Env, cmd.Dir = append([]string{}, l.Program.Env...), l.Program.Dir
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: l.Program.User}
	return cmd
}

func (l *Local) Exec(ctx context.Context, job *Job, stderr io.Writer) (int, error) {
	return l.exec(ctx, l.Program.Path, job, stderr)
}

// exec stages the text, which may be too long or too secret for an argument.
func (l *Local) exec(ctx context.Context, shell string, job *Job, stderr io.Writer) (int, error) {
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
