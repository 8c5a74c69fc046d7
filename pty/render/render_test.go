package render

import (
	"bytes"
	"image"
	"image/color"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/pty/screen"
)

var (
	white = color.RGBA{255, 255, 255, 255}
	black = color.RGBA{0, 0, 0, 255}
	plain = Options{FontSize: 16, Foreground: white, Background: black}
)

func drawn(t *testing.T, cols, rows int, output string) *image.RGBA {
	s := screen.New(cols, rows)
	s.Feed([]byte("\x1b[?25l" + output))
	picture, err := Draw(s.Frame(0), plain)
	require.NoError(t, err)
	return picture
}

func TestEveryFormatKeepsColours(t *testing.T) {
	picture := drawn(t, 9, 1, "abc\x1b[48;2;200;30;60m   \x1b[0;32mdef")
	for _, format := range []string{"png", "jpeg", "gif"} {
		data, err := Encode(picture, format)
		require.NoError(t, err)
		decoded, name, err := image.Decode(bytes.NewReader(data))
		require.NoError(t, err)
		assert.Equal(t, format, name)
		r, g, b, _ := decoded.At(picture.Rect.Dx()/2, picture.Rect.Dy()/2).RGBA()
		assert.InDeltaSlice(t, []uint32{200, 30, 60}, []uint32{r >> 8, g >> 8, b >> 8}, 6, format)
	}
}

// flood counts the black pixels that can be reached from a point.
func flood(picture *image.RGBA, at image.Point) int {
	if !at.In(picture.Rect) || picture.RGBAAt(at.X, at.Y) != black {
		return 0
	}
	picture.SetRGBA(at.X, at.Y, white)
	n := 1
	for _, step := range []image.Point{{1, 0}, {-1, 0}, {0, 1}, {0, -1}} {
		n += flood(picture, at.Add(step))
	}
	return n
}

func TestBoxesHaveNoSeams(t *testing.T) {
	for _, box := range []string{"┌─┐│ │└─┘", "┏━┓┃ ┃┗━┛", "╔═╗║ ║╚═╝", "╭─╮│ │╰─╯", "╒═╕│ │╘═╛", "▛▀▜▌ ▐▙▄▟"} {
		picture := drawn(t, 3, 3, box)
		assert.Positive(t, flood(picture, picture.Rect.Size().Div(2)), box)
		assert.Equal(t, black, picture.RGBAAt(0, 0), "the inside of %s leaks", box)
	}
}

func TestTextChangesThePicture(t *testing.T) {
	seen := map[string]string{}
	for _, text := range []string{"", "e", "e\u0301", "\x1b[1me", "\x1b[2me", "\x1b[3me", "\x1b[4me", "\x1b[7me", "\x1b[9me", "漢", "字", "\U0010fffd", "⠋", "⠙", "\x1b[?25h"} {
		pixels := string(drawn(t, 3, 1, text).Pix)
		require.NotContains(t, seen, pixels, "%q looks like %q", text, seen[pixels])
		seen[pixels] = text
	}
	assert.Equal(t, drawn(t, 3, 1, "").Pix, drawn(t, 3, 1, "\x1b[8me").Pix)
}

func TestHugePictureIsRefused(t *testing.T) {
	_, err := Draw(screen.New(1000, 1000).Frame(0), plain)
	assert.True(t, fault.Validation.Is(err))
}

func TestParseColor(t *testing.T) {
	for _, text := range []string{"White", "#fff", "FFFFFF"} {
		c, ok := ParseColor(text)
		assert.True(t, ok, text)
		assert.Equal(t, white, c)
	}
	_, ok := ParseColor("blurple")
	assert.False(t, ok)
}
