package drive

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/cmd/troupe/link"
	"github.com/troupe-project/troupe/httpapi/api"
	"github.com/troupe-project/troupe/httpapi/client"
	"github.com/troupe-project/troupe/internal/fault"
)

// Run runs a command in a terminal, and hands over its output as it comes. If ctx
// ends or output fails, the command is interrupted.
func (s *Session) Run(ctx context.Context, id int, request msg.Execute, output func(msg.CommandOutput) error) (ran msg.CommandResult, command msg.CommandRef, err error) {
	request.Wait = new(false)
	// Without the answer there would be no way to interrupt it.
	queued, err := callShell(context.WithoutCancel(ctx), s, api.Execute, id, request)
	if err != nil {
		return ran, command, err
	}
	command.CommandID, _ = strconv.ParseInt(string(queued.CommandID), 10, 64)
	err = s.Server.Do(ctx, func(ctx context.Context) error {
		return client.Follow(ctx, s.Server.Client, api.StreamCommand, id, msg.StreamCommand{CommandRef: command}, func(name string, data []byte) error {
			if name == "result" {
				return json.Unmarshal(data, &ran)
			}
			var piece msg.CommandOutput
			if err := json.Unmarshal(data, &piece); err != nil {
				return err
			}
			return output(piece)
		})
	})
	if ran.CommandOutcome == nil {
		err = cmp.Or(err, error(fault.Failed.New("the server went away before the command ended; see `troupe terminal ls`")))
	}
	if err != nil {
		link.Tidy(s.Server, api.AbortCommand, id, msg.AbortCommand{CommandRef: command})
	}
	return ran, command, err
}

type shellCommand struct {
	Command string `json:"command" rule:"required,min=1"`
	Timeout
	WhichShell
}

func (s *Session) runInShell(ctx context.Context, a shellCommand) (Result, error) {
	id, err := s.shell(ctx, a.WhichShell)
	if err != nil {
		return Result{}, err
	}
	var output tail
	request := msg.Execute{Command: a.Command, Timeout: a.Seconds}
	if a.Terminal == 0 {
		// If the terminal is gone, the command starts another.
		request.SessionOptions = ownShellOptions
	}
	ran, _, err := s.Run(ctx, id, request, output.add)
	if fault.NothingOpen.Is(err) {
		// The shell has ended, and its server with it.
		if _, err = s.OpenShell(ctx, id, request.SessionOptions); err == nil {
			ran, _, err = s.Run(ctx, id, request, output.add)
		}
	}
	if err != nil {
		return Result{}, err
	}
	ending := fmt.Sprintf("[exit code %d]", msg.Or(ran.ExitCode, 0))
	switch {
	case !ran.Started:
		return Result{}, fault.Failed.New("%s.\nRead the screen to see what has the terminal; sending the key ctrl+c interrupts it", ran.Stderr)
	case ran.TimedOut:
		ending = fmt.Sprintf("[still running after %gs: read the screen, or send ctrl+c]", a.Seconds)
	case ran.ExitCode == nil || ran.Stderr != "":
		ending = fmt.Sprintf("[%s] %s", ran.Status, ran.Stderr)
	}
	return Result{Text: strings.TrimPrefix(strings.TrimSuffix(output.String(), "\n")+"\n"+ending, "\n")}, nil
}

// tail keeps the end of an output, which tells the most.
type tail struct {
	text    []byte
	dropped int
}

func (t *tail) add(piece msg.CommandOutput) error {
	t.dropped += int(piece.Skipped)
	if t.text = append(t.text, piece.Text...); len(t.text) > 16*bodyChars {
		t.trim()
	}
	return nil
}

func (t *tail) trim() {
	if over := utf8.RuneCount(t.text) - bodyChars; over > 0 {
		_, kept := cutAt(string(t.text), over)
		t.text, t.dropped = append(t.text[:0], kept...), t.dropped+over
	}
}

func (t *tail) String() string {
	if t.trim(); t.dropped > 0 {
		return fmt.Sprintf("[the first %d characters are left out]\n%s", t.dropped, t.text)
	}
	return string(t.text)
}
