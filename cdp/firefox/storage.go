package firefox

import (
	"context"

	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/internal/web"
)

func (s *session) LocalStorage(ctx context.Context) ([]web.OriginStorage, error) {
	return s.visited.Read(ctx, s.openErrand)
}

func (s *session) SetLocalStorage(ctx context.Context, stored []web.OriginStorage) error {
	return s.visited.Write(ctx, s.openErrand, stored)
}

// openErrand is an origins.Errand.
func (s *session) openErrand(ctx context.Context) (driver.Page, error) {
	opened, err := s.newPage(ctx, object{"type": "tab", "background": true}, true)
	if err != nil {
		return nil, err
	}
	errand := opened.(*page)
	// Firefox fails to report, and so to hold, a request that has a cookie with a character past U+00FF.
	cookieless := errand.root.Send("network.setExtraHeaders", object{"contexts": []string{errand.id}, "headers": headerList(map[string]string{"Cookie": "none"})})
	intercept, err := s.process.intercept(ctx, errand.id)
	if err == nil {
		err = errand.state.Reply(ctx, cookieless, nil)
	}
	if err != nil {
		_ = errand.Close(ctx)
		return nil, err
	}
	go func() {
		<-errand.state.Ended()
		errand.root.Send("network.removeIntercept", object{"intercept": intercept})
	}()
	return errand, nil
}
