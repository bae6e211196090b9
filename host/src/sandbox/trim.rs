//! Gives back the memory that loading a module leaves resident.

/// Returns the compiler's freed heap to the system, and unmaps the pages of code that only
/// start-up ran. Those stay in the page cache, so any that are needed again cost no I/O.
pub fn trim_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: `malloc_trim` has no preconditions, and the callback has the signature asked for.
    unsafe {
        libc::malloc_trim(0);
        libc::dl_iterate_phdr(Some(unmap_read_only_pages), std::ptr::null_mut());
    }
}

/// Called by the dynamic linker for the executable.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
unsafe extern "C" fn unmap_read_only_pages(
    object: *mut libc::dl_phdr_info,
    _: usize,
    _: *mut libc::c_void,
) -> libc::c_int {
    // SAFETY: the linker passes a valid description, whose headers outlive this call.
    let (base, headers) =
        unsafe { ((*object).dlpi_addr, std::slice::from_raw_parts((*object).dlpi_phdr, (*object).dlpi_phnum.into())) };
    let page = rustix::param::page_size();
    for segment in headers.iter().filter(|header| header.p_type == libc::PT_LOAD && header.p_flags & libc::PF_W == 0) {
        let start = (base + segment.p_vaddr) as usize;
        let (first, end) = (start.next_multiple_of(page), (start + segment.p_filesz as usize) / page * page);
        // SAFETY: these are whole pages of a segment that is mapped from its file and never
        // written, so the next access brings back the same bytes.
        unsafe { libc::madvise(first as *mut libc::c_void, end.saturating_sub(first), libc::MADV_DONTNEED) };
    }
    // The executable comes first. A library may have been patched in memory, so it is left alone.
    1
}
