package agent

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"sync"

	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/web"
)

// upload gives the files to a file input, or clicks the target and gives them to the chooser that opens.
func (r *run) upload(ctx context.Context, aimed plan) (obstacle string, err error) {
	paths, err := r.uploads.save(r.before.Document, r.action.Files)
	if err != nil {
		return "", fault.Storage.New("the files could not be kept for the page to read: %w", err)
	}
	if aimed.By == "files" {
		r.outcome = web.Unknown
		return "", aimed.at.frame.SetFiles(ctx, callOf("subjectElement", nil), paths)
	}
	missed := errors.New("the click went astray")
	err = r.page.ChooseFiles(ctx, paths, func() error {
		if obstacle, err = r.send(ctx, aimed, inputFor(r.action, aimed.Point)); obstacle != "" {
			return missed
		}
		return err
	})
	if obstacle != "" {
		return obstacle, nil
	}
	if r.outcome == web.Completed {
		err = timedOut(err, "fileChooser", "for a file chooser", "the element was clicked, and opened none")
	}
	return "", err
}

// uploads keeps files on disk for as long as the document that was given them may read them.
type uploads struct {
	parent string

	mu       sync.Mutex
	dir      string
	document int
	saved    int
}

func (u *uploads) save(document int, files []web.File) ([]string, error) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.dir == "" || document != u.document {
		if err := errors.Join(os.RemoveAll(u.dir), os.MkdirAll(u.parent, 0o700)); err != nil {
			return nil, err
		}
		dir, err := os.MkdirTemp(u.parent, "upload-")
		if err != nil {
			return nil, err
		}
		u.dir, u.document = dir, document
	}
	paths := make([]string, len(files))
	for i, file := range files {
		// Each has a folder of its own, since names may repeat.
		u.saved++
		paths[i] = filepath.Join(u.dir, strconv.Itoa(u.saved), file.Name)
		if err := errors.Join(os.Mkdir(filepath.Dir(paths[i]), 0o700), os.WriteFile(paths[i], file.Data, 0o600)); err != nil {
			return nil, err
		}
	}
	return paths, nil
}

func (u *uploads) remove() {
	u.mu.Lock()
	defer u.mu.Unlock()
	_ = os.RemoveAll(u.dir)
	u.dir = ""
}
