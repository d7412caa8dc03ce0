package analysis

import "clinic/internal/compiler/ir"

// Reached returns the objects that an access or a Clear may reach.
// Object 0 is among them if it may also reach memory that is found by its address.
func Reached(f *ir.Function, access *ir.Value) []*ir.Object {
	objects, open := f.Targets(access.Args[0])
	if open {
		objects = append(objects, f.Objects[0])
	}
	return objects
}

// IsVolatile reports whether v is a Read that must see what other groups write meanwhile.
func IsVolatile(v *ir.Value) bool { return v.Op == ir.Read && v.Int&ir.Volatile != 0 }

// Conflict reports whether a plain Read or Write must keep its order with another access. It must if one of the two
// writes memory that the other may reach. It must also if the other is atomic or volatile, whatever memory that
// reaches, because work-items synchronise by those.
func Conflict(f *ir.Function, plain, other *ir.Value) bool {
	if other.Op == ir.Update || IsVolatile(other) {
		return true
	}
	if plain.Op != ir.Write && other.Op != ir.Write {
		return false
	}
	x, y := f.StaticObject(plain.Args[0]), f.StaticObject(other.Args[0])
	return x == nil || y == nil || x.MayAlias(y)
}
