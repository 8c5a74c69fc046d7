package chromium_test

import (
	"bytes"
	"fmt"
	"image"
	"image/jpeg"
	"image/png"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/web"
)

func shoot(t *testing.T, page driver.Page, shot driver.Shot) image.Image {
	t.Helper()
	file, err := page.Screenshot(within(t), shot)
	require.NoError(t, err)
	decode := png.Decode
	if shot.JPEG {
		decode = jpeg.Decode
	}
	picture, err := decode(bytes.NewReader(file))
	require.NoError(t, err)
	return picture
}

func rgb(picture image.Image, x, y int) [3]int {
	r, g, b, _ := picture.At(x, y).RGBA()
	return [3]int{int(r >> 8), int(g >> 8), int(b >> 8)}
}

func TestABackgroundTabIsDrawnAsItIsNow(t *testing.T) {
	onBoth(t, func(t *testing.T, b *browser) {
		page := b.open(t, "data:text/html,<body style='background:red'>")
		require.NoError(t, b.open(t, "data:text/html,front").Activate(within(t)))
		for blue := range 3 {
			eval[any](t, page, fmt.Sprintf(`document.body.style.background = "rgb(0 0 %d)"`, blue))
			picture := shoot(t, page, driver.Shot{})
			assert.Equal(t, image.Pt(800, 600), picture.Bounds().Size())
			assert.Equal(t, [3]int{0, 0, blue}, rgb(picture, 400, 300))
		}
		require.NoError(t, page.Resize(within(t), &web.Viewport{Width: 300, Height: 200, DeviceScaleFactor: 2}))
		assert.Equal(t, image.Pt(600, 400), shoot(t, page, driver.Shot{JPEG: true, Quality: 50}).Bounds().Size())
	})
}

func TestAVeryTallPageHasEveryRowOnce(t *testing.T) {
	onBoth(t, func(t *testing.T, b *browser) {
		page := b.open(t, "")
		require.NoError(t, page.Resize(within(t), &web.Viewport{Width: 100, Height: 500}))
		visit(t, page, `data:text/html,<!doctype html><body style="margin:0"><div style="position:fixed;top:0;width:9px;height:9px;background:white"></div><script>
			for (let i = 0; i < 2000; i++) document.write("<div style='height:20px;background:rgb(" + (i >> 8) + " " + (i & 255) + " 0)'></div>")</script>`)
		picture := shoot(t, page, driver.Shot{FullPage: true})
		require.Equal(t, image.Pt(100, 40_000), picture.Bounds().Size())
		for y := 9; y < 40_000; y++ {
			if got := rgb(picture, 5, y); got != [3]int{y / 20 >> 8, y / 20 & 255, 0} {
				t.Fatalf("at %d is the colour %v", y, got)
			}
		}
		eval[any](t, page, "scrollTo(0, 2000)")
		for _, row := range []int{105, 200} {
			clip := shoot(t, page, driver.Shot{Clip: &web.Rect{X: 20, Y: float64(row * 20), Width: 30, Height: 20}})
			assert.Equal(t, image.Pt(30, 20), clip.Bounds().Size())
			assert.Equal(t, [3]int{0, row, 0}, rgb(clip, 0, 0))
		}
		assert.Equal(t, []int{500, 2000}, eval[[]int](t, page, "[innerHeight, scrollY]"))
	})
}

func TestPDF(t *testing.T) {
	onBoth(t, func(t *testing.T, b *browser) {
		page := b.open(t, "data:text/html,text")
		pdf, err := page.PDF(within(t), driver.Paper{Width: 5, Height: 10, Landscape: true})
		require.NoError(t, err)
		assert.Contains(t, string(pdf), "/MediaBox [0 0 720 360]")
		_, err = page.PDF(within(t), driver.Paper{PageRanges: "7-9"})
		assert.True(t, fault.Validation.Is(err), err)
	})
}

func TestAScreenshotOutlastsANavigation(t *testing.T) {
	site := serve(t, map[string]string{"/": `<body style="background:blue">`})
	onBoth(t, func(t *testing.T, b *browser) {
		page := b.open(t, site.at("a", "/"))
		for _, name := range []string{"b", "c", "c"} {
			eval[any](t, page, `location = "`+site.at(name, "/")+`"`)
			assert.Equal(t, image.Pt(800, 600), shoot(t, page, driver.Shot{}).Bounds().Size())
			awaitState(t, page, func(s driver.State) bool { return !s.Navigating })
		}
	})
}
