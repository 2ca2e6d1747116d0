#include "capture/rebind.h"

#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <map>
#include <span>
#include <vector>

namespace shaderprobe {
namespace {

using Address = ElfW(Addr);
using Relocation = ElfW(Rela);

#if defined(__x86_64__)
constexpr uint32_t kCallSlot = R_X86_64_JUMP_SLOT, kAddressSlot = R_X86_64_GLOB_DAT;
#elif defined(__aarch64__)
constexpr uint32_t kCallSlot = R_AARCH64_JUMP_SLOT, kAddressSlot = R_AARCH64_GLOB_DAT;
#endif

template <class T>
T* at(Address address) {
  return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr): ELF has only numbers.
}

class LoadedObject {
 public:
  explicit LoadedObject(const dl_phdr_info& info) : base_(info.dlpi_addr) {
    for (const ElfW(Phdr) & segment : std::span(info.dlpi_phdr, info.dlpi_phnum)) {
      const Address start = base_ + segment.p_vaddr;
      if (segment.p_type == PT_GNU_RELRO)
        read_only_ = {page_of(start), page_of(start + segment.p_memsz)};
      if (segment.p_type != PT_DYNAMIC) continue;
      for (const auto* entry = at<const ElfW(Dyn)>(start); entry->d_tag != DT_NULL; ++entry)
        dynamic_[entry->d_tag] = entry->d_un.d_val;
    }
  }

  size_t rebind(const std::function<void*(const char*)>& substitute) {
    size_t count = 0;
    for (const auto& [table, bytes] : {std::pair(DT_JMPREL, DT_PLTRELSZ), {DT_RELA, DT_RELASZ}}) {
      for (const Relocation& slot :
           std::span(pointer<Relocation>(table), dynamic_[bytes] / sizeof(Relocation))) {
        const uint32_t type = ELF64_R_TYPE(slot.r_info);
        if (type != kCallSlot && type != kAddressSlot) continue;
        const ElfW(Sym)& symbol = pointer<ElfW(Sym)>(DT_SYMTAB)[ELF64_R_SYM(slot.r_info)];
        if (symbol.st_shndx != SHN_UNDEF) continue;
        if (void* function = substitute(pointer<char>(DT_STRTAB) + symbol.st_name))
          count += write(base_ + slot.r_offset, function) ? 1 : 0;
      }
    }
    return count;
  }

 private:
  static Address page_of(Address address) { return address - address % getpagesize(); }

  /// glibc has made these absolute, and other loaders have not.
  template <class T>
  const T* pointer(int tag) {
    return at<const T>(dynamic_[tag] < base_ ? base_ + dynamic_[tag] : dynamic_[tag]);
  }

  bool write(Address slot, void* function) const {
    const bool is_protected = slot >= read_only_.first && slot < read_only_.second;
    void* page = at<void>(page_of(slot));
    if (is_protected && mprotect(page, 1, PROT_READ | PROT_WRITE) != 0) return false;
    *at<void*>(slot) = function;
    if (is_protected) mprotect(page, 1, PROT_READ);
    return true;
  }

  Address base_;
  std::pair<Address, Address> read_only_;
  std::map<int64_t, Address> dynamic_;
};

}  // namespace

size_t rebind_imports(const std::function<bool(std::string_view)>& wants,
                      const std::function<void*(const char*)>& substitute) {
  std::vector<dl_phdr_info> loaded;
  dl_iterate_phdr(
      [](dl_phdr_info* info, size_t, void* list) {
        static_cast<std::vector<dl_phdr_info>*>(list)->push_back(*info);
        return 0;
      },
      &loaded);
  size_t count = 0;
  for (const dl_phdr_info& info : loaded) {
    const std::string_view path = info.dlpi_name;
    if (wants(path.substr(path.rfind('/') + 1))) count += LoadedObject(info).rebind(substitute);
  }
  return count;
}

}  // namespace shaderprobe
