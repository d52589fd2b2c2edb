#include "preload.h"

#include <link.h>
#include <string.h>

static int has_go_note(struct dl_phdr_info *program, size_t size, void *unused) {
  for (int i = 0; i < program->dlpi_phnum; i++) {
    const ElfW(Phdr) *segment = &program->dlpi_phdr[i];
    if (segment->p_type != PT_NOTE) continue;
    // A build id's type, and the name of its owner.
    if (memmem((char *)program->dlpi_addr + segment->p_vaddr, segment->p_filesz, "\4\0\0\0Go\0\0", 8)) return 1;
  }
  // The first object is the program itself. Any answer but 0 ends the walk.
  return -1;
}

bool is_go_program(void) { return dl_iterate_phdr(has_go_note, NULL) == 1; }
