package install

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"time"
)

const (
	maxDownload   = 2 << 30
	progressEvery = 2 * time.Second
)

// stallLimit is how long a server may send nothing.
var stallLimit = 30 * time.Second

var errNotFound = errors.New("the server does not have it")

// download copies url to w, logging its progress.
func download(ctx context.Context, what, url string, w io.Writer) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(stallLimit, func() { cancel(fmt.Errorf("the server sent nothing for %s", stallLimit)) })
	defer stall.Stop()

	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	switch response.StatusCode {
	case http.StatusOK:
	case http.StatusNotFound, http.StatusNoContent:
		return errNotFound
	default:
		return fmt.Errorf("%s answered %s", request.URL.Host, response.Status)
	}

	slog.Info("downloading", "what", what, "bytes", response.ContentLength)
	meter := &progress{what: what, total: response.ContentLength, stall: stall, logged: time.Now()}
	if _, err := io.Copy(io.MultiWriter(meter, w), response.Body); err != nil {
		return err
	}
	slog.Info("downloaded", "what", what, "bytes", meter.received)
	return nil
}

type progress struct {
	what            string
	total, received int64
	stall           *time.Timer
	logged          time.Time
}

func (p *progress) Write(chunk []byte) (int, error) {
	p.stall.Reset(stallLimit)
	p.received += int64(len(chunk))
	if p.received > maxDownload {
		return 0, fmt.Errorf("the download is over the limit of %d GiB", maxDownload>>30)
	}
	if time.Since(p.logged) >= progressEvery {
		p.logged = time.Now()
		slog.Info("downloading", "what", p.what, "received", p.received, "bytes", p.total)
	}
	return len(chunk), nil
}
