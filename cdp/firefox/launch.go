package firefox

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/troupe-project/troupe/cdp/bidi"
	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/cdp/pagestate"
	"github.com/troupe-project/troupe/cdp/program"
	"github.com/troupe-project/troupe/cdp/proxy"
	"github.com/troupe-project/troupe/cdp/wire"
	"github.com/troupe-project/troupe/internal/fault"
)

// harmless are the flags that a caller may add. Most others open a port, a file or another profile.
var harmless = regexp.MustCompile(`^--?(kiosk|(width|height)=\d+|(class|name)=[\w.-]+)$`)

// CheckArguments refuses launch arguments that are not known to be harmless.
func CheckArguments(arguments []string) error {
	for _, argument := range arguments {
		if !harmless.MatchString(argument) {
			name, _, _ := strings.Cut(argument, "=")
			return fault.Invalid("launchArguments", "has %q; Firefox takes only --kiosk, --width=N, --height=N, --class=NAME and --name=NAME", name)
		}
	}
	return nil
}

// Launch is a driver.Launcher.
func Launch(ctx context.Context, launch driver.Launch) (driver.Process, error) {
	route, err := proxy.OpenRoute(launch.Settings.Proxy, launch.Settings.Rules)
	if err != nil {
		return nil, err
	}
	p := newProcess(launch, route)
	listening := make(chan string, 1)
	if p.program, err = start(launch, route, listening); err != nil {
		route.Close()
		return nil, program.LaunchFailure(launch, err)
	}
	if err := p.connect(ctx, listening); err != nil {
		route.Close()
		return nil, program.LaunchFailure(launch, p.program.Abandon(ctx, err))
	}
	go p.endWithSocket()
	return p, nil
}

// start runs Firefox, and sends its endpoint's URL to listening once it has one.
func start(launch driver.Launch, route proxy.Route, listening chan<- string) (*program.Program, error) {
	tempDir := filepath.Join(launch.ProfileDir, "tmp")
	if err := errors.Join(writePreferences(launch.ProfileDir, preferencesFor(launch, route)), os.MkdirAll(tempDir, 0o700)); err != nil {
		return nil, err
	}
	arguments := []string{"--no-remote", "--profile", launch.ProfileDir, "--remote-debugging-port=0"}
	if launch.Headless {
		arguments = append(arguments, "--headless")
	}
	cmd := exec.Command(launch.Executable, slices.Concat(arguments, launch.Arguments, []string{pagestate.Blank})...)
	// Without the first, a release build ignores the preference that turns remote settings off.
	cmd.Env = program.Environment(launch, tempDir, "MOZ_REMOTE_SETTINGS_DEVTOOLS=1", "MOZ_CRASHREPORTER_DISABLE=1")
	return program.Start(cmd, func(line string) bool {
		if url, ok := strings.CutPrefix(line, "WebDriver BiDi listening on "); ok && listening != nil {
			listening <- url
			listening = nil
			return true
		}
		return isNoise(line)
	}, func() { _ = os.RemoveAll(tempDir) })
}

// isNoise picks out what a healthy browser says too, and pages' errors, which may hold secrets.
var isNoise = regexp.MustCompile(`^(\*\*\* |JavaScript |console\.|@)|WARNING|GLib|://|data:`).MatchString

// connect takes the browser's one session.
func (p *process) connect(ctx context.Context, listening <-chan string) (err error) {
	select {
	case url := <-listening:
		if p.root, err = bidi.Dial(ctx, url+"/session"); err != nil {
			return err
		}
	case <-p.program.Gone():
		return wire.ErrClosed
	case <-ctx.Done():
		return ctx.Err()
	}
	p.program.EndWith(p.root.Done())
	var reply struct {
		Capabilities struct{ BrowserVersion, UserAgent string }
	}
	leaveDialogs := object{"unhandledPromptBehavior": object{"default": "ignore", "beforeUnload": "ignore"}}
	if err := p.root.Call(ctx, "session.new", object{"capabilities": object{"alwaysMatch": leaveDialogs}}, &reply); err != nil {
		return err
	}
	p.info = driver.Info{Pid: p.program.Pid, Engine: "bidi", Name: "firefox", Version: reply.Capabilities.BrowserVersion}
	p.userAgent = reply.Capabilities.UserAgent

	p.root.Listen(p.handle)
	return p.tooOld(pagestate.WaitAll(ctx, []*wire.Pending{
		p.root.Send("session.subscribe", object{"events": subscriptions}),
		p.root.Send("network.addIntercept", object{"phases": []string{"authRequired"}}),
		p.root.Send("network.addDataCollector", object{"dataTypes": []string{"response"}, "maxEncodedDataSize": largestBody}),
		p.watchDocuments(),
	}))
}

// tooOld explains a command that this Firefox does not have.
func (p *process) tooOld(err error) error {
	if bidi.Is(err, bidi.UnknownCommand) {
		return fault.BrowserLaunch.New("Firefox %s is too old (%w); install version 153 or newer", p.info.Version, err)
	}
	return err
}
