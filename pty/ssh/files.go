package ssh

import (
	"archive/tar"
	"context"
	"errors"
	"io/fs"
	"strings"

	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/pty/shell"
)

// Receive copies files into a new private folder on the far machine, and returns its path.
// The folder goes with the connection.
func (h *Host) Receive(ctx context.Context, files fs.FS) (folder string, err error) {
	folder, made, err := h.run("mktemp -d " + shell.Quote(h.Path("drop-XXXXXX")))
	if err != nil {
		return "", err
	}
	if !made {
		return "", fault.Storage.New("no folder for the files could be made on %s; make room in its temporary directory", h.address)
	}
	if err := h.unpack(ctx, files, folder); err != nil {
		_, _, _ = h.run("rm -rf " + shell.Quote(folder))
		return "", err
	}
	return folder, nil
}

func (h *Host) unpack(ctx context.Context, files fs.FS, folder string) error {
	session, err := h.client.NewSession()
	if err != nil {
		return h.errLost()
	}
	defer session.Close()
	defer context.AfterFunc(ctx, func() { session.Close() })()
	var complaint strings.Builder
	session.Stderr = &complaint
	stdin, _ := session.StdinPipe() // It fails only after Start.
	if err := session.Start("tar -xof - -C " + shell.Quote(folder)); err != nil {
		return h.errLost()
	}
	archive := tar.NewWriter(stdin)
	err = errors.Join(archive.AddFS(files), archive.Close())
	stdin.Close()
	if err = errors.Join(err, session.Wait()); err != nil {
		return fault.Storage.New("the files could not be copied to %s (%v: %.300s); it needs tar, and room", h.address, err, complaint.String())
	}
	return nil
}
