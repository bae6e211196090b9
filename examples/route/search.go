package main

import (
	"math"
	"math/rand/v2"
	"slices"
)

const (
	earthRadiusKM = 6371
	// Smaller gains are rounding noise, on which untangling would never end.
	minGainKM = 1e-9
)

// search is an iterated local search: shake the best trip, untangle it, and keep it if it is shorter.
type search struct {
	distance [][]float64
	random   *rand.Rand
	best     []int // Indexes of stops, always starting with 0.
	length   float64
}

func newSearch(stops []stop) *search {
	// A fixed seed gives the same trip for the same question.
	s := &search{random: rand.New(rand.NewPCG(1, 1))}
	for i, from := range stops {
		row := make([]float64, len(stops))
		for j, to := range stops {
			row[j] = greatCircle(from, to)
		}
		s.distance = append(s.distance, row)
		s.best = append(s.best, i)
	}
	s.untangle(s.best)
	s.length = s.measure(s.best)
	return s
}

// tryVariation swaps two neighbouring stretches, a change that untangling can't simply undo.
func (s *search) tryVariation() {
	cut := func() int { return 1 + s.random.IntN(len(s.best)) }
	cuts := []int{cut(), cut(), cut()}
	slices.Sort(cuts)
	trip := slices.Concat(s.best[:cuts[0]], s.best[cuts[1]:cuts[2]], s.best[cuts[0]:cuts[1]], s.best[cuts[2]:])
	s.untangle(trip)
	if length := s.measure(trip); length < s.length-minGainKM {
		s.best, s.length = trip, length
	}
}

// untangle reverses stretches of the trip for as long as that shortens it (2-opt).
func (s *search) untangle(trip []int) {
	for improved := true; improved; {
		improved = false
		for i := 1; i < len(trip); i++ {
			for j := i + 1; j < len(trip); j++ {
				before, first, last, after := trip[i-1], trip[i], trip[j], trip[(j+1)%len(trip)]
				now := s.distance[before][first] + s.distance[last][after]
				if s.distance[before][last]+s.distance[first][after] < now-minGainKM {
					slices.Reverse(trip[i : j+1])
					improved = true
				}
			}
		}
	}
}

func (s *search) measure(trip []int) (length float64) {
	for i, from := range trip {
		length += s.distance[from][trip[(i+1)%len(trip)]]
	}
	return length
}

func greatCircle(a, b stop) float64 {
	const radians = math.Pi / 180
	haversine := func(degrees float64) float64 { return math.Pow(math.Sin(degrees*radians/2), 2) }
	h := haversine(*a.Lat-*b.Lat) + math.Cos(*a.Lat*radians)*math.Cos(*b.Lat*radians)*haversine(*a.Lon-*b.Lon)
	return 2 * earthRadiusKM * math.Asin(math.Sqrt(min(h, 1)))
}
