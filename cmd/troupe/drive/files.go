package drive

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/httpapi/api"
	"github.com/troupe-project/troupe/internal/bom"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/web"
)

// maxUpload leaves room for base64 in a request's body.
const maxUpload = api.MaxJSONBody*3/4 - 64<<10

// save writes a file where the caller is, and says where that is.
func save(what, path string, content io.Reader, mode fs.FileMode) (Result, error) {
	path, err := filepath.Abs(path)
	if err == nil {
		err = write(path, content, mode)
	}
	if err != nil {
		return Result{}, fault.Failed.New("the %s could not be saved (%w); give another path", strings.ToLower(what), err)
	}
	return Result{Text: what + " saved to: " + path, Answer: map[string]string{"path": path}}, nil
}

func write(path string, content io.Reader, mode fs.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, mode)
	if err != nil {
		return err
	}
	// An older file of that name must not leave a secret readable by others.
	if info, failure := file.Stat(); failure == nil && info.Mode().IsRegular() && mode == 0o600 {
		err = file.Chmod(mode)
	}
	if err == nil {
		_, err = io.Copy(file, content)
	}
	return cmp.Or(err, file.Close())
}

func madeUpPath(kind, extension string) string {
	return filepath.Join(".tmp", kind+"s", kind+"-"+strings.ToLower(rand.Text()[:12])+extension)
}

func (s *Session) capture() msg.Capture { return msg.Capture{OnTab: s.onTab()} }

type screenshotOptions struct {
	Path     string `json:"path" doc:"A .png or .jpg file; by default one under .tmp/screenshots."`
	FullPage bool   `json:"full_page" doc:"The whole height of the page."`
}

func (s *Session) saveScreenshot(ctx context.Context, a screenshotOptions) (Result, error) {
	request := msg.Screenshot{Capture: s.capture(), Picture: msg.Picture{FullPage: a.FullPage}, AutoStart: running()}
	if extension := strings.ToLower(filepath.Ext(a.Path)); extension == ".jpg" || extension == ".jpeg" {
		request.Format = "jpeg"
	}
	image, err := call(ctx, s, api.Screenshot, request)
	if err != nil {
		return Result{}, err
	}
	return save("Screenshot", cmp.Or(a.Path, madeUpPath("screenshot", ".png")), bytes.NewReader(image.Bytes), 0o666)
}

type pdfOptions struct {
	Path       string `json:"path" doc:"By default a file under .tmp/pdfs."`
	Format     string `json:"format" doc:"Letter (the default), Legal, Tabloid, Ledger, or A0 to A6."`
	Landscape  bool   `json:"landscape"`
	Background bool   `json:"background" doc:"Print background colours and images."`
}

func (s *Session) savePDF(ctx context.Context, a pdfOptions) (Result, error) {
	request := msg.PDF{Capture: s.capture(), AutoStart: running()}
	request.Format, request.Landscape, request.PrintBackground = a.Format, a.Landscape, a.Background
	pdf, err := call(ctx, s, api.PDF, request)
	if err != nil {
		return Result{}, err
	}
	return save("PDF", cmp.Or(a.Path, madeUpPath("pdf", ".pdf")), bytes.NewReader(pdf.Bytes), 0o666)
}

type statePath struct {
	Path string `json:"path" rule:"required,min=1"`
}

func (s *Session) saveState(ctx context.Context, a statePath) (Result, error) {
	state, err := call(ctx, s, api.StorageState, msg.GetStorageState{AutoStart: running()})
	if err != nil {
		return Result{}, err
	}
	return save("State", a.Path, strings.NewReader(JSON(state)+"\n"), 0o600)
}

type downloadOptions struct {
	ID   string `json:"id" rule:"required,min=1" doc:"As list_downloads, or the click that started it, printed."`
	Path string `json:"path" rule:"required,min=1"`
}

func (s *Session) saveDownload(ctx context.Context, a downloadOptions) (result Result, err error) {
	if _, err := s.Tabs(ctx); err != nil {
		return result, err
	}
	err = s.Server.Do(ctx, func(ctx context.Context) error {
		response, err := s.Server.Client.Send(ctx, api.GetDownload.Operation, s.BrowserID, msg.GetDownload{ID: a.ID})
		if err != nil {
			return err
		}
		defer response.Body.Close()
		result, err = save("Download", a.Path, response.Body, 0o666)
		return err
	})
	return result, err
}

type scriptFile struct {
	Path      string `json:"script_path" rule:"required,min=1" doc:"A JavaScript file: statements, or a function to call."`
	Arguments string `json:"args_json" doc:"JSON to pass to the function."`
}

func (s *Session) runScript(ctx context.Context, a scriptFile) (Result, error) {
	if a.Arguments != "" && !json.Valid([]byte(a.Arguments)) {
		return Result{}, fault.Invalid("args_json", `must be JSON, like {"limit": 5}`)
	}
	content, err := readUpTo(a.Path, maxUpload)
	if err != nil {
		return Result{}, err
	}
	source := string(bom.Decode(content))
	if a.Arguments != "" {
		source = fmt.Sprintf("(%s\n)(JSON.parse(%s))", strings.TrimRight(source, "; \t\r\n"), JSON(a.Arguments))
	}
	return s.evaluate(ctx, source, web.MainWorld)
}

func readUpTo(path string, limit int) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fault.Failed.New("%w; a relative path starts from the folder that you are in", err)
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, int64(limit)+1))
	if len(content) > limit {
		return nil, fault.Failed.New("%s takes this call over its limit of %d bytes; send less at once", path, maxUpload)
	}
	return content, err
}

// Files are files of the caller's, for a page.
type Files struct {
	Paths []string `json:"file_path" rule:"required,min=1" doc:"One file, or several."`
}

func (f Files) read() (web.Action, error) {
	action, left := web.Action{Kind: web.Upload}, maxUpload
	for _, path := range f.Paths {
		data, err := readUpTo(path, left)
		if err != nil {
			return action, err
		}
		left -= len(data)
		action.Files = append(action.Files, web.File{Name: filepath.Base(path), Data: data})
	}
	return action, nil
}

type selectedUpload struct {
	Selection
	Files
	Nth
}

func (s *Session) uploadBySelector(ctx context.Context, a selectedUpload) (Result, error) {
	action, err := a.read()
	if err != nil {
		return Result{}, err
	}
	return s.actOnSelected(ctx, "Uploaded to", a.Selection, a.Nth, action)
}

type describedUpload struct {
	Described
	Files
}

func (s *Session) upload(ctx context.Context, a describedUpload) (Result, error) {
	action, err := a.read()
	if err != nil {
		return Result{}, err
	}
	return s.actOnDescribed(ctx, "Uploaded to", a.Described, msg.Act{Action: action})
}
