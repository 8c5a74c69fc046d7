package shell

import (
	"context"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Host is the machine that a shell runs on. Its methods may block.
type Host interface {
	// Stage writes a file that only the shell's user can read, at Path(name).
	Stage(name string, content []byte) error
	Path(name string) string
	Foreground() Foreground
	// Cwd is the shell's directory, or empty if that is unknown.
	Cwd() string
	// Exec runs a job outside the shell, without a terminal. When ctx ends, the
	// job gets SIGTERM, and SIGKILL after KillDelay.
	Exec(ctx context.Context, job *Job, stderr io.Writer) (status int, err error)
	// Close removes what was staged.
	Close()
}

// Foreground is the program that has a terminal's keyboard. It is zero if the
// host cannot tell.
type Foreground struct {
	Name string
	// Image differs between two runs of a program, even in one process.
	Image string
	// AtPrompt says that it is an interactive shell that waits for a line.
	AtPrompt bool
}

// Leaderless is a foreground whose first process has ended.
var Leaderless = Foreground{Name: "a pipeline"}

// Stat is a process's line in Linux's /proc/PID/stat.
type Stat struct {
	Name   string
	fields []string
}

// ParseStat returns false for anything but such a line.
func ParseStat(line string) (Stat, bool) {
	open, shut := strings.IndexByte(line, '('), strings.LastIndexByte(line, ')')
	if open < 0 || shut < open {
		return Stat{}, false
	}
	stat := Stat{Name: line[open+1 : shut], fields: strings.Fields(line[shut+1:])}
	return stat, len(stat.fields) > statArguments-statState
}

// The numbers that proc(5) gives the fields.
const (
	statState      = 3
	statForeground = 8
	statStartTime  = 22
	statArguments  = 48
)

func (s Stat) field(number int) string { return s.fields[number-statState] }

func (s Stat) foregroundPid() int {
	pid, _ := strconv.Atoi(s.field(statForeground))
	return pid
}

var (
	editingShells = []string{"bash", "zsh", "fish"}
	plainShells   = []string{"sh", "dash", "ash", "ksh", "mksh"}
)

// Input is the state of a process's standard input.
type Input int

// A line editor takes the terminal out of canonical mode while it waits.
const (
	NotATerminal Input = iota
	Canonical
	Editing
)

// Describe judges the process that leads a terminal's foreground group.
func Describe(stat Stat, args []string, input func() Input) Foreground {
	// The arguments' address is randomised by exec, and kept by a subshell's fork.
	front := Foreground{Name: stat.Name, Image: stat.Name + "@" + stat.field(statArguments)}
	if len(args) == 0 || stat.field(statState) != "S" || !interactive(args[1:]) {
		return front
	}
	switch name := strings.TrimPrefix(filepath.Base(args[0]), "-"); {
	case slices.Contains(editingShells, name):
		front.AtPrompt = input() == Editing
	case slices.Contains(plainShells, name):
		front.AtPrompt = input() != NotATerminal
	}
	return front
}

// interactive reports whether a shell's arguments name neither a script nor a command.
func interactive(args []string) bool {
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "--rcfile" || arg == "--init-file" || arg == "-o":
			i++
		case !strings.HasPrefix(arg, "-"), arg == "--command", !strings.HasPrefix(arg, "--") && strings.Contains(arg, "c"):
			return false
		}
	}
	return true
}
