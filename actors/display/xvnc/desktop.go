package xvnc

import (
	"maps"
	"os/exec"
	"slices"
	"strings"

	"github.com/troupe-project/troupe/internal/fault"
)

// desktops gives the program of each desktop.
var desktops = map[string]string{
	"xfce": "xfce4-session", "mate": "mate-session", "lxqt": "lxqt-session",
	"openbox": "openbox", "jwm": "jwm", "icewm": "icewm", "fluxbox": "fluxbox",
}

// windowManagers are the desktops that are small enough to start unasked.
var windowManagers = []string{"openbox", "jwm", "icewm", "fluxbox"}

// findDesktop returns the desktop of that name, or without one the first window
// manager that is installed, if any.
func findDesktop(name string) (found, program string, err error) {
	if name == "" {
		for _, name := range windowManagers {
			if program, ok := findProgram(desktops[name]); ok {
				return name, program, nil
			}
		}
		return "", "", nil
	}
	program, ok := findProgram(desktops[name])
	if !ok {
		return "", "", fault.DisplayUnavailable.New("the desktop %s needs %s on PATH; install it, or ask for another", name, desktops[name])
	}
	return name, program, nil
}

// CheckDesktop refuses a name that is no desktop's.
func CheckDesktop(name string) error {
	if name != "" && desktops[name] == "" {
		return fault.Invalid("desktop", "must be one of %s", strings.Join(slices.Sorted(maps.Keys(desktops)), ", "))
	}
	return nil
}

func findProgram(names ...string) (path string, found bool) {
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path, true
		}
	}
	return "", false
}
