package terminal

import (
	"bytes"
	"context"
	"fmt"
	"html"
	"regexp"

	"github.com/troupe-project/troupe/actors/kit"
	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/pty/shell"
)

const exportPage = `<!doctype html>
<html lang="en"><meta charset="utf-8"><title>terminal-%d</title>
<body style="background:#14161a;color:#d8dce3"><pre>
%s</pre></body></html>
`

// promptPadding is what zsh and fish print, and rub out, to get a prompt onto a line of its own.
var promptPadding = regexp.MustCompile(`(?m)^[%#⏎] {20,}\n⏎? \n`)

func (t *terminal) export(call *kit.Call, request msg.ExportTerminal) {
	s := t.existing(call)
	if s == nil {
		return
	}
	texts := map[int64]string{}
	for _, c := range t.commands {
		texts[c.job.ID] = c.job.Text
	}
	call.Go(func(context.Context) (any, error) {
		output, err := s.terminal.Retained()
		if err != nil {
			return nil, err
		}
		output = shell.Display(output, s.Nonce, func(id int64) string { return texts[id] })
		if request.Format == "" || request.Format == "download" {
			return msg.Content{Type: "application/octet-stream", Bytes: tail(output, request.Tail), Filename: fmt.Sprintf("terminal-%d.log", t.id)}, nil
		}
		text := promptPadding.ReplaceAll(new(shell.Cleaner).Clean(output), nil)
		text = tail(bytes.ToValidUTF8(text, []byte("\uFFFD")), request.Tail)
		if request.Format == "text" {
			return msg.Content{Type: "text/plain; charset=utf-8", Bytes: text}, nil
		}
		return msg.Content{Type: "text/html; charset=utf-8", Bytes: fmt.Appendf(nil, exportPage, t.id, html.EscapeString(string(text)))}, nil
	})
}

// tail returns the last lines of text, or all of it if lines is 0.
func tail(text []byte, lines int) []byte {
	if lines == 0 {
		return text
	}
	start := len(bytes.TrimSuffix(text, []byte("\n")))
	for ; lines > 0 && start >= 0; lines-- {
		start = bytes.LastIndexByte(text[:start], '\n')
	}
	return text[start+1:]
}
