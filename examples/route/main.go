// Route finds a short round trip through a list of places. It is a long job: it
// reports progress, and answers with its best trip so far when time runs short.
package main

import (
	"fmt"
	"math"
	"time"

	"executa"
)

const (
	// Keeps one round short next to the reserve.
	maxStops = 500
	// The search stops this long before the deadline, so that its answer arrives in time.
	reserve = 5 * time.Second
)

type stop struct {
	Name string   `json:"name"`
	Lat  *float64 `json:"lat"`
	Lon  *float64 `json:"lon"`
}

type planArgs struct {
	Stops  []stop `json:"stops" description:"The places to visit, each {name, lat, lon} in degrees. The trip starts and ends at the first."`
	Rounds int    `json:"rounds" description:"How many variations to try. More take longer and may find a shorter trip." default:"2000"`
}

type plan struct {
	Order      []string `json:"order"`
	Kilometres float64  `json:"kilometres"`
	Finished   bool     `json:"finished"` // False if the deadline cut the search short.
}

func planRoute(ctx *executa.Context, args planArgs) (plan, error) {
	if err := args.check(); err != nil {
		return plan{}, err
	}
	deadline, hasDeadline := ctx.Deadline()
	search := newSearch(args.Stops)
	round, reported := 0, 0
	for round < args.Rounds && (!hasDeadline || time.Until(deadline) > reserve) {
		search.tryVariation()
		round++
		// Anna keeps a job's last 500 events, so one for each percent is plenty.
		if percent := 100 * round / args.Rounds; percent > reported {
			reported = percent
			ctx.Progress(map[string]any{"percent": percent, "kilometres": math.Round(search.length)})
		}
	}
	result := plan{Kilometres: math.Round(search.length), Finished: round == args.Rounds}
	for _, index := range search.best {
		result.Order = append(result.Order, args.Stops[index].Name)
	}
	return result, nil
}

func (args planArgs) check() error {
	if args.Rounds < 1 {
		return executa.InvalidArgument("rounds", "it must be at least 1")
	}
	if len(args.Stops) < 2 || len(args.Stops) > maxStops {
		return executa.InvalidArgument("stops", fmt.Sprintf("give from 2 to %d", maxStops))
	}
	for i, s := range args.Stops {
		if s.Name == "" || s.Lat == nil || s.Lon == nil || math.Abs(*s.Lat) > 90 || math.Abs(*s.Lon) > 180 {
			return executa.InvalidArgument(fmt.Sprintf("stops[%d]", i), "it needs a name, a lat within ±90 and a lon within ±180")
		}
	}
	return nil
}

func main() {
	const description = "Puts places in the order that makes a short round trip, as the crow flies."
	executa.Serve(executa.Executa{
		Name:        "route",
		DisplayName: "Route planner",
		Version:     "0.1.0",
		Description: "Plans round trips.",
		Tools:       []executa.Tool{executa.NewTool("plan_route", description, planRoute).WithTimeout(30 * time.Minute)},
	})
}
