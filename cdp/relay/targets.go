package relay

import (
	"context"
	"slices"
	"strings"

	"github.com/troupe-project/troupe/internal/fault"
)

// Version is the browser's account of itself.
type Version struct {
	ProtocolVersion, Product, Revision, UserAgent, JSVersion string
}

// Target is something that a client can attach to.
type Target struct {
	TargetID, Type, Title, URL string
}

func (r *Relay) call(ctx context.Context, method string, params, result any) error {
	return explain(r.conn.Session("").Call(ctx, method, params, result))
}

// Version asks the browser what it is.
func (r *Relay) Version(ctx context.Context) (version Version, err error) {
	err = r.call(ctx, "Browser.getVersion", nil, &version)
	return version, err
}

// Targets lists pages, then frames and workers, and none of the browser's own parts.
func (r *Relay) Targets(ctx context.Context) ([]Target, error) {
	var all struct{ TargetInfos []Target }
	if err := r.call(ctx, "Target.getTargets", nil, &all); err != nil {
		return nil, err
	}
	var pages, others []Target
	for _, target := range all.TargetInfos {
		switch {
		case target.Type == "browser_ui" || target.Type == "other" || strings.HasPrefix(target.URL, "devtools:"):
		case target.Type == "page":
			pages = append(pages, target)
		default:
			others = append(others, target)
		}
	}
	return slices.Concat(pages, others), nil
}

// Open opens a page.
func (r *Relay) Open(ctx context.Context, url string) (Target, error) {
	params := object{"url": url}
	if err := checkURL("url")(r, params); err != nil && !r.config.AllowFiles {
		return Target{}, fault.Validation.New("%w", err)
	}
	target := Target{Type: "page", URL: url}
	err := r.call(ctx, "Target.createTarget", params, &target)
	return target, err
}

// Activate brings a page to the front.
func (r *Relay) Activate(ctx context.Context, targetID string) error {
	return explainTarget(r.call(ctx, "Target.activateTarget", object{"targetId": targetID}, nil), targetID)
}

// CloseTarget closes a page.
func (r *Relay) CloseTarget(ctx context.Context, targetID string) error {
	return explainTarget(r.call(ctx, "Target.closeTarget", object{"targetId": targetID}, nil), targetID)
}
