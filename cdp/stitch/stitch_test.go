package stitch

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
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

func TestATallJPEGIsTheOneThatTheWholePictureGives(t *testing.T) {
	whole := image.NewRGBA(image.Rect(0, 0, 24, 33_000))
	for y := 0; y < 33_000; y += 7 {
		draw.Draw(whole, image.Rect(0, y, 9+y%15, y+7), image.NewUniform(color.RGBA{uint8(y), uint8(y >> 8), 0, 255}), image.Point{}, draw.Src)
	}
	const scale = 1.5
	shot := driver.Shot{JPEG: true, Quality: 80, Clip: &web.Rect{Width: 24 / scale, Height: 33_000 / scale}}
	got, err := Take(shot, scale, func(strip driver.Shot) ([]byte, error) {
		require.LessOrEqual(t, strip.Clip.Height*scale, float64(maxStripHeight))
		return encode(t, whole, int(strip.Clip.Y*scale), int((strip.Clip.Y+strip.Clip.Height)*scale)), nil
	})
	require.NoError(t, err)
	var want bytes.Buffer
	require.NoError(t, jpeg.Encode(&want, whole, &jpeg.Options{Quality: 80}))
	wanted, err := jpeg.Decode(&want)
	require.NoError(t, err)
	joined, err := jpeg.Decode(bytes.NewReader(got))
	require.NoError(t, err)
	assert.True(t, assert.ObjectsAreEqual(wanted, joined))
}

func TestWhatCannotBeHeldIsRefusedBeforeAnyCapture(t *testing.T) {
	_, err := Take(driver.Shot{Clip: &web.Rect{Width: 1920, Height: 1e7}}, 1, nil)
	assert.True(t, fault.TooLarge.Is(err))
	_, err = Take(driver.Shot{JPEG: true, Clip: &web.Rect{Width: 100, Height: 40_000}}, 2, nil)
	assert.ErrorContains(t, err, "use png")
}
