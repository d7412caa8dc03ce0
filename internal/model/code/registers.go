package code

import "clinic/internal/ir"

// registers estimates those of a work-item, from the most values that are alive at once.
func (s *selector) registers() int {
	const overhead = 12 // addresses, the insides of built-in functions, and loads that are started early
	place, end, n := map[*ir.Value]int{}, map[*ir.Block]int{}, 0
	for v := range s.f.Values {
		place[v], end[v.Block] = n, n
		n++
	}
	change := make([]float64, n+1)
	for v, start := range place {
		if v.ID >= len(s.varying) || !s.varying[v.ID] {
			continue
		}
		last := start
		for _, user := range s.users[v.ID] {
			last = max(last, place[user])
			for l := s.cfg.LoopOf(user.Block); l != nil && (user.Op == ir.Phi && l.Header == user.Block || !s.cfg.Contains(l, v.Block)); l = l.Parent {
				if s.cfg.Contains(l, v.Block) || user.Op != ir.Phi {
					last = max(last, end[l.Blocks[len(l.Blocks)-1]])
				}
			}
		}
		change[start] += words(v.Type)
		change[last] -= words(v.Type)
	}
	alive, most := 0.0, 0.0
	for _, by := range change {
		alive += by
		most = max(most, alive)
	}
	return int(most) + overhead
}
