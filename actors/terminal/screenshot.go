package terminal

import (
	"cmp"
	"context"
	"fmt"
	"image/color"
	"os"
	"path/filepath"
	"strings"

	"github.com/troupe-project/troupe/actors/kit"
	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/record"
	"github.com/troupe-project/troupe/pty/render"
	"github.com/troupe-project/troupe/pty/screen"
)

const defaultFontSize = 16

func (t *terminal) screenshot(call *kit.Call, request msg.DrawScreen) {
	format := strings.Replace(cmp.Or(request.Format, "png"), "jpg", "jpeg", 1)
	path := t.Home.Path("screenshots", fmt.Sprintf("terminal-%d-%d.%s", t.id, record.NewID(), format))
	beside(t, call, request, func(s *session, _ context.Context, request msg.DrawScreen) (any, error) {
		picture, err := draw(s.view.Snapshot(0).Frame, request, format)
		content := msg.Content{Type: "image/" + format, Bytes: picture}
		if err == nil && request.Save {
			content.Filename, err = filepath.Base(path), save(path, picture)
		}
		return content, err
	})
}

func draw(frame screen.Frame, request msg.DrawScreen, format string) ([]byte, error) {
	foreground, err := colorOr(screen.Foreground, "foreground", request.Foreground)
	if err != nil {
		return nil, err
	}
	background, err := colorOr(screen.Background, "background", request.Background)
	if err != nil {
		return nil, err
	}
	picture, err := render.Draw(frame, render.Options{FontSize: cmp.Or(request.FontSize, defaultFontSize), Foreground: foreground, Background: background})
	if err != nil {
		return nil, err
	}
	return render.Encode(picture, format)
}

func colorOr(fallback color.RGBA, parameter, given string) (color.RGBA, error) {
	if given == "" {
		return fallback, nil
	}
	parsed, ok := render.ParseColor(given)
	if !ok {
		return parsed, fault.Invalid(parameter, "must be a CSS colour name such as navy, or hex digits such as 1e90ff")
	}
	return parsed, nil
}

func save(path string, picture []byte) error {
	err := os.MkdirAll(filepath.Dir(path), 0o700)
	if err == nil {
		err = os.WriteFile(path, picture, 0o600)
	}
	if err != nil {
		return fault.Storage.New("the screenshot could not be saved (%w); make room, or leave out save", err)
	}
	return nil
}
