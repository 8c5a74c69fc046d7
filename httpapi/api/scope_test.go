package api

import (
	"cmp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/internal/record"
)

func TestEveryOperationSaysWhichNodeAnswers(t *testing.T) {
	for _, op := range Operations {
		assert.NotEmpty(t, op.Scope, "%s needs a Scope or a Merge, or a group with a Scope", op.Name)
		if op.Scope == AllNodes && op != FollowEvents.Operation {
			assert.NotNil(t, op.Merge, op.Name)
		}
		if op.Scope == Owner && op.Group.Kind == "" {
			_, named := op.Request.MethodByName("Subject")
			assert.True(t, named, "%s has no address, so its request needs a Subject", op.Name)
		}
	}
}

func pageOf(visits []record.Visit, request msg.ListVisits) msg.Visits {
	limit := cmp.Or(request.Limit, msg.DefaultVisits)
	from, to := min(request.Offset, len(visits)), min(request.Offset+limit, len(visits))
	return msg.Visits{Entries: append([]record.Visit{}, visits[from:to]...), Total: len(visits), HasMore: to < len(visits), Limit: limit, Offset: request.Offset}
}

func TestHistoryOfManyNodesPagesAsOne(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var all []record.Visit
		nodes := make([][]record.Visit, 3)
		for _, run := range rapid.SliceOfN(rapid.IntRange(0, 2099), 0, 6).Draw(t, "runs") {
			for range run / 3 {
				visit := record.Visit{ID: record.ID(1e6 - len(all))}
				all, nodes[run%3] = append(all, visit), append(nodes[run%3], visit)
			}
		}
		request := msg.ListVisits{Limit: rapid.IntRange(0, msg.MaxVisits).Draw(t, "limit"), Offset: rapid.IntRange(0, 2500).Draw(t, "offset")}
		merged, err := mergeVisits(request, func(request any) (parts []Part, _ error) {
			require.True(t, request.(msg.ListVisits).Limit >= 1 && request.(msg.ListVisits).Limit <= msg.MaxVisits)
			for visits := range slices.Values(nodes) {
				parts = append(parts, Part{Answer: pageOf(visits, request.(msg.ListVisits))})
			}
			return parts, nil
		})
		require.NoError(t, err)
		require.Equal(t, pageOf(all, request), merged)
	})
}
