package chromium_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe-project/troupe/cdp/chromium"
	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/internal/web"
)

func TestCookiesAreRefusedExactlyWhenTheBrowserWouldLoseSome(t *testing.T) {
	b := shell.get(t).isolate(t, driver.Settings{})
	many := func(count int, like web.Cookie) (cookies []web.Cookie) {
		for n := range count {
			like.Name = fmt.Sprint(n)
			cookies = append(cookies, like)
		}
		return cookies
	}
	parted := func(size int) web.Cookie {
		return web.Cookie{Value: strings.Repeat("v", size), URL: "https://a.test/", Secure: true, PartitionKey: "https://top.test"}
	}
	full, large := many(180, web.Cookie{URL: "http://a.test/"}), many(10, parted(1023))
	for name, c := range map[string]struct {
		held, given []web.Cookie
		want        int
	}{
		"replaced":        {full, full[:1], 180},
		"deleted":         {full, many(1, web.Cookie{URL: "http://a.test/", Expires: 1}), 179},
		"another site":    {full, many(1, web.Cookie{URL: "http://b.test/"}), 181},
		"a subdomain":     {full, many(1, web.Cookie{URL: "http://www.a.test/"}), 181},
		"another path":    {full, many(1, web.Cookie{URL: "http://a.test/p/q"}), 181},
		"a partition":     {large[1:], large[:1], 10},
		"a byte too many": {large, many(1, parted(1024)), 10},
		"a tab":           {nil, many(1, web.Cookie{URL: "http://a.test/", Value: "a\tb"}), 1},
	} {
		require.NoError(t, b.ClearCookies(within(t)))
		require.NoError(t, b.SetCookies(within(t), c.held))
		held, err := b.Cookies(within(t))
		require.NoError(t, err)
		refusal := chromium.CheckCookies("cookies", held, c.given)
		_ = b.SetCookies(within(t), c.given)
		held, err = b.Cookies(within(t))
		require.NoError(t, err)
		assert.Equal(t, len(held) != c.want, refusal != nil, "%s: %d are held, and the refusal is %v", name, len(held), refusal)
	}
}
