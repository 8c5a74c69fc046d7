package cli

import (
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"syscall"

	"github.com/troupe-project/troupe/cmd/troupe/drive"
	"github.com/troupe-project/troupe/cmd/troupe/link"
	"github.com/troupe-project/troupe/cmd/troupe/quick"
)

// Deputy runs, inside a server, the commands that package quick sends it.
func Deputy(server *link.Server) http.Handler {
	families := map[string]family{"browser": browserFamily(), "terminal": terminalFamily()}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		who, line, _ := strings.Cut(strings.TrimSuffix(string(body), "\x00"), "\x00")
		words := strings.Split(line, "\x00")
		f := families[words[0]]
		// The caller explains what this server, which may be older, cannot parse.
		call, err := f.parse(words[1:])
		if err != nil || f.needsCaller(call) {
			w.WriteHeader(http.StatusNoContent)
			return
		}
		var notes strings.Builder
		note := func(text string) { notes.WriteString(asLine(harmless(text))) }
		result, err := f.call(r.Context(), &drive.Session{Server: server, Who: who, Note: note, Deputy: true}, call)
		switch {
		case errors.Is(err, drive.ErrCallerNeeded):
			w.WriteHeader(http.StatusNoContent)
		case err != nil:
			note(failureText(err, call.asJSON))
			_, _ = w.Write(quick.Frame(ExitCode(err), notes.String(), ""))
		default:
			_, _ = w.Write(quick.Frame(0, notes.String(), asLine(resultText(result, call.asJSON))))
		}
	})
}

func (f family) needsCaller(call invocation) bool {
	return !slices.Contains(f.forDeputy, call.function) || call.function.UsesFiles || call.words.flags.Has("stdin") || call.words.flags.Has("engine")
}

// awaitDeputy waits for a command that the server is running, if there is one. It
// returns nil if the command is still this process's to run.
func (f family) awaitDeputy(ctx context.Context, server *link.Server, call invocation) error {
	// What the server would only decline, such as close, does not wait for a frozen one.
	if quick.Sent == 0 || f.needsCaller(call) {
		return nil
	}
	// Non-blocking, so that closing it ends a read.
	_ = syscall.SetNonblock(quick.Sent, true)
	socket := os.NewFile(uintptr(quick.Sent), "server")
	defer socket.Close()
	var response []byte
	err := server.Do(ctx, func(ctx context.Context) error {
		defer context.AfterFunc(ctx, func() { socket.Close() })()
		response, _ = io.ReadAll(socket)
		return ctx.Err()
	})
	if err != nil {
		return err
	}
	if code, ran := quick.Deliver(response); ran {
		return Exit(code)
	}
	return nil
}
