package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/cmd/troupe/drive"
	"github.com/troupe-project/troupe/cmd/troupe/model"
	"github.com/troupe-project/troupe/cmd/troupe/task"
	"github.com/troupe-project/troupe/internal/fault"
)

// statusPatience is how long status and tab ls wait for the server.
const statusPatience = 30 * time.Second

var (
	taskFunction  = drive.Define("task", "Have a model do a task in the browser. A quoted sentence alone does the same.", runTask).WithoutDeadline()
	closeFunction = drive.Define("close", "Close the browser, by force if its server is frozen. With -t, close only that tab.", closeBrowser)
)

var browserOptions = []drive.Parameter{
	{Name: "tab", Doc: "Work in this named tab, in place of your own."},
	{Name: "who", Doc: "Who you are; $TROUPE_WHO by default. Each name has a tab of its own."},
	{Name: "headless", Switch: true, Doc: "Start the browser without a window."},
	{Name: "no_stealth", Switch: true, Doc: "Start the browser so that its console has uncaught errors, though pages can tell that it is driven."},
	{Name: "engine", Doc: "auto, system, firefox, or the path of a Chromium build."},
	{Name: "browser_id", Doc: "Drive this instance in place of 0."},
}

func browserFamily() family {
	return family{
		name: "browser", summary: "Drive a real browser, which stays open between commands",
		functions: slices.Concat(drive.BrowserFunctions, tabFunctions, []*drive.Function{
			taskFunction, importFunction, drive.Define("status", "Describe the server and the browser.", status), closeFunction,
		}),
		forDeputy: drive.BrowserFunctions,
		options:   slices.Concat(browserOptions, commonOptions), short: map[string]string{"-t": "tab", "-h": "help"},
		otherwise: func(word string) *drive.Function {
			// Some scripts have no spaces.
			if strings.ContainsFunc(strings.TrimSpace(word), func(r rune) bool { return unicode.IsSpace(r) || r > unicode.MaxASCII }) {
				return taskFunction
			}
			return nil
		},
		prepare: prepareBrowser,
		footer:  "Exit codes: 1 failed, 2 usage, 3 no browser or no such tab, 4 tab held by another, 5 no model key, 6 another engine is running.",
	}
}

func prepareBrowser(ctx context.Context, s *drive.Session, function *drive.Function, w words) (err error) {
	s.Tab, s.Who, s.Headless = w.take("tab"), cmp.Or(w.take("who"), s.Who), w.takeSwitch("headless")
	s.NoStealth, s.OpensFiles, s.Model = w.takeSwitch("no_stealth"), true, model.Find
	if s.BrowserID, err = strconv.Atoi(cmp.Or(w.take("browser_id"), "0")); err != nil || s.BrowserID < 0 {
		return fault.Usage.New("--browser-id takes the number of an instance, like 1")
	}
	// close is the way out of a pinned engine, and of a frozen server.
	if s.Engine, err = drive.ParseEngine(w.take("engine")); err != nil || function == closeFunction {
		return err
	}
	return s.CheckRunning(ctx)
}

type taskOptions struct {
	Task    string  `json:"task" rule:"required,min=1" cli:"stdin"`
	Steps   int     `json:"max_steps" cli:"flag" default:"50" rule:"min=1" doc:"How many turns the model gets."`
	Seconds float64 `json:"timeout" cli:"flag" default:"900" rule:"min=0.001,max=86400" doc:"How many seconds the task gets."`
}

func runTask(s *drive.Session, ctx context.Context, a taskOptions) (drive.Result, error) {
	m, err := s.Model()
	if err != nil {
		return drive.Result{}, err
	}
	if s.Tab != "" {
		err = s.Reach(ctx)
	}
	if err != nil {
		return drive.Result{}, err
	}
	answer, err := task.Run(ctx, *s, m, a.Task, task.Limits{Steps: a.Steps, Time: time.Duration(a.Seconds * float64(time.Second))})
	return drive.Result{Text: answer}, err
}

func closeBrowser(s *drive.Session, ctx context.Context, _ drive.None) (drive.Result, error) {
	if s.Tab != "" {
		return s.CloseTab(ctx)
	}
	var stopped msg.Changed
	killed, err := s.Server.OrKill(ctx, func() (err error) {
		stopped, err = s.StopBrowser(ctx)
		return err
	})
	if killed {
		return drive.Result{Text: "The server was not answering, and was stopped by force"}, err
	}
	if fault.NoServer.Is(err) || fault.NothingOpen.Is(err) {
		return drive.Result{Text: "No browser is open"}, nil
	}
	return drive.Result{Text: "Browser closed", Answer: stopped}, err
}

func withStatusPatience(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, statusPatience, fault.NotAnswering.New("the server is not answering; stop it by force with `troupe browser close`"))
}

func status(s *drive.Session, ctx context.Context, _ drive.None) (drive.Result, error) {
	ctx, cancel := withStatusPatience(ctx)
	defer cancel()
	meta, err := s.Describe(ctx)
	if err != nil {
		return drive.Result{}, err
	}
	server, err := s.Server.Status(ctx, statusPatience)
	mode := "visible window"
	if meta.Headless {
		mode = "headless"
	}
	return drive.Result{Answer: meta, Text: fmt.Sprintf("Server:  troupe %s, pid %d, %s\nBrowser: %s %s, %s, pid %d\nEngine:  %s (asked for %s), %s\nProfile: %s\n%s",
		server.Version, server.Pid, cmp.Or(s.Server.URL, s.Server.Home.Socket()), meta.BrowserName, meta.BrowserFullVersion, mode, meta.Pid,
		drive.EngineOf(meta), s.Engine, meta.BrowserExecutablePath, meta.SessionName, describeTabs(meta.Tabs, time.Now()))}, err
}
