package evaluate

import (
	"context"
	"encoding/json"

	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/internal/web"
)

// Clock asks a blank page for the locale and the time zone that it sees.
func Clock(ctx context.Context, blank driver.Page) (seen web.Identity, err error) {
	const script = `({locale: navigator.language, timezoneId: Intl.DateTimeFormat().resolvedOptions().timeZone})`
	value, err := blank.Evaluate(ctx, script, web.MainWorld)
	if err == nil {
		err = json.Unmarshal(value, &seen)
	}
	return seen, err
}
