package drive

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/cmd/troupe/link"
	"github.com/troupe-project/troupe/httpapi/api"
	"github.com/troupe-project/troupe/httpapi/client"
	"github.com/troupe-project/troupe/internal/fault"
)

// The engines that are no path. AnyEngine is the one that is running, or else SystemEngine.
const (
	AnyEngine    = "auto"
	SystemEngine = "system"
)

const (
	// buildMark is in the name of the profile of an engine that was chosen by path.
	buildMark = ".build-"
	// slowStart is when a start that has not finished is remarked on.
	slowStart = 10 * time.Second
)

// ParseEngine checks an engine's name, and makes a path absolute.
func ParseEngine(engine string) (string, error) {
	switch name := strings.ToLower(engine); name {
	case "", AnyEngine:
		return AnyEngine, nil
	case SystemEngine, msg.Firefox:
		return name, nil
	}
	if _, err := exec.LookPath(engine); err != nil || !strings.ContainsRune(engine, filepath.Separator) {
		return "", fault.Usage.New("--engine is %q; it takes auto, system, firefox, or the path of a Chromium executable", engine)
	}
	return filepath.Abs(engine)
}

// EngineOf names a running browser's engine as --engine does.
func EngineOf(meta msg.Metadata) string {
	switch {
	case meta.Engine == "bidi":
		return msg.Firefox
	case strings.Contains(meta.SessionName, buildMark):
		return meta.BrowserExecutablePath
	default:
		return SystemEngine
	}
}

// CheckRunning compares a running browser, if there is one, with the engine and
// the mode that the session asks for.
func (s *Session) CheckRunning(ctx context.Context) error {
	if s.Engine == AnyEngine && !s.Headless && !s.NoStealth {
		return nil
	}
	meta, err := s.Describe(ctx)
	if fault.NothingOpen.Is(err) {
		return nil
	}
	if err != nil {
		return err
	}
	if s.Headless && !meta.Headless {
		s.Note("Note: --headless has no effect, since the browser already shows a window; `troupe browser close` first to switch")
	}
	if s.NoStealth && meta.Stealth {
		s.Note("Note: --no-stealth has no effect, since the browser is already running; `troupe browser close` first to switch")
	}
	return s.checkEngine(meta)
}

func (s *Session) checkEngine(meta msg.Metadata) error {
	if engine := EngineOf(meta); s.Engine != AnyEngine && s.Engine != engine {
		return fault.EnginePinned.New("the running browser's engine is %s, not %s; leave --engine out, or `troupe browser close` first", engine, s.Engine)
	}
	return nil
}

// Start starts the server and the browser, unless they are running.
func (s *Session) Start(ctx context.Context) error {
	meta, err := s.Describe(ctx)
	if fault.NothingOpen.Is(err) && s.Deputy {
		return ErrCallerNeeded
	}
	if fault.NothingOpen.Is(err) {
		defer time.AfterFunc(slowStart, func() {
			s.Note("The browser is still starting. If none is installed, Chrome for Testing is being downloaded, once; the server's log shows how far")
		}).Stop()
		if _, timed := ctx.Deadline(); !timed {
			ctx = client.WithServerDeadline(ctx, time.Now().Add(usualDeadline))
		}
		err = s.Server.Starting(ctx, func() (err error) {
			meta, err = link.Call(ctx, s.Server, api.Start, s.BrowserID, msg.Start{AutoStart: msg.AutoStart{StartOptions: s.startOptions()}})
			return err
		})
	}
	if err != nil {
		return err
	}
	return s.checkEngine(meta)
}

func (s *Session) startOptions() msg.StartOptions {
	options := msg.StartOptions{Profile: "default", ShowBrowser: new(false)}
	if s.NoStealth {
		options.Stealth = new(false)
	}
	if s.BrowserID != 0 {
		options.Profile = msg.BrowserKind.Label(s.BrowserID)
	}
	if s.Engine == msg.Firefox {
		options.Browser = msg.Firefox
	} else if filepath.IsAbs(s.Engine) {
		// Builds do not share a profile, which an older one could damage.
		hash := sha256.Sum256([]byte(s.Engine))
		options.ExecutablePath, options.Profile = s.Engine, fmt.Sprintf("%s%s%x", options.Profile, buildMark, hash[:4])
	}
	if s.Server.IsLocal() && !s.Headless && hasDesktop() {
		options.ShowBrowser, options.NoViewport, options.HostDesktop = new(true), new(true), map[string]string{}
		for _, name := range msg.DesktopVariables {
			if value := os.Getenv(name); value != "" {
				options.HostDesktop[name] = value
			}
		}
	}
	return options
}

// hasDesktop reports whether this process could show a window.
func hasDesktop() bool {
	if runtime.GOOS == "darwin" {
		return os.Getenv("SSH_CONNECTION") == ""
	}
	return os.Getenv("DISPLAY") != "" || os.Getenv("WAYLAND_DISPLAY") != ""
}
