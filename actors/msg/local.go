package msg

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/troupe-project/troupe/internal/fault"
)

// LocalOptions are the start options that only a caller on the Unix socket may
// give, since that caller could run the program or open the window itself.
type LocalOptions struct {
	ExecutablePath string            `json:"executablePath,omitempty" doc:"Absolute path of a build of the browser. Over the Unix socket only."`
	HostDesktop    map[string]string `json:"hostDesktop,omitempty" doc:"With showBrowser: DISPLAY and its kin, to open the window on the caller's own desktop. Over the Unix socket only."`
}

// DesktopVariables are the environment variables that lead to a desktop.
var DesktopVariables = []string{"DISPLAY", "XAUTHORITY", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR", "XDG_SESSION_TYPE"}

// Permit refuses the options to a caller that is not local, and values that cannot work.
func (o LocalOptions) Permit(caller Caller) error {
	if !caller.Local && (o.ExecutablePath != "" || len(o.HostDesktop) > 0) {
		return fault.Forbidden.New("executablePath and hostDesktop are taken over the server's Unix socket alone; leave them out, or set --chromium on the server")
	}
	if o.ExecutablePath != "" && !filepath.IsAbs(o.ExecutablePath) {
		return fault.Invalid("executablePath", "must be an absolute path")
	}
	for name := range o.HostDesktop {
		if !slices.Contains(DesktopVariables, name) {
			return fault.Invalid("hostDesktop", "takes only %s", strings.Join(DesktopVariables, ", "))
		}
	}
	return nil
}

// DesktopEnv is HostDesktop as environment entries.
func (o LocalOptions) DesktopEnv() (env []string) {
	for name, value := range o.HostDesktop {
		env = append(env, name+"="+value)
	}
	return env
}
