package terminal

import (
	"bytes"
	"context"
	"io/fs"
	"os"
	"strings"

	"github.com/troupe-project/troupe/actors/kit"
	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/pty/drop"
	"github.com/troupe-project/troupe/pty/screen"
	"github.com/troupe-project/troupe/pty/shell"
	"github.com/troupe-project/troupe/pty/ssh"
)

// drops are kept in the temporary directory, since a session's user may not be
// able to enter the server's home. They last as long as their terminal.
func (c *shared) drops() drop.Store { return drop.Store{Parent: os.TempDir(), Server: string(c.Home)} }

// serveDrop serves the requests that send files.
func (t *terminal) serveDrop(call *kit.Call) {
	id, store := t.id, t.drops()
	named := func(open msg.OpenDrop) drop.Drop {
		return drop.Drop{Store: store, Terminal: id, ID: open.Drop, Token: open.Token}
	}
	switch request := call.Request.(type) {
	case msg.BeginDrop:
		t.dropping(call, func(context.Context, *session) (any, error) {
			begun, err := store.Begin(id)
			return msg.OpenDrop{Drop: begun.ID, Token: begun.Token}, err
		})
	case msg.UploadSlice:
		call.Go(func(context.Context) (any, error) { return upload(named(request.OpenDrop), request) })
	case msg.CommitDrop:
		t.dropping(call, func(ctx context.Context, s *session) (any, error) { return s.deliver(ctx, named(request.OpenDrop)) })
	case msg.DropFiles:
		t.dropping(call, func(ctx context.Context, s *session) (any, error) {
			begun, err := store.Begin(id)
			if err != nil {
				return nil, err
			}
			defer begun.Discard()
			if err := stage(begun, "", request.Items); err != nil {
				return nil, err
			}
			return s.deliver(ctx, begun)
		})
	default:
		call.Refuse()
	}
}

// dropping answers a call beside the actor, if there is a prompt to paste at.
func (t *terminal) dropping(call *kit.Call, work func(context.Context, *session) (any, error)) {
	s := t.session
	if !s.live() {
		call.Fail(t.input(nil))
		return
	}
	call.Go(func(ctx context.Context) (any, error) { return work(ctx, s) })
}

func upload(to drop.Drop, slice msg.UploadSlice) (uploaded msg.Uploaded, err error) {
	if uploaded.Path = slice.Path; slice.Dir {
		return uploaded, to.MakeFolder(slice.Path)
	}
	uploaded.Size, err = to.Write(slice.Path, slice.Offset, slice.Content)
	return uploaded, err
}

func stage(to drop.Drop, folder string, items []msg.DropItem) error {
	seen := map[string]bool{}
	for _, item := range items {
		path := folder + item.Name
		if seen[path] || strings.Contains(item.Name, "/") {
			return fault.Invalid("items", "has the name %.200q; each needs one of its own, without a /", path)
		}
		seen[path] = true
		isFolder := item.Dir || item.Items != nil
		if _, err := upload(to, msg.UploadSlice{Path: path, Dir: isFolder, Content: bytes.NewReader(item.B64)}); err != nil {
			return err
		}
		if err := stage(to, path+"/", item.Items); err != nil {
			return err
		}
	}
	return nil
}

// deliver gives the files to the session, and pastes their paths.
func (s *session) deliver(ctx context.Context, files drop.Drop) (any, error) {
	paths, err := s.receive(ctx, files)
	if err != nil {
		return nil, err
	}
	var text strings.Builder
	for _, path := range paths {
		text.WriteString(shell.Quote(path) + " ")
	}
	if err := s.shell.Input(screen.Paste(text.String(), s.view.Status().Modes.BracketedPaste())); err != nil {
		return nil, fault.From(err).With("paths", paths)
	}
	return msg.Dropped{Paths: paths}, nil
}

func (s *session) receive(ctx context.Context, files drop.Drop) ([]string, error) {
	if far, remote := s.terminal.(*ssh.Terminal); remote {
		return files.Send(func(content fs.FS) (string, error) { return far.Host.Receive(ctx, content) })
	}
	return files.Commit(s.Local.Program.User)
}
