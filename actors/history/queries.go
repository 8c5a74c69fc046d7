package history

import (
	"cmp"
	"context"

	"github.com/troupe-project/troupe/actors/kit"
	"github.com/troupe-project/troupe/actors/msg"
	"github.com/troupe-project/troupe/store"
)

// serve answers a call once the store holds all that came before it.
func (h *history) serve(call *kit.Call) {
	if call.Ctx.Err() != nil {
		call.Fail(call.Ctx.Err())
		return
	}
	db, dropped := h.DB, h.dropped
	switch request := call.Request.(type) {
	case msg.ListVisits:
		call.Go(func(context.Context) (any, error) {
			limit := cmp.Or(request.Limit, msg.DefaultVisits)
			entries, total, err := db.Visits(store.VisitFilter(request.VisitFilter), request.Offset, limit)
			return msg.Visits{
				Entries: entries, Total: total, HasMore: request.Offset+len(entries) < total,
				Limit: limit, Offset: request.Offset, Dropped: dropped,
			}, err
		})
	case msg.DeleteVisits:
		call.Go(func(context.Context) (any, error) {
			deleted, err := db.DeleteVisits(store.VisitFilter(request.VisitFilter))
			return msg.VisitsDeleted{Deleted: deleted}, err
		})
	case msg.ListCommands:
		call.Go(func(context.Context) (any, error) { return db.Commands(request.TerminalID, request.Limit) })
	case msg.GetCommand:
		call.Go(func(context.Context) (any, error) { return db.Command(request.ID) })
	case msg.Shutdown:
		call.Reply(nil)
	default:
		call.Refuse()
	}
}
