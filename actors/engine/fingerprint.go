package engine

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"reflect"

	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/internal/bom"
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
		fingerprint, err = parseFingerprint(bom.Decode(data))
	}
	if err != nil {
		return fingerprint, fault.Invalid("fingerprintId", "%q cannot be used; fix %s: %v", id, path, err)
	}
	return fingerprint, nil
}

func parseFingerprint(data []byte) (fingerprint msg.Fingerprint, err error) {
	// The decoder alone would say nothing of where, nor of text after the object.
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(data, new(any))); ok {
		return fingerprint, fmt.Errorf("it is not valid JSON at line %d (%w)", 1+bytes.Count(data[:syntax.Offset], []byte("\n")), syntax)
	}
	// Nor could it tell a missing number from 0.
	if _, err := params.Bind(reflect.TypeOf(fingerprint), params.Input{Body: data}); err != nil {
		return fingerprint, err
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&fingerprint); err != nil {
		return fingerprint, err
	}
	return fingerprint, params.Check(fingerprint)
}
