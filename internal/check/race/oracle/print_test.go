package oracle

import (
	"fmt"
	"slices"
	"strings"
)

// A listing is the OpenCL C of some kernels.
type listing struct {
	lines  []string
	lineOf map[*statement]int // counted from 1
}

func list(programs []*program) *listing {
	l := &listing{lineOf: map[*statement]int{}}
	for _, p := range programs {
		l.kernel(p)
	}
	return l
}

func (l *listing) source() string { return strings.Join(l.lines, "\n") + "\n" }

// numbered returns the source with its line numbers.
func (l *listing) numbered() string {
	var text strings.Builder
	for i, line := range l.lines {
		fmt.Fprintf(&text, "%4d  %s\n", i+1, line)
	}
	return text.String()
}

func (l *listing) add(depth int, format string, args ...any) {
	l.lines = append(l.lines, strings.Repeat("    ", depth)+fmt.Sprintf(format, args...))
}

func (l *listing) kernel(p *program) {
	params := []string{"global const int *roles", "global int *log"}
	var declarations []string
	for _, o := range p.objects() {
		switch o.memory {
		case global:
			params = append(params, "global int *"+o.name)
		case images:
			params = append(params, "read_write image1d_t "+o.name)
		default:
			declarations = append(declarations, fmt.Sprintf("local int %s[%d];", o.name, o.size))
		}
	}
	for _, s := range flatten(p.body) {
		declarations = append(declarations, declarationsFor(s)...)
	}
	slices.Sort(declarations)
	l.add(0, "kernel void %s(%s) {", p.name, strings.Join(params, ", "))
	l.add(1, "int g = get_global_id(0), l = get_local_id(0), group = get_group_id(0), role = roles[g], seen;")
	if len(declarations) > 0 {
		l.add(1, "%s", strings.Join(slices.Compact(declarations), " "))
	}
	l.statements(p, p.body, 1, false)
	l.add(0, "}")
}

// declarationsFor declares the variables that a statement names, apart from those that every kernel has.
func declarationsFor(s *statement) (declarations []string) {
	if s.op == startCopy {
		declarations = append(declarations, "event_t "+s.event+";")
	}
	named := []variable{s.result}
	for _, e := range []expr{s.index, s.value, s.expected, s.condition} {
		if e != nil {
			named = append(named, e.variables()...)
		}
	}
	for _, v := range named {
		if !slices.Contains([]variable{"", globalID, localID, groupID, role, round}, v) {
			declarations = append(declarations, fmt.Sprintf("int %s = 0;", v))
		}
	}
	return declarations
}

func (l *listing) statements(p *program, statements []*statement, depth int, inLoop bool) {
	for _, s := range statements {
		l.lineOf[s] = len(l.lines) + 1
		switch {
		case s.op == loop:
			l.add(depth, "for (int i = 0; i < %d; i++) {", s.count)
			l.statements(p, s.body, depth+1, true)
			l.add(depth, "}")
		case s.op == branch:
			l.add(depth, "if (%s) {", s.condition)
			l.statements(p, s.body, depth+1, inLoop)
			if len(s.otherwise) > 0 {
				l.add(depth, "} else {")
				l.statements(p, s.otherwise, depth+1, inLoop)
			}
			l.add(depth, "}")
		case s.op.isAtomicRead():
			entry := apply(globalID, "+", s.logRow*p.items())
			if inLoop {
				entry = plusMultiple(entry, round, p.items())
			}
			l.add(depth, "%s; log[%s] = %s;", s, entry, s.result)
		default:
			l.add(depth, "%s;", s)
		}
	}
}

