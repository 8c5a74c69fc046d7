package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/cmd/troupe/drive"
	"github.com/troupe-project/troupe/cmd/troupe/link"
	"github.com/troupe-project/troupe/cmd/troupe/model"
	"github.com/troupe-project/troupe/httpapi/api"
	"github.com/troupe-project/troupe/httpapi/web"
	"github.com/troupe-project/troupe/internal/build"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/redact"
)

const checkTimeout = 90 * time.Second

// check tries one thing, and says what it found.
type check struct {
	name string
	// optional things may be missing from a healthy machine.
	optional bool
	try      func(context.Context, *drive.Session) (string, error)
}

var checks = []check{
	{name: "server", try: checkServer},
	{name: "browser", try: checkBrowser},
	{name: "terminal", try: checkTerminal},
	{name: "pages", optional: true, try: checkPages},
	{name: "displays", optional: true, try: checkDisplays},
	{name: "model", optional: true, try: checkModel},
}

func doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use: "doctor", Short: "Try a server, a browser and a shell, and say what is wrong", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) (verdict error) {
			server, err := link.Find()
			if err != nil {
				return err
			}
			for i, c := range checks {
				ctx, cancel := context.WithTimeout(command.Context(), checkTimeout)
				found, err := c.try(ctx, &drive.Session{Server: server, Note: note})
				cancel()
				mark := "ok"
				if err != nil && c.optional {
					mark, found = "note", err.Error()
				} else if err != nil {
					mark, found, verdict = "FAIL", err.Error(), Exit(1)
				}
				printLine(os.Stdout, fmt.Sprintf("%-4s  %-8s  %s", mark, c.name, found))
				if i == 0 && err != nil {
					return verdict
				}
			}
			return cmp.Or(verdict, server.Release(command.Context()))
		},
	}
}

func checkServer(ctx context.Context, s *drive.Session) (string, error) {
	var status msg.Status
	err := s.Server.Starting(ctx, func() (err error) {
		status, err = s.Server.Status(ctx, statusPatience)
		return err
	})
	found := fmt.Sprintf("troupe %s, pid %d, home %s", status.Version, status.Pid, status.Home)
	if status.Version != build.Version() {
		found += fmt.Sprintf("; this command is %s, so `troupe stop` lets a matching one start", build.Version())
	}
	return found, err
}

func checkBrowser(ctx context.Context, s *drive.Session) (string, error) {
	var meta msg.Metadata
	err := s.Server.Starting(ctx, func() (err error) {
		meta, err = link.Call(ctx, s.Server, api.CreateBrowser, 0, msg.CreateBrowser{StartOptions: msg.StartOptions{ShowBrowser: new(false)}})
		return err
	})
	if err != nil {
		return "", err
	}
	id, _ := strconv.Atoi(string(meta.BrowserID))
	defer link.Tidy(s.Server, api.Stop, id, msg.Stop{})
	_, err = link.Call(ctx, s.Server, api.Browse, id, msg.Browse{URL: "data:text/html,<title>doctor</title>"})
	return fmt.Sprintf("%s %s (%s) loads a page", meta.BrowserName, meta.BrowserFullVersion, meta.BrowserExecutablePath), err
}

func checkTerminal(ctx context.Context, s *drive.Session) (string, error) {
	id, err := s.OpenShell(ctx, 0, msg.SessionOptions{Ephemeral: true})
	if err != nil {
		return "", err
	}
	defer link.Tidy(s.Server, api.DeleteTerminal, id, msg.DeleteTerminal{TerminalID: id})
	ran, err := link.Call(ctx, s.Server, api.Execute, id, msg.Execute{Command: "true", Timeout: statusPatience.Seconds()})
	if err == nil && (ran.CommandOutcome == nil || msg.Or(ran.ExitCode, 1) != 0) {
		err = fault.Failed.New("a shell started, but `true` ended as %s; look at its start-up files with `troupe terminal attach`", ran.Status)
	}
	return "a shell runs a command", err
}

func checkPages(context.Context, *drive.Session) (string, error) {
	return "this binary has the web terminal and the desktop page", web.CheckBundled()
}

func checkDisplays(_ context.Context, s *drive.Session) (string, error) {
	if !s.Server.IsLocal() {
		return "", fault.Failed.New("not checked, since the server is on another machine")
	}
	for _, program := range []string{"Xtigervnc", "Xvnc"} {
		if path, err := exec.LookPath(program); err == nil {
			return path, nil
		}
	}
	return "", fault.Failed.New("no Xvnc is installed, so the API has no virtual displays; install TigerVNC (tigervnc-standalone-server) for them")
}

// checkModel sends nothing: a request would be billed.
func checkModel(context.Context, *drive.Session) (string, error) {
	m, err := model.Find()
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("%s at %s has a key, which was not tried", m.Name, redact.URL(m.URL)), nil
}
