package shell

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/troupe-project/troupe/internal/child"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/pty"
)

// Term is the kind of terminal that programs are told they have.
const Term = "xterm-256color"

// notInherited describe the server's own terminal, which is not the shell's.
var notInherited = []string{
	"TERM_PROGRAM", "TERM_PROGRAM_VERSION", "TMUX", "TMUX_PANE", "STY", "COLUMNS", "LINES", "SHLVL", "OLDPWD",
	"DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY",
}

// othersInherit is all that another user's shell takes from the server's environment.
var othersInherit = []string{"PATH", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "TMUX_TMPDIR"}

// Launch describes a local shell as a caller asks for it.
type Launch struct {
	Shell, User, Dir string
	MakeDir          bool
	Env              []string
	Cols, Rows       int
	// Staging is a folder, for the server's user alone, in which shells get theirs.
	Staging string
}

// NewNonce returns a name that no other session has.
func NewNonce() string { return rand.Text()[:12] }

// Prepare checks that the shell, the user and the directory exist.
func (l Launch) Prepare() (*Local, error) {
	path, err := findShell(l.Shell)
	if err != nil {
		return nil, err
	}
	program := pty.Program{Path: path, Args: []string{filepath.Base(path)}, Cols: l.Cols, Rows: l.Rows}
	account, err := findUser(l.User)
	if err != nil {
		return nil, err
	}
	home, _ := os.UserHomeDir()
	folder := filepath.Join(l.Staging, NewNonce())
	if account != nil {
		home, folder = account.HomeDir, filepath.Join(os.TempDir(), "troupe-"+NewNonce())
		program.User = credentialOf(account)
	}
	if program.Dir, err = l.startDir(home, program.User); err != nil {
		return nil, err
	}
	env := append(inherited(account), "TERM="+Term, "COLORTERM=truecolor", "PWD="+program.Dir)
	if !IsTmux(path) {
		env = append(env, "SHELL="+path)
	}
	if os.Getenv("LANG")+os.Getenv("LC_ALL")+os.Getenv("LC_CTYPE") == "" {
		env = append(env, "LANG=C.UTF-8")
	}
	program.Env = append(env, l.Env...)
	return &Local{Program: program, Folder: folder}, nil
}

// IsTmux reports whether what was asked for as a shell is tmux.
func IsTmux(path string) bool { return filepath.Base(path) == "tmux" }

// Tmux makes the program, which is tmux, show the named session.
func (l *Local) Tmux(session string) (*Tmux, error) {
	t := &Tmux{Machine: l, Program: l.Program.Path, Session: session}
	_, exists := t.run("has-session", "-t", "="+session)
	t.Owned = !exists
	l.Program.Args = append(l.Program.Args, t.Args()...)
	err := l.makeFolder()
	if err == nil {
		err = syscall.Mkfifo(l.Path(PaneFile), 0o600)
	}
	if user := l.Program.User; err == nil && user != nil {
		err = os.Chown(l.Path(PaneFile), int(user.Uid), int(user.Gid))
	}
	return t, err
}

// Script is a program that runs a script as the shell's user.
func (l *Local) Script(script string) pty.Program {
	program := l.Program
	program.Path, program.Args, program.Dir = shPath, []string{"sh", "-c", script}, "/"
	return program
}

func findShell(name string) (string, error) {
	path, err := exec.LookPath(cmp.Or(name, "bash"))
	if err != nil && name == "" {
		path, err = exec.LookPath("sh")
	}
	if err != nil {
		return "", fault.Invalid("shell", "%q is not installed; install it, or ask for another", cmp.Or(name, "bash"))
	}
	return filepath.Abs(path)
}

// findUser returns nil for the server's own user.
func findUser(name string) (*user.User, error) {
	if name == "" {
		return nil, nil
	}
	account, err := user.Lookup(name)
	if err != nil {
		account, err = user.LookupId(name)
	}
	switch {
	case err != nil:
		return nil, fault.Invalid("user", "%q does not exist on this machine", name)
	case account.Uid == strconv.Itoa(os.Geteuid()):
		return nil, nil
	case os.Geteuid() != 0:
		return nil, fault.Invalid("user", "%q is not the server's own, and only a server that runs as root can become another", name)
	}
	return account, nil
}

func credentialOf(account *user.User) *syscall.Credential {
	number := func(id string) uint32 {
		n, _ := strconv.ParseUint(id, 10, 32)
		return uint32(n)
	}
	credential := &syscall.Credential{Uid: number(account.Uid), Gid: number(account.Gid)}
	groups, _ := account.GroupIds()
	for _, group := range groups {
		credential.Groups = append(credential.Groups, number(group))
	}
	return credential
}

func inherited(account *user.User) []string {
	env := slices.DeleteFunc(child.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(notInherited, name) || (account != nil && !slices.Contains(othersInherit, name))
	})
	if account != nil {
		env = append(env, "HOME="+account.HomeDir, "USER="+account.Username, "LOGNAME="+account.Username)
	}
	return env
}

func (l Launch) startDir(home string, owner *syscall.Credential) (string, error) {
	if CheckDir(home) != nil {
		home = "/"
	}
	dir := l.Dir
	if dir == "~" || strings.HasPrefix(dir, "~/") {
		dir = "." + dir[1:]
	}
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(home, dir)
	}
	if _, err := os.Stat(dir); l.MakeDir && errors.Is(err, fs.ErrNotExist) {
		if err = os.MkdirAll(dir, 0o755); err == nil && owner != nil {
			err = os.Chown(dir, int(owner.Uid), int(owner.Gid))
		}
		if err != nil {
			return "", fault.Invalid("cwd", "could not be made: %v", err)
		}
	}
	return dir, CheckDir(dir)
}

// CheckDir refuses a cwd that is not a local directory.
func CheckDir(dir string) error {
	info, err := os.Stat(dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fault.Invalid("cwd", "%q does not exist; make it first", dir)
	case err != nil:
		return fault.Invalid("cwd", "cannot be used: %v", err)
	case !info.IsDir():
		return fault.Invalid("cwd", "%q is not a directory", dir)
	}
	return nil
}
