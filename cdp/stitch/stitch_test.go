package stitch

import (
	"bytes"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/web"
)

func encode(t require.TestingT, whole *image.RGBA, top, bottom int) []byte {
	var file bytes.Buffer
	require.NoError(t, png.Encode(&file, whole.SubImage(image.Rect(0, top, whole.Rect.Dx(), bottom))))
	return file.Bytes()
}

// The encoder picks a filter for each row, so random pixels meet all of them.
func TestStripsJoinIntoTheSamePixels(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		whole := image.NewRGBA(image.Rect(0, 0, rapid.IntRange(1, 9).Draw(t, "width"), 12))
		whole.Pix = rapid.SliceOfN(rapid.Byte(), len(whole.Pix), len(whole.Pix)).Draw(t, "pixels")
		for i := 3; i < len(whole.Pix); i += 4 {
			whole.Pix[i] = 255
		}
		var joiner pngJoiner
		for top, step := 0, rapid.IntRange(1, 5).Draw(t, "step"); top < 12; top += step {
			require.NoError(t, joiner.add(encode(t, whole, top, top+step)))
		}
		file, err := joiner.finish()
		require.NoError(t, err)
		joined, err := png.Decode(bytes.NewReader(file))
		require.NoError(t, err)
		require.Equal(t, whole, joined)
	})
}

func striped(width, height int) *image.RGBA {
	whole := image.NewRGBA(image.Rect(0, 0, width, height))
	for y := range height {
		for x := range width {
			whole.SetRGBA(x, y, color.RGBA{uint8(y * 7), uint8(y >> 8), uint8(x * 9), 255})
		}
	}
	return whole
}

func TestAJoinedJPEGShowsWhatTheWholePictureWould(t *testing.T) {
	// Widths of whole and part blocks, and heights past the eight restart markers.
	for _, size := range []image.Point{{1, 1}, {16, 32}, {33, 170}} {
		whole, joiner := striped(size.X, size.Y), jpegJoiner{quality: 80}
		for top := 0; top < size.Y; top += 25 {
			require.NoError(t, joiner.add(encode(t, whole, top, top+25)))
		}
		file, err := joiner.finish()
		require.NoError(t, err)
		joined, err := jpeg.Decode(bytes.NewReader(file))
		require.NoError(t, err)
		var direct bytes.Buffer
		require.NoError(t, jpeg.Encode(&direct, whole, &jpeg.Options{Quality: 80}))
		wanted, err := jpeg.Decode(&direct)
		require.NoError(t, err)
		assert.Equal(t, wanted, joined)
	}
}

func TestStripsOfAScaledPageMeetExactly(t *testing.T) {
	const scale = 1.5
	whole := striped(1, 33_000)
	file, err := Take(driver.Shot{Clip: &web.Rect{Width: 1 / scale, Height: 33_000 / scale}}, scale, func(strip driver.Shot) ([]byte, error) {
		require.LessOrEqual(t, strip.Clip.Height*scale, float64(maxStripHeight))
		return encode(t, whole, int(strip.Clip.Y*scale), int((strip.Clip.Y+strip.Clip.Height)*scale)), nil
	})
	require.NoError(t, err)
	joined, err := png.Decode(bytes.NewReader(file))
	require.NoError(t, err)
	assert.True(t, bytes.Equal(whole.Pix, joined.(*image.RGBA).Pix))
}

func TestWhatCannotBeHeldIsRefusedBeforeAnyCapture(t *testing.T) {
	_, err := Take(driver.Shot{Clip: &web.Rect{Width: 1920, Height: 1e7}}, 1, nil)
	assert.True(t, fault.TooLarge.Is(err))
	_, err = Take(driver.Shot{JPEG: true, Clip: &web.Rect{Width: 100, Height: 40_000}}, 2, nil)
	assert.ErrorContains(t, err, "use png")
}
