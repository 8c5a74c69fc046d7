// Package cli holds the commands that are clients of a server.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"unicode"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/troupe-project/troupe/cmd/troupe/drive"
	"github.com/troupe-project/troupe/httpapi/api"
	"github.com/troupe-project/troupe/internal/fault"
)

// Commands returns the commands, to add to the root.
func Commands() []*cobra.Command {
	return []*cobra.Command{browserFamily().command(), terminalFamily().command(), mcpCommand(), authCommand(), doctorCommand(), versionCommand(), skillCommand()}
}

// exitCodes has each fault whose exit code is not 1.
var exitCodes = map[fault.Code]int{
	fault.Usage: 2, fault.Validation: 2,
	fault.NothingOpen: 3, fault.TabNotFound: 3,
	fault.TabClaimed:   4,
	fault.NoModel:      5,
	fault.EnginePinned: 6, fault.BackendMismatch: 6,
}

// ExitCode is how the process ends after err.
func ExitCode(err error) int {
	if code, ok := errors.AsType[Exit](err); ok {
		return int(code)
	}
	for kind, code := range exitCodes {
		if kind.Is(err) {
			return code
		}
	}
	return 1
}

// Exit is an error that has been told already, or needs no telling.
type Exit int

func (e Exit) Error() string { return fmt.Sprint("exit code ", int(e)) }

// nextSteps say in a command's words what the API says in its own.
var nextSteps = map[fault.Code]string{
	fault.TabClaimed:    "troupe browser tab open NAME --who YOU, then -t NAME on every command",
	fault.StaleSnapshot: "troupe browser snapshot",
	fault.PageCrashed:   "troupe browser go_to URL opens the tab anew",
	fault.Unauthorized:  "set TROUPE_TOKEN",
	fault.BrowserLaunch: "troupe doctor",

	fault.UnexpectedDialog: "to answer it, click with --dialog accept",
}

func failureText(err error, asJSON bool) string {
	f := fault.From(err)
	message := err.Error()
	if step := nextSteps[f.Code]; step != "" {
		message += "\nNext: " + step
	} else if id := f.Details["downloadId"]; id != nil {
		message += fmt.Sprintf("\nNext: troupe browser save_download %v PATH", id)
	} else if (f.Code == fault.Navigation && f.Details["reason"] != "no-history") || f.Code == fault.ProxyAuth {
		message = "BrowserNavigationError (" + strings.Replace(f.Code.Name, "NAVIGATION_ERROR", "NAVIGATION_NETWORK_ERROR", 1) + "): " + message
	}
	if asJSON {
		message = drive.JSON(api.Failure{Error: err.Error(), Code: f.Code.Name, Details: f.Details})
	}
	return message
}

// note prints a remark on standard error.
func note(text string) { printLine(os.Stderr, text) }

func resultText(result drive.Result, asJSON bool) string {
	switch {
	case !asJSON:
		return result.Text
	case result.Answer == nil:
		return drive.JSON(map[string]string{"text": result.Text})
	default:
		return drive.JSON(result.Answer)
	}
}

func printLine(to *os.File, text string) {
	if isTerminal(to) {
		text = harmless(text)
	}
	fmt.Fprint(to, asLine(text))
}

func asLine(text string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + "\n"
}

// harmless keeps a page's text from steering the terminal that it is printed on.
func harmless(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\n"))
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// untilSignal ends when the user, or a supervisor, asks the process to.
func untilSignal(ctx context.Context) (context.Context, context.CancelFunc) {
	return signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
}
