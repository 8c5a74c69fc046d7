// Package installtest stands in for Chrome for Testing and the Web Store on
// loopback, in their real formats.
package installtest

import (
	"archive/zip"
	"bytes"
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"

	"google.golang.org/protobuf/encoding/protowire"
)

// Version is the one build on offer, also as its milestone and as Stable.
const Version = "136.0.7103.113"

var executables = map[string]string{
	"linux64":     "chrome",
	"linux-arm64": "chrome",
	"mac-x64":     "Google Chrome for Testing.app/Contents/MacOS/Google Chrome for Testing",
	"mac-arm64":   "Google Chrome for Testing.app/Contents/MacOS/Google Chrome for Testing",
}

// Server serves Chrome for Testing at URL, and the Web Store at StoreURL.
type Server struct {
	*httptest.Server
	StoreURL string
	// Downloads counts the archives served.
	Downloads atomic.Int32
	packages  sync.Map
}

// NewServer offers a build whose executable is the given script.
func NewServer(script string) *Server {
	mux := http.NewServeMux()
	s := &Server{Server: httptest.NewServer(mux)}
	s.StoreURL = s.URL + "/service/update2/crx"

	var downloads []any
	for platform, executable := range executables {
		path := "/" + Version + "/" + platform + "/chrome-" + platform + ".zip"
		downloads = append(downloads, map[string]string{"platform": platform, "url": s.URL + path})
		mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
			s.Downloads.Add(1)
			_, _ = w.Write(Zip(File{"chrome-" + platform + "/" + executable, script, 0o755}))
		})
	}
	build := map[string]any{"version": Version, "revision": "1440670", "downloads": map[string]any{"chrome": downloads}}
	for name, catalog := range map[string]map[string]any{
		"known-good-versions":           {"versions": []any{build}},
		"latest-versions-per-milestone": {"milestones": map[string]any{"136": build}},
		"last-known-good-versions":      {"channels": map[string]any{"Stable": build}},
	} {
		mux.HandleFunc("/"+name+"-with-downloads.json", func(w http.ResponseWriter, _ *http.Request) {
			_ = json.NewEncoder(w).Encode(catalog)
		})
	}
	mux.HandleFunc("/service/update2/crx", s.redirectToPackage)
	mux.HandleFunc("/blobs/{id}", func(w http.ResponseWriter, r *http.Request) {
		s.Downloads.Add(1)
		crx, _ := s.packages.Load(r.PathValue("id"))
		_, _ = w.Write(crx.([]byte))
	})
	return s
}

func (s *Server) redirectToPackage(w http.ResponseWriter, r *http.Request) {
	x, _ := url.ParseQuery(r.FormValue("x"))
	_, known := s.packages.Load(x.Get("id"))
	if !known || r.FormValue("response") != "redirect" || !strings.Contains(r.FormValue("acceptformat"), "crx3") {
		w.WriteHeader(http.StatusNoContent)
		return
	}
	http.Redirect(w, r, "/blobs/"+x.Get("id"), http.StatusFound)
}

// Publish puts a package in the store.
func (s *Server) Publish(id string, crx []byte) { s.packages.Store(id, crx) }

// File is an entry of an archive.
type File struct {
	Name, Content string
	Mode          fs.FileMode
}

// Zip archives files.
func Zip(files ...File) []byte {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	for _, file := range files {
		header := &zip.FileHeader{Name: file.Name, Method: zip.Deflate}
		header.SetMode(file.Mode)
		must(must(w.CreateHeader(header)).Write([]byte(file.Content)))
	}
	must(0, w.Close())
	return archive.Bytes()
}

var publisher = sync.OnceValue(func() *rsa.PrivateKey { return must(rsa.GenerateKey(rand.Reader, 1024)) })

// CRX packs and signs an extension.
func CRX(files ...File) (id string, crx []byte) {
	field := func(number protowire.Number, value []byte) []byte {
		return protowire.AppendBytes(protowire.AppendTag(nil, number, protowire.BytesType), value)
	}
	sized := func(prefix string, value []byte) []byte {
		return append(binary.LittleEndian.AppendUint32([]byte(prefix), uint32(len(value))), value...)
	}
	key := must(x509.MarshalPKIXPublicKey(&publisher().PublicKey))
	keyHash := sha256.Sum256(key)
	archive, signed := Zip(files...), field(1, keyHash[:16])
	digest := sha256.Sum256(append(sized("CRX3 SignedData\x00", signed), archive...))
	signature := must(rsa.SignPKCS1v15(nil, publisher(), crypto.SHA256, digest[:]))
	header := append(field(2, append(field(1, key), field(2, signature)...)), field(10000, signed)...)
	id = strings.Map(func(digit rune) rune {
		return 'a' + rune(strings.IndexRune("0123456789abcdef", digit))
	}, hex.EncodeToString(keyHash[:16]))
	return id, append(sized("Cr24\x03\x00\x00\x00", header), archive...)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
