package cl

import "slices"

// The flags of a migration.
const (
	migrateToHost    = 1 << 0
	migrateUndefined = 1 << 1
)

func checkMigration(objects int, flags uint64) error {
	if objects == 0 {
		return InvalidValue.Because("the list of what to migrate is empty")
	}
	if unknown := flags &^ (migrateToHost | migrateUndefined); unknown != 0 {
		return InvalidValue.Because("the flags have the unknown bits %#x", unknown)
	}
	return nil
}

// Migrate enqueues the move of buffers to the device or the host, which here share their memory.
func (r *Request) Migrate(buffers []*Buffer, flags uint64) (*Event, error) {
	if err := checkMigration(len(buffers), flags); err != nil {
		return nil, err
	}
	var parts []operand
	for _, b := range buffers {
		if err := r.Queue.Context.owns(b, b.Context); err != nil {
			return nil, err
		}
		parts = append(parts, operand{b, linear(b.offset, b.Size), true})
	}
	return r.migrate(commandMigrate, parts, flags)
}

// migrate enqueues a migration, which has work to do only if it discards the contents. Memory that the host can write
// at any time is not known to stay unwritten.
func (r *Request) migrate(command CommandType, parts []operand, flags uint64) (*Event, error) {
	parts = slices.DeleteFunc(parts, func(o operand) bool { return !o.needsMapping() })
	if flags&migrateUndefined == 0 || len(parts) == 0 {
		return r.enqueue(&Event{Type: command}, nil)
	}
	return r.enqueue(&Event{Type: command}, &transfer{operands: parts, do: func() {
		for _, o := range parts {
			o.buffer.storage.MarkUnwritten(o.layout.extent())
		}
	}})
}
