package install

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"

	"github.com/troupe-project/troupe/internal/fault"
)

var validStoreID = regexp.MustCompile(`^[a-p]{32}$`)

// CheckStoreID refuses what cannot be a Web Store extension's id.
func CheckStoreID(id string) error {
	if !validStoreID.MatchString(id) {
		return fault.Invalid("extensionsStoreIds", "has %q, which is not an extension id: 32 letters from a to p, as at the end of its Web Store address", id)
	}
	return nil
}

// Extension returns the folder of an unpacked Web Store extension, which is
// downloaded on first use.
func (i Installer) Extension(ctx context.Context, storeID string) (dir string, err error) {
	if err := CheckStoreID(storeID); err != nil {
		return "", err
	}
	query := url.Values{
		"response":     {"redirect"},
		"acceptformat": {"crx3"},
		// The store withholds what needs a newer browser than the one named.
		"prodversion": {"9999.0.0.0"},
		"x":           {"id=" + storeID + "&installsource=ondemand&uc"},
	}
	what := "extension " + storeID
	dir = filepath.Join(i.Dir, "extensions", storeID)
	err = ensure(ctx, what, dir, cmp.Or(i.WebStoreURL, DefaultWebStoreURL)+"?"+query.Encode(),
		func(ctx context.Context, file *os.File, dir string) error {
			return unpackExtension(ctx, file, dir, storeID)
		})
	if errors.Is(err, errNotFound) {
		return "", fault.Invalid("extensionsStoreIds", "has %s, which the Web Store does not offer; check the id", storeID)
	}
	return dir, explain(ctx, err, what, "check the network, or pass an unpacked copy in extensions")
}

func unpackExtension(ctx context.Context, file *os.File, dir, id string) error {
	archive, key, err := openCRX(file, id)
	if err != nil {
		return err
	}
	if err := unzip(ctx, archive, dir, false); err != nil {
		return err
	}
	// Chromium keeps this name for itself in unpacked extensions.
	if err := os.RemoveAll(filepath.Join(dir, "_metadata")); err != nil {
		return err
	}
	return pinID(filepath.Join(dir, "manifest.json"), key)
}

// manifestStart runs to a manifest's opening brace, past any BOM and comments.
var manifestStart = regexp.MustCompile(`^(?:[\s\x{FEFF}]|//.*\n|/\*(?s:.*?)\*/)*\{`)

// pinID adds the publisher's key, without which an unpacked extension would get
// an id made from its path.
func pinID(manifestPath string, key []byte) error {
	manifest, err := os.ReadFile(manifestPath)
	if err != nil {
		return err
	}
	start := manifestStart.Find(manifest)
	if start == nil {
		return errors.New("its manifest.json is not a JSON object")
	}
	entry := fmt.Appendf(nil, `"key":%q,`, base64.StdEncoding.EncodeToString(key))
	return os.WriteFile(manifestPath, bytes.Join([][]byte{start, entry, manifest[len(start):]}, nil), 0o644)
}
