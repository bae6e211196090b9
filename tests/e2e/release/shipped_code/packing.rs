//! Which code goes into which archive.

use std::fs;
use std::path::Path;

use memchr::memmem;
use object::{Architecture, Object, ObjectSection};

use super::{MARK, module, project_with};
use crate::compiling::modules::{large, tiny};
use crate::release::fixtures::{PACK_FOR_WINDOWS, PLATFORMS, files_in, header_of_executable, put_host};
use crate::support::{BINARY, Finished, Flavour, Project, assert_contains, manifest, sealed};

const COMPILING: &str = "Compiling tool for";

fn project() -> Project {
    project_with(&sealed(large(tiny()), &manifest("1.0.0", &["do"])), "")
}

fn code_in(archive: &str) -> Vec<(u32, Vec<u8>)> {
    let is_code = |path: &str| path.starts_with("bin/") && path.ends_with(".cwasm");
    files_in(Path::new(archive.trim())).into_iter().filter(|(path, _)| is_code(path)).map(|(_, file)| file).collect()
}

/// What the Windows archive has, and what `pack` said.
fn pack(project: &Project, options: &[&str]) -> (usize, String) {
    let finished = project.run(&[&PACK_FOR_WINDOWS, options].concat());
    let said = finished.stderr.clone();
    (code_in(&finished.ok()).len(), said)
}

#[test]
fn each_archive_has_code_for_its_own_system_and_cpu() {
    let project = project();
    let archives = project.run(&["pack", "--hosts", "../hosts"]).ok();
    let expected = [
        (Architecture::Aarch64, "aarch64-apple-darwin", "sign_return_address_with_bkey", "has_i8mm"),
        (Architecture::X86_64, "x86_64-apple-darwin", "has_avx", "has_avx512f"),
        (Architecture::Aarch64, "aarch64-unknown-linux-gnu", "preserve_frame_pointers", "has_lse"),
        (Architecture::X86_64, "x86_64-unknown-linux-gnu", "has_bmi2", "unwind_info"),
        (Architecture::X86_64, "x86_64-pc-windows-msvc", "unwind_info", "has_avx_vnni"),
    ];
    assert_eq!(archives.lines().count(), PLATFORMS.len());
    for (archive, (cpu, triple, on, off)) in archives.lines().zip(expected) {
        let [(mode, code)] = code_in(archive).try_into().unwrap();
        let code = object::File::parse(&*code).unwrap();
        assert_eq!((mode, code.architecture()), (0o644, cpu), "{archive}");
        let engine = code.section_by_name(".wasmtime.engine").unwrap().data().unwrap();
        // Wasmtime writes a flag as its name, 2 for a boolean, and its value.
        for part in [triple.to_owned(), format!("{on}\x02\x01"), format!("{off}\x02\x00")] {
            assert!(memmem::find(engine, part.as_bytes()).is_some(), "{archive} lacks {part:?}");
        }
    }
}

#[test]
fn the_code_is_kept_and_the_same_bytes_come_with_any_cache_and_limits() {
    let project = project_with(&module(Flavour::Preview2, "1.0.0"), "");
    let pack = |prelude: &str, cache: &str| {
        let mut command = project.program("sh");
        command.args(["-c", &format!("{prelude} exec \"$0\" \"$@\""), BINARY]).args(PACK_FOR_WINDOWS);
        let finished = Finished::of(command.env("EXECUTA_WASM_CACHE_DIR", cache));
        (finished.stderr.contains(COMPILING), fs::read(finished.ok().trim()).unwrap())
    };
    let (has_compiled, first) = pack("", "../cache");
    assert!(has_compiled);
    assert!(pack("", "../cache") == (false, first.clone()));
    // No folder can be made below a file.
    assert!(pack("ulimit -v 8000000;", "tool.wasm/cache") == (true, first));
}

#[test]
fn a_small_module_gets_none_and_nor_does_any_with_no_compile() {
    let project = project();
    assert_eq!(pack(&project, &[]).0, 1);
    assert_eq!(pack(&project, &["--no-compile"]).0, 0);
    project.write("tool.wasm", sealed(tiny(), &manifest("1.0.0", &["do"])));
    let (files, said) = pack(&project, &[]);
    assert!(files == 0 && !said.contains("compile"), "{said}");
}

#[test]
fn a_host_of_another_release_gets_none() {
    let project = project();
    let later_compiler = [&MARK[..MARK.len() - 1], b"1\0"].concat();
    for mark in [Vec::new(), later_compiler] {
        put_host(&project, "windows-x86_64", &[header_of_executable("windows-x86_64"), mark].concat());
        let (files, said) = pack(&project, &[]);
        assert_eq!(files, 0);
        assert_contains(&said, "warning: the hosts for windows-x86_64 are of another release");
        assert!(!pack(&project, &["--no-compile"]).1.contains("another release"));
    }
}

#[test]
fn a_module_that_does_not_compile_is_packed_with_a_warning() {
    let invalid = wat::parse_str("(module (func (result i32)))").unwrap();
    let (files, said) = pack(&project_with(&sealed(large(invalid), &manifest("1.0.0", &["do"])), ""), &[]);
    assert_eq!(files, 0);
    assert_contains(&said, "\"tool\" is packed with no compiled code for windows-x86_64: it is not valid WebAssembly");
}

#[test]
fn inspect_says_that_an_archive_holds_native_code() {
    let project = project();
    for (options, has_code) in [(&[][..], true), (&["--no-compile"], false)] {
        let archive = project.run(&[&PACK_FOR_WINDOWS, options].concat()).ok();
        assert_eq!(project.run(&["inspect", archive.trim()]).ok().contains("is native code too"), has_code);
    }
}
