package render

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/image/font"
	"golang.org/x/image/font/opentype"

	"github.com/troupe-project/troupe/internal/child"
)

// One picture asks fontconfig at most maxSearches times, within searchTime.
const (
	maxSearches = 32
	searchTime  = 10 * time.Second
	// maxCandidates allows for fonts that cannot be parsed.
	maxCandidates = 4
)

// fallback has the machine's own fonts, for characters that Go Mono lacks.
type fallback struct {
	options  *opentype.FaceOptions
	faces    []font.Face
	files    []*os.File
	searches int
	began    time.Time
}

// faceFor returns nil if no font has the character's outline.
func (f *fallback) faceFor(r rune) font.Face {
	for _, face := range f.faces {
		if hasOutline(face, r) {
			return face
		}
	}
	if f.searches++; f.searches > maxSearches {
		return nil
	}
	for _, found := range f.search(r) {
		if face, err := f.open(found); err == nil && hasOutline(face, r) {
			f.faces = append(f.faces, face)
			return face
		}
	}
	return nil
}

func hasOutline(face font.Face, r rune) bool {
	bounds, _, ok := face.GlyphBounds(r)
	return ok && !bounds.Empty()
}

// search returns "INDEX PATH" for some upright, regular fonts that have the character.
func (f *fallback) search(r rune) []string {
	ctx, cancel := context.WithDeadline(context.Background(), f.began.Add(searchTime))
	defer cancel()
	pattern := fmt.Sprintf(":regular:roman:outline=true:color=false:charset=%x", r)
	output, _ := child.Output(ctx, exec.Command("fc-list", "-f", "%{index} %{file}\n", pattern))
	found := slices.Sorted(strings.Lines(string(output)))
	return found[:min(len(found), maxCandidates)]
}

func (f *fallback) open(found string) (font.Face, error) {
	number, path, _ := strings.Cut(strings.TrimSpace(found), " ")
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	f.files = append(f.files, file)
	collection, err := opentype.ParseCollectionReaderAt(file)
	if err != nil {
		return nil, err
	}
	index, _ := strconv.Atoi(number)
	parsed, err := collection.Font(index & 0xffff) // The higher bits name an instance of a variable font.
	if err != nil {
		return nil, err
	}
	return opentype.NewFace(parsed, f.options)
}

func (f *fallback) close() {
	for _, file := range f.files {
		file.Close()
	}
}