// String returns a statement other than a branch or a loop, without its semicolon.
func (s *statement) String() string {
	switch {
	case s.op == clearObject:
		return fmt.Sprintf("for (int i = l; i < %d; i += get_local_size(0)) %s[i] = 0", s.object.size, s.object.name)
	case s.op == plainRead && s.object.memory == images:
		return fmt.Sprintf("seen = read_imagei(%s, %s).x", s.object.name, s.index)
	case s.op == plainWrite && s.object.memory == images:
		return fmt.Sprintf("write_imagei(%s, %s, (int4)(%s))", s.object.name, s.index, s.value)
	case s.op == plainRead:
		return fmt.Sprintf("seen = %s[%s]", s.object.name, s.index)
	case s.op == plainWrite:
		return fmt.Sprintf("%s[%s] = %s", s.object.name, s.index, s.value)
	case s.op.isAtomic() && s.spelling == legacy:
		return s.legacyAtomic()
	case s.op.isAtomic():
		return s.atomic()
	case s.op == fence && s.spelling == legacy:
		return fmt.Sprintf("%s(%s)", legacyFenceNames[s.order], s.flags)
	case s.op == fence:
		return fmt.Sprintf("atomic_work_item_fence(%s, %s, %s)", s.flags, s.order, s.scope)
	case s.op.isBarrier() && s.spelling == legacy:
		return fmt.Sprintf("barrier(%s)", s.flags)
	case s.op.isBarrier() && s.spelling == implicit:
		return fmt.Sprintf("%s(%s)", names[s.op], s.flags)
	case s.op.isBarrier():
		return fmt.Sprintf("%s(%s, %s)", names[s.op], s.flags, s.scope)
	case s.op == startCopy:
		given := "0"
		if s.sharesEvent {
			given = s.event
		}
		return fmt.Sprintf("%s = async_work_group_copy(&%s[%s], &%s[%s], %d, %s)",
			s.event, s.object.name, s.index, s.source.name, s.sourceIndex, s.count, given)
	default:
		return fmt.Sprintf("wait_group_events(1, &%s)", s.event)
	}
}

var (
	names = map[op]string{
		atomicLoad: "atomic_load", atomicStore: "atomic_store", atomicAdd: "atomic_fetch_add",
		atomicMax: "atomic_fetch_max", atomicExchange: "atomic_exchange",
		compareExchange: "atomic_compare_exchange_strong",
		groupBarrier:    "work_group_barrier", subGroupBarrier: "sub_group_barrier",
	}
	legacyAtomicNames = map[op]string{
		atomicAdd: "atomic_add", atomicMax: "atomic_max", atomicExchange: "atomic_xchg",
		compareExchange: "atomic_cmpxchg",
	}
	legacyFenceNames = map[order]string{acquire: "read_mem_fence", release: "write_mem_fence", acqRel: "mem_fence"}
)

func (s *statement) legacyAtomic() string {
	operands := s.value.String()
	if s.op == compareExchange {
		operands = fmt.Sprintf("%s, %s", s.expected, s.value)
	}
	return fmt.Sprintf("%s = %s(&%s[%s], %s)", s.result, legacyAtomicNames[s.op], s.object.name, s.index, operands)
}

func (s *statement) atomic() string {
	space := map[memories]string{local: "local", global: "global"}[s.object.memory]
	args := []string{fmt.Sprintf("(%s atomic_int *)&%s[%s]", space, s.object.name, s.index)}
	if s.op == compareExchange {
		args = append(args, "&"+s.result.String())
	}
	if s.op != atomicLoad {
		args = append(args, s.value.String())
	}
	name := names[s.op]
	if s.spelling == explicit {
		name += "_explicit"
		args = append(args, s.order.String())
		if s.op == compareExchange {
			args = append(args, s.failure.String())
		}
		args = append(args, s.scope.String())
	}
	call := name + "(" + strings.Join(args, ", ") + ")"
	switch s.op {
	case atomicStore:
		return call
	case compareExchange:
		return fmt.Sprintf("%s = %s; %s", s.result, s.expected, call)
	default:
		return fmt.Sprintf("%s = %s", s.result, call)
	}
}

func (o order) String() string {
	return "memory_order_" + []string{"relaxed", "acquire", "release", "acq_rel", "seq_cst"}[o]
}

func (s scope) String() string {
	return "memory_scope_" + []string{"work_item", "sub_group", "work_group", "device", "all_svm_devices"}[s]
}

func (m memories) String() string {
	var flags []string
	for i, name := range []string{"LOCAL", "GLOBAL", "IMAGE"} {
		if m&eachMemory[i] != 0 {
			flags = append(flags, "CLK_"+name+"_MEM_FENCE")
		}
	}
	if flags == nil {
		return "0"
	}
	return strings.Join(flags, " | ")
}
