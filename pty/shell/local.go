package shell

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/pty"
)

// Local is this machine, as the Host of one shell.
type Local struct {
	Program pty.Program
	// Folder holds the staged files. It is made when first needed.
	Folder string
	Pid    int `json:"-"`
}

func (l *Local) Path(name string) string { return filepath.Join(l.Folder, name) }

// Stage never truncates a file to rewrite it, which makes ext4 flush it to disk.
func (l *Local) Stage(name string, content []byte) error {
	path := l.Path(name)
	err := l.makeFolder()
	if err == nil && (l.Program.User != nil || !refill(path, content)) {
		err = l.replace(path, content)
	}
	if err != nil {
		return fault.Storage.New("the command could not be handed to the shell: %w", err)
	}
	return nil
}

func (l *Local) replace(path string, content []byte) error {
	err := os.Remove(path)
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		err = os.WriteFile(path, content, 0o600)
	}
	if user := l.Program.User; err == nil && user != nil {
		err = os.Chown(path, int(user.Uid), int(user.Gid))
	}
	return err
}

// refill writes to a file that the shell has emptied, in half the time that a new one takes.
func refill(path string, content []byte) bool {
	fd, err := unix.Open(path, unix.O_WRONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return false
	}
	defer unix.Close(fd)
	if size, err := unix.Seek(fd, 0, io.SeekEnd); err != nil || size > 0 {
		return false
	}
	n, _ := unix.Write(fd, content)
	return n == len(content)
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

func (l *Local) Foreground() Foreground { return l.ForegroundOf(l.Pid) }

func (l *Local) ForegroundOf(pid int) Foreground {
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
