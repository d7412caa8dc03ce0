package native

/*
#define _GNU_SOURCE
#include <link.h>
#include <stdint.h>

// A search is for the module that holds pc. It finds the section .eh_frame_hdr, and the segment around that.
struct search { uintptr_t pc, header, start, end; };

static const ElfW(Phdr) *segment_at(const struct dl_phdr_info *module, uintptr_t address) {
	for (const ElfW(Phdr) *s = module->dlpi_phdr; s < module->dlpi_phdr + module->dlpi_phnum; s++)
		if (s->p_type == PT_LOAD && address - (module->dlpi_addr + s->p_vaddr) < s->p_memsz)
			return s;
	return NULL;
}

static int visit(struct dl_phdr_info *module, size_t size, void *argument) {
	struct search *search = argument;
	if (!segment_at(module, search->pc))
		return 0;
	for (int i = 0; i < module->dlpi_phnum; i++)
		if (module->dlpi_phdr[i].p_type == PT_GNU_EH_FRAME)
			search->header = module->dlpi_addr + module->dlpi_phdr[i].p_vaddr;
	const ElfW(Phdr) *segment = segment_at(module, search->header);
	if (segment && segment->p_flags & PF_R) {
		search->start = module->dlpi_addr + segment->p_vaddr;
		search->end = search->start + segment->p_memsz;
	}
	return 1;
}

static struct search find_table(uintptr_t pc) {
	struct search search = {.pc = pc};
	dl_iterate_phdr(visit, &search);
	return search;
}
*/
import "C"

func findUnwindTable(pc uintptr) (UnwindTable, bool) {
	search := C.find_table(C.uintptr_t(pc))
	table := UnwindTable{Header: uintptr(search.header), Start: uintptr(search.start), End: uintptr(search.end)}
	return table, table.Header != 0
}
