package web

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOnlyPagesThatLackALibrarySaySo(t *testing.T) {
	t.Cleanup(func() { files = embedded })
	files = fstest.MapFS{
		"static/plain/index.html":      {Data: []byte("plain")},
		"static/rich/index.html":       {Data: []byte(`<script src="static/libraries/big.js">`)},
		"static/libraries/big.js":      {Data: []byte("export * from 'big'")},
		"static/shared/unbundled.html": {Data: []byte("run make")},
	}
	for name, want := range map[string]string{"plain": "plain", "rich": "run make"} {
		page, complete, err := Page(name)
		require.NoError(t, err)
		assert.Equal(t, want, string(page.Bytes))
		assert.Equal(t, name == want, complete)
	}
}
