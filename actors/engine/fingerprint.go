package engine

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"os"

	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/params"
)

// DefaultFingerprint is used when none is named. It need not have a file.
const DefaultFingerprint = "default"

func defaultViewport() *msg.Viewport { return &msg.Viewport{Width: 1920, Height: 1080} }

// fingerprintFor layers what a browser presents, the most specific last, and
// says which layer gave the viewport.
func (c Config) fingerprintFor(options msg.StartOptions) (result msg.Fingerprint, viewportSource string, err error) {
	saved, err := c.readFingerprint(cmp.Or(options.FingerprintID, DefaultFingerprint))
	if err != nil {
		return result, "", err
	}
	topLevel := msg.Fingerprint{Identity: options.Identity, Viewport: options.Viewport}
	topLevel.Viewport.Set = topLevel.Viewport.Set || msg.Or(options.NoViewport, false)
	builtIn := msg.Fingerprint{Viewport: msg.Nullable[msg.Viewport]{Set: true, Value: defaultViewport()}}
	for _, layer := range []struct {
		msg.Fingerprint
		source string
	}{
		{builtIn, "default"},
		{saved, "fingerprint"},
		{msg.Or(options.UserProfile, msg.Fingerprint{}), "options"},
		{topLevel, "options"},
	} {
		result = msg.Overlay(result, layer.Fingerprint)
		if layer.Viewport.Set {
			viewportSource = layer.source
		}
	}
	return result, viewportSource, nil
}

func (c Config) readFingerprint(id string) (fingerprint msg.Fingerprint, err error) {
	path := c.Home.Path("fingerprints", id+".json")
	data, err := os.ReadFile(path)
	switch {
	case errors.Is(err, fs.ErrNotExist) && id == DefaultFingerprint:
		return fingerprint, nil
	case errors.Is(err, fs.ErrNotExist):
		return fingerprint, fault.Invalid("fingerprintId", "%q is unknown; save it as %s", id, path)
	case err == nil:
		decoder := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(data, []byte("\uFEFF"))))
		decoder.DisallowUnknownFields()
		if err = decoder.Decode(&fingerprint); err == nil {
			err = params.Check(fingerprint)
		}
	}
	if err != nil {
		return fingerprint, fault.Invalid("fingerprintId", "%q cannot be used; fix %s: %v", id, path, err)
	}
	return fingerprint, nil
}
