package cl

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
	for _, b := range buffers {
		if err := r.Queue.Context.owns(b, b.Context); err != nil {
			return nil, err
		}
	}
	return r.enqueue(&Event{Type: commandMigrate}, nil)
}
